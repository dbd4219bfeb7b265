package storefront

import (
	"strings"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"

	"flashmall/internal/money"
)

// view is what every template is given: the site, in one language, at one path.
type view struct {
	*locale
	site *Site
	// path has no language in it.
	path string
	// now is when the page is made, and until is when time may change it.
	now, until time.Time
}

func (s *Site) view(l *locale, path string) *view {
	now := s.shop.Now()
	return &view{locale: l, site: s, path: path, now: now, until: now.Add(longestLife)}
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

// t translates a message. values are its placeholders' names and values, in turn.
func (v *view) t(message string, values ...any) string {
	data := map[any]any{}
	for i := 0; i+1 < len(values); i += 2 {
		data[values[i]] = values[i+1]
	}
	text, err := v.localizer.Localize(&i18n.LocalizeConfig{MessageID: message, TemplateData: data})
	if err != nil {
		return message
	}
	return text
}

// link is the address of a page in the view's language.
func (v *view) link(path string) string { return "/" + v.code + path }

func (v *view) asset(name string) string { return v.site.assets.url + name }

func (v *view) shopName() string { return v.site.shop.Settings.Name }

func (v *view) zone() *time.Location { return v.site.shop.Settings.Timezone.Location }

func (v *view) moment(t time.Time) string { return t.In(v.zone()).Format(v.t("layout.moment")) }

// price leaves out the decimals of whole yuan.
func price(amount money.Amount) string { return "¥" + strings.TrimSuffix(amount.Yuan(), ".00") }
