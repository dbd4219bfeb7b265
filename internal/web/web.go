// Package web is the listener. The few routes that a crowd calls are answered
// on fasthttp; all others cross one bridge to net/http.
package web

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/shop"
	"flashmall/internal/signin/sso"
	"flashmall/internal/web/api"
	"flashmall/internal/web/console"
	"flashmall/internal/web/problem"
	"flashmall/internal/web/storefront"
)

// Server serves one shop over HTTP.
type Server struct {
	shop     *shop.Shop
	api      *api.API
	site     *storefront.Site
	console  *console.Console
	mux      *http.ServeMux
	sameSite *http.CrossOriginProtection
	requests *requestMetrics
	refusals *problem.Refusals
	// roomy serves the first connections, and lean the rest of a crowd.
	roomy, lean *fasthttp.Server
	// origin is the --public-url, or empty.
	origin   string
	stopping atomic.Bool
}

// New returns a server that is not listening yet.
func New(s *shop.Shop, site *storefront.Site, staffPages *console.Console) (*Server, error) {
	server := &Server{
		shop: s, site: site, console: staffPages, mux: http.NewServeMux(), sameSite: http.NewCrossOriginProtection(),
		requests: newRequestMetrics(s.Metrics), origin: strings.TrimSuffix(s.Settings.PublicURL, "/"),
	}
	server.refusals = problem.NewRefusals(s.Log, promauto.With(s.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "flashmall_shed_total", Help: "Requests turned away before their route, by the answer."}, []string{"answer"}),
		fault.ErrBusy, fault.ErrRateLimited, guard.ErrBlocked, s.Guard.Limits.ErrShutOut)
	if server.origin != "" {
		if err := server.sameSite.AddTrustedOrigin(server.origin); err != nil {
			return nil, fmt.Errorf("--public-url: %w", err)
		}
	}
	server.api = api.New(s, server.mux)
	server.addProbes()
	server.mux.HandleFunc("/", site.NotFound)
	server.roomy, server.lean = server.newFastServer(false), server.newFastServer(true)
	return server, nil
}

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			ctx.Response.Reset()
			problem.From(ctx, s.shop.Log, fmt.Errorf("panic: %v\n%s", cause, debug.Stack())).Encode().Send(ctx)
		}
	}()
	switch {
	case !s.shop.Settings.Role.Serves(ctx.Path()):
		problem.Of(fault.ErrNotFound.Saying("a node in another role serves this path")).Encode().Send(ctx)
	// The shell is open even to a blocked range, so that an operator in it can lift the block.
	case s.console.Serve(ctx):
	case s.blocked(ctx):
		s.refusals.Send(ctx, guard.ErrBlocked)
	case s.forged(ctx):
		problem.Of(fault.ErrForbidden.Saying("another site's page may not send this request")).Encode().Send(ctx)
	case s.api.ServeHot(ctx), s.api.ServeTime(ctx), s.site.Serve(ctx):
	default:
		s.bridge(ctx)
	}
}

// forged reports whether another site's page is making a browser change
// something here. A request with its own Authorization borrows no cookie,
// and single sign-on, to which other sites may post, acts on a cookie only in a GET.
func (s *Server) forged(ctx *fasthttp.RequestCtx) bool {
	header := &ctx.Request.Header
	if ctx.IsGet() || under(ctx, sso.Prefix) || len(header.Peek(fasthttp.HeaderAuthorization)) > 0 {
		return false
	}
	return s.sameSite.Check(&http.Request{
		Method: string(ctx.Method()), Host: string(ctx.Host()),
		Header: http.Header{"Origin": {string(header.Peek("Origin"))}, "Sec-Fetch-Site": {string(header.Peek("Sec-Fetch-Site"))}},
	}) != nil
}
