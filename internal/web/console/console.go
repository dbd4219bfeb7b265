// Package console is the staff's pages, under /console/, in Chinese and English.
//
// The server sends one shell that holds nothing private. Scripts draw each page
// and act through the JSON API, which leaves no rule to be written here.
//
// # Adding a page
//
// There is no list of pages. Add files:
//
//   - assets/js/pages/NAME.js is served at /console/NAME and every path below it.
//     Its default export is a Page (see assets/js/ui/page.js), which names the roles
//     that see it and its place in the menu. pages/staff.js is a short example.
//   - messages/AREA.zh.toml and messages/AREA.en.toml hold its words. NAME.title is
//     its name in the menu, with any "-" in NAME as "_". refusal.CODE explains an
//     API refusal. An id may be defined only once; common.* has the everyday words.
//   - assets/css/AREA.css, if it needs styles of its own.
//
// Modules that are not pages go in assets/js. assets/js/ui has the shared parts:
// requests, lists, forms and their fields, dialogs, and money and times. The
// storefront's assets/js/lib appears beside it, so a page imports "../lib/dom.js".
package console

import (
	"bytes"
	"embed"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"flashmall/internal/shop"
	"flashmall/internal/staff"
	"flashmall/internal/web/static"
	"flashmall/internal/web/storefront"
)

//go:embed assets messages
var files embed.FS

const (
	base   = "/console"
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Samples are the accounts that a demo shop's login page offers. A real shop has none.
type Samples struct {
	Emails   map[staff.Role]string `json:"emails"`
	Password string                `json:"password"`
}

// Console serves one shop's console.
type Console struct {
	shop    *shop.Shop
	samples Samples
	locales static.Locales
	assets  *static.Bundle
	// modules are all the scripts, and pages the names of those under js/pages.
	modules, pages []string
}

// New returns a console with its assets compressed and ready.
func New(s *shop.Shop, samples Samples) (*Console, error) {
	c := &Console{shop: s, samples: samples}
	library, own := storefront.Library(), static.Read(files)
	var err error
	if c.locales, err = static.LoadLocales(library, own); err != nil {
		return nil, err
	}
	c.assets = static.NewBundle(base+"/assets/", c.locales, library, own)
	c.pages, c.modules = c.assets.Pages(), c.assets.Imports(nil, "js/console.js")
	for _, page := range c.pages {
		c.modules = c.assets.Imports(c.modules, static.PageModule(page))
	}
	return c, nil
}

// Serve answers the request if it is for the console, and reports whether it was.
func (c *Console) Serve(ctx *fasthttp.RequestCtx) bool {
	rest, ok := bytes.CutPrefix(ctx.Path(), []byte(base))
	if !ok || len(rest) > 0 && rest[0] != '/' || !ctx.IsGet() && !ctx.IsHead() {
		return false
	}
	if c.assets.Serve(ctx) {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(string(rest), "/"), "/")
	if name != "" && c.assets.Files[static.PageModule(name)] == nil {
		ctx.SetStatusCode(http.StatusNotFound)
	}
	header := &ctx.Response.Header
	header.SetContentType(static.HTMLType)
	header.Set(fasthttp.HeaderCacheControl, "no-store")
	header.Set(fasthttp.HeaderContentSecurityPolicy, policy)
	l := c.locales.Preferred(ctx.Request.Header.Cookie(static.LanguageCookie), ctx.Request.Header.Peek(fasthttp.HeaderAcceptLanguage))
	ctx.SetBody(static.Render(shell(c, l)))
	return true
}

func (c *Console) asset(name string) string { return c.assets.Folder + name }
