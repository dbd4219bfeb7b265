package web

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

// bridge serves a request through net/http. It copies every string, because
// fasthttp reuses their buffers, and its context survives the start of a
// shutdown, so that work which was accepted is finished.
func (s *Server) bridge(ctx *fasthttp.RequestCtx) {
	began := time.Now()
	reply := &bridgedReply{ctx: ctx, header: http.Header{
		// A route that may be cached says so itself.
		"Cache-Control":          {"no-store"},
		"X-Content-Type-Options": {"nosniff"},
	}}
	visit := &caller.Visit{
		Caller:  caller.Identify(s.shop, &ctx.Request.Header, s.shop.Now()),
		Address: caller.Address(s.shop, ctx),
		Origin:  s.originOf(ctx),
		Reply:   reply.header,
	}
	leave, err := s.admit(ctx, visit)
	if err != nil {
		s.refusals.Send(ctx, err)
		return
	}
	defer leave()
	request, err := http.NewRequestWithContext(caller.With(context.Background(), visit),
		string(ctx.Method()), string(ctx.URI().RequestURI()), bytes.NewReader(ctx.PostBody()))
	if err != nil {
		problem.Of(fault.ErrNotFound).Encode().Send(ctx)
		return
	}
	request.Host, request.RemoteAddr = string(ctx.Host()), ctx.RemoteAddr().String()
	for name, value := range ctx.Request.Header.All() {
		request.Header.Add(string(name), string(value))
	}

	s.mux.ServeHTTP(reply, request)

	// The order is fixed because caller.Share depends on it.
	for _, name := range slices.Sorted(maps.Keys(reply.header)) {
		for _, value := range reply.header[name] {
			ctx.Response.Header.Add(name, value)
		}
	}
	if visit.Stream != nil {
		s.stream(ctx, visit.Stream)
	}
	s.requests.observe(request.Pattern, ctx.Response.StatusCode(), time.Since(began))
}

func (s *Server) originOf(ctx *fasthttp.RequestCtx) string {
	switch {
	case s.origin != "":
		return s.origin
	// Lying about this header misleads nobody but the liar.
	case string(ctx.Request.Header.Peek("X-Forwarded-Proto")) == "https":
		return "https://" + string(ctx.Host())
	}
	return "http://" + string(ctx.Host())
}

// bridgedReply is an http.ResponseWriter onto fasthttp's buffered reply.
type bridgedReply struct {
	ctx    *fasthttp.RequestCtx
	header http.Header
}

func (r *bridgedReply) Header() http.Header            { return r.header }
func (r *bridgedReply) WriteHeader(status int)         { r.ctx.SetStatusCode(status) }
func (r *bridgedReply) Write(body []byte) (int, error) { return r.ctx.Write(body) }
