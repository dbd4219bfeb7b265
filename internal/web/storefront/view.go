package storefront

import (
	"strings"
	"time"

	"flashmall/internal/money"
	"flashmall/internal/web/static"
)

// view is what every template is given: the site, in one language, at one path.
type view struct {
	*static.Locale
	site *Site
	// path has no language in it.
	path string
	// now is when the page is made, and until is when time may change it.
	now, until time.Time
}

func (s *Site) view(l *static.Locale, path string) *view {
	now := s.shop.Now()
	return &view{Locale: l, site: s, path: path, now: now, until: now.Add(longestLife)}
}

// changesAt notes a moment at which the page changes by itself.
func (v *view) changesAt(moment time.Time) {
	if moment.After(v.now) && moment.Before(v.until) {
		v.until = moment
	}
}

// frame is what a page tells the layout.
type frame struct {
	title string
	// script is the page's module under js/pages, if it has one.
	script string
	// menu is the path of the menu entry that the page belongs to.
	menu string
}

func (v *view) t(message string, values ...any) string { return v.T(message, values...) }

// link is the address of a page in the view's language.
func (v *view) link(path string) string { return "/" + v.Code + path }

func (v *view) asset(name string) string { return v.site.assets.url + name }

func (v *view) shopName() string { return v.site.shop.Profile().Name }

func (v *view) logo() string { return v.site.shop.Profile().LogoOr(v.asset("icon.svg")) }

func (v *view) zone() *time.Location { return v.site.shop.Settings.Timezone.Location }

func (v *view) moment(t time.Time) string { return t.In(v.zone()).Format(v.t("layout.moment")) }

// price leaves out the decimals of whole yuan.
func price(amount money.Amount) string { return "¥" + strings.TrimSuffix(amount.Yuan(), ".00") }
