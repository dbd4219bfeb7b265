package web

import (
	"bytes"
	"cmp"

	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/web/caller"
)

// blocked reports whether a request comes from a blocked range. Operators and probes always get in.
func (s *Server) blocked(ctx *fasthttp.RequestCtx) bool {
	blocks := s.shop.Guard.Blocks
	return blocks.AnyRange() && blocks.Address(caller.Address(s.shop, ctx)) != nil &&
		!isProbe(ctx) && !caller.Identify(s.shop, &ctx.Request.Header, s.shop.Now()).Operator
}

// admit applies the limits to a request that is about to cross the bridge.
// If it is let in, leave must be called when it has been answered.
func (s *Server) admit(ctx *fasthttp.RequestCtx, visit *caller.Visit) (leave func(), err error) {
	g, reads := s.shop.Guard, ctx.IsGet() || ctx.IsHead()
	switch {
	case visit.Buyer.Rehearsed() && !under(ctx, "/api/v1/claims/", "/api/v1/rehearsals/"):
		return nil, fault.ErrForbidden
	case visit.Operator || isProbe(ctx):
		return func() {}, nil
	case visit.Buyer != 0 && under(ctx, "/api/v1/claims/"):
		// A poll may stand waiting, which is no load; and it is part of a claim, so it is not shed.
		return func() {}, cmp.Or(g.Blocks.Buyer(visit.Buyer), g.Limits.Poll(visit.Buyer))
	case !reads && under(ctx, "/api/v1/login", "/api/v1/accounts"):
		// A token buys no allowance here, or each new account would pay for many more.
		err = g.Limits.Address(visit.Address)
	case visit.Buyer != 0 && under(ctx, "/api/v1/logout"):
		// A blocked buyer may still leave.
		err = g.Limits.Buyer(visit.Buyer)
	case visit.Buyer != 0 && under(ctx, "/api/"):
		err = g.Buyer(visit.Buyer)
	case !reads && under(ctx, "/api/v1/cart"):
		err = g.Limits.Address(visit.Address)
	}
	if err != nil {
		return nil, err
	}
	priority := guard.Browsing
	// Outside the API, a write is a payment provider's.
	if !reads && !under(ctx, "/api/") || visit.Buyer != 0 && under(ctx, "/api/v1/orders", "/api/v1/checkout", "/api/v1/addresses", "/api/v1/rehearsals/") {
		priority = guard.Buying
	}
	return g.Load.Leave, g.Load.Enter(priority)
}

func isProbe(ctx *fasthttp.RequestCtx) bool {
	return string(ctx.Path()) == "/healthz" || string(ctx.Path()) == "/readyz"
}

func under(ctx *fasthttp.RequestCtx, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(ctx.Path(), []byte(prefix)) {
			return true
		}
	}
	return false
}
