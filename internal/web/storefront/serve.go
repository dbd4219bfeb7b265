package storefront

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/payment"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/static"
)

const (
	// pageCaching has a browser ask again each time, and lets a proxy answer it for a second.
	pageCaching = "public, max-age=0, s-maxage=1"
)

// Serve answers the request if it is for a page or an asset, and reports whether it was.
func (s *Site) Serve(ctx *fasthttp.RequestCtx) bool {
	if !ctx.IsGet() && !ctx.IsHead() || bytes.HasPrefix(ctx.Path(), []byte("/api/")) {
		return false
	}
	if s.assets.serve(ctx) {
		return true
	}
	l, path := s.cutLocale(string(ctx.Path()))
	caching, vary := pageCaching, fasthttp.HeaderAcceptEncoding
	if l == nil {
		l = s.locales.Preferred(ctx.Request.Header.Cookie(static.LanguageCookie), ctx.Request.Header.Peek(fasthttp.HeaderAcceptLanguage))
		// Many CDNs ignore Vary, and would give everybody the first buyer's language.
		caching, vary = "private, no-cache", "Accept-Encoding, Accept-Language, Cookie"
	}
	if token, ok := strings.CutPrefix(path, payment.SandboxPath); ok && s.shop.Sandbox != nil {
		v := s.view(l, path)
		page, err := s.sandbox(context.Background(), v, token)
		s.sendOnce(ctx, v, page, err)
		return true
	}
	shape, _ := shapeOf(path)
	r, found := s.routes[shape]
	if !found {
		return false
	}
	if r.shell {
		// One page serves every id, and site.js points its language switch at the right one.
		path = strings.ReplaceAll(shape, "{}", "1")
	}
	page, err := s.page(context.Background(), "/"+l.Code+path)
	if err != nil {
		s.sendOnce(ctx, s.view(l, path), nil, err)
		return true
	}
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, framePolicy)
	page.Send(ctx, caching, vary)
	if caching == pageCaching {
		caller.Share(ctx.Response.Header.Set)
	}
	return true
}

// sendOnce sends a page that nothing may keep, or the page for its error.
func (s *Site) sendOnce(ctx *fasthttp.RequestCtx, v *view, page templ.Component, err error) {
	switch {
	case errors.Is(err, fault.ErrNotFound):
		ctx.SetStatusCode(http.StatusNotFound)
		page = messagePage(v, "missing")
	case err != nil:
		if fault.As(err) == nil {
			s.shop.Log.Error("a page failed", "error", err)
		}
		ctx.SetStatusCode(http.StatusServiceUnavailable)
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, "1")
		page = messagePage(v, "failed")
	}
	ctx.SetContentType(static.HTMLType)
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, framePolicy)
	ctx.SetBody(static.Render(page))
}

// NotFound is the page for a path that nothing serves.
func (s *Site) NotFound(w http.ResponseWriter, r *http.Request) {
	l, _ := s.cutLocale(r.URL.Path)
	if l == nil {
		var choice string
		if cookie, err := r.Cookie(static.LanguageCookie); err == nil {
			choice = cookie.Value
		}
		l = s.locales.Preferred([]byte(choice), []byte(r.Header.Get("Accept-Language")))
	}
	w.Header().Set("Content-Type", static.HTMLType)
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(static.Render(messagePage(s.view(l, "/"), "missing"))) // The reply is a buffer, which cannot fail.
}

// framePolicy is the part of the policy that only a header can carry. The rest is
// in each page, so that it holds wherever the page is served from.
const framePolicy = "frame-ancestors 'none'"
