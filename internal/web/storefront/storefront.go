// Package storefront is the buyers' pages, in Chinese and English.
//
// A page holds nothing personal and no live number, so one copy serves everybody.
// Its scripts get the buyer, the stock and the time from the JSON API, and act
// through it, which leaves no rule to be written here.
package storefront

import (
	"context"
	"io/fs"
	"strings"

	"github.com/a-h/templ"

	"flashmall/internal/cache"
	"flashmall/internal/id"
	"flashmall/internal/shop"
	"flashmall/internal/web/static"
)

// Samples are what a demo shop adds to its pages. A real shop has none.
type Samples struct {
	// Emails are the accounts that the login page offers, all with one Password.
	Emails   []string
	Password string
	// Pictures are served under SamplePath.
	Pictures fs.FS
}

// SamplePath is the path of Samples.Pictures.
const SamplePath = "/samples/"

// Site serves one shop's pages.
type Site struct {
	shop    *shop.Shop
	samples Samples
	locales static.Locales
	assets  *assets
	routes  map[string]route
	pages   *cache.Cache[string, *page]
	// policy is the Content-Security-Policy.
	policy string
}

// route makes the pages of one shape of path. ids are the numbers in the path.
type route struct {
	load func(ctx context.Context, v *view, ids []int64) (templ.Component, error)
	// shell means that the page is the same whatever its ids, and that a script fills it.
	shell bool
}

func shell(page func(*view) templ.Component) route {
	return route{shell: true, load: func(_ context.Context, v *view, _ []int64) (templ.Component, error) { return page(v), nil }}
}

// New returns a site with its assets compressed and ready.
func New(s *shop.Shop, samples Samples) (*Site, error) {
	site := &Site{shop: s, samples: samples}
	site.routes = map[string]route{
		"/":            {load: site.portal},
		"/sales/{}":    {load: site.portal},
		"/sales/{}/{}": {load: site.portal},
		"/offers/{}":   {load: site.offer},
		"/products/{}": {load: site.product},
		"/categories":  {load: site.categories},
		"/search":      shell(searchPage),
		"/cart":        shell(cartPage),
		"/checkout":    shell(checkoutPage),
		"/coupons":     shell(couponsPage),
		"/points":      shell(pointsPage),
		"/login":       shell(loginPage),
		"/signup":      shell(signupPage),
		"/forgot":      shell(forgotPage),
		"/reset":       shell(resetPage),
		"/logout":      shell(logoutPage),
		"/account":     shell(accountPage),
		"/addresses":   shell(addressesPage),
		"/orders":      shell(ordersPage),
		"/orders/{}":   shell(orderPage),
	}
	sources := static.Read(files)
	var err error
	if site.locales, err = static.LoadLocales(sources); err != nil {
		return nil, err
	}
	assetHost := strings.TrimSuffix(s.Settings.Pages.AssetURL, "/")
	site.assets = loadAssets(assetHost, site.locales, sources, samples.Pictures)
	own := "'self'"
	if assetHost != "" {
		own += " " + assetHost + assetPath
	}
	site.policy = "default-src 'none'; script-src " + own + "; style-src " + own + "; img-src " + own + " data: blob:; " +
		"media-src 'self' data: blob:; connect-src 'self'; form-action 'self'; base-uri 'none'"
	site.cachePages()
	return site, nil
}

// shapeOf turns "/offers/12" into "/offers/{}" and its ids.
func shapeOf(path string) (string, []int64) {
	var ids []int64
	steps := strings.Split(path, "/")
	for i, step := range steps {
		if step == "{}" {
			return "", nil
		}
		// With no leading zeros, a page has one path.
		if n, err := id.Parse[int64](step); err == nil && step[0] != '0' {
			steps[i], ids = "{}", append(ids, n)
		}
	}
	return strings.Join(steps, "/"), ids
}
