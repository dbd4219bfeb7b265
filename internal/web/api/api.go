// Package api is the JSON API under /api/v1, and its OpenAPI document.
// A handler holds no rule: it reads a request, calls the shop, and answers.
package api

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"flashmall/internal/fault"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const prefix = "/api/v1"

// API serves one shop.
type API struct {
	shop *shop.Shop
	huma huma.API
	hot  *hot
}

// New adds the API's routes to mux.
func New(s *shop.Shop, mux *http.ServeMux) *API {
	a := &API{shop: s, huma: humago.New(mux, humaConfig()), hot: newHot(s)}
	a.accountRoutes()
	a.staffRoutes()
	a.signInRoutes(mux)
	a.addressRoutes()
	a.productRoutes()
	a.saleRoutes()
	a.describeHotRoutes()
	a.claimRoutes()
	a.fairRoutes()
	a.liveRoutes()
	a.guardRoutes()
	a.orderRoutes()
	a.paymentRoutes()
	a.cartRoutes()
	a.checkoutRoutes()
	a.couponRoutes()
	a.pointRoutes()
	a.shippingRoutes()
	a.sheetRoutes()
	a.refundRoutes()
	a.hotKeyRoutes()
	a.eventRoutes()
	a.watchRoutes()
	a.rehearsalRoutes()
	mux.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
		problem.Of(fault.ErrNotFound.Saying("there is no such route; /openapi.json lists them")).Write(w)
	})
	return a
}

// group is some routes that share a tag and a rule of access.
type group struct {
	*API
	tag    string
	access caller.Access
	base   string
	// forGuests marks public routes that are a buyer's own once an Authorization header
	// is sent, so that a dead token is refused instead of being taken for a guest.
	forGuests bool
}

// as returns a group. The staff's routes, such as caller.Operators|caller.Support, go under /admin,
// and all of them but a GET are in the change log. One that admits merchants must keep to scopeOf.
func (a *API) as(access caller.Access, tag string) group {
	g := group{API: a, tag: tag, access: access, base: prefix}
	if access&caller.Staff != 0 {
		g.base = caller.AdminPath
	}
	return g
}

// atRoot is for the routes that outsiders are sent to, which are not under /api/v1.
func (g group) atRoot() group {
	g.base = ""
	return g
}

// operation describes the route "METHOD /path".
func (g group) operation(pattern string, status int, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	path = g.base + path
	name := strings.ToLower(method + strings.TrimPrefix(path, prefix))
	op := huma.Operation{
		OperationID: strings.Trim(regexp.MustCompile(`[^a-z]+`).ReplaceAllString(name, "-"), "-"),
		Method:      method, Path: path, DefaultStatus: status, Summary: summary, Tags: []string{g.tag},
		// The listener has bounded the body, in size and in time.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
		Middlewares: huma.Middlewares{g.admit},
	}
	switch {
	case g.access == caller.Buyers:
		op.Security = []map[string][]string{{buyerScheme: {}}}
	case g.access&caller.Staff != 0:
		op.Security = []map[string][]string{{operatorScheme: {}}}
		op.Extensions = map[string]any{"x-roles": g.access.Roles()}
		if method != http.MethodGet {
			op.Middlewares = append(op.Middlewares, g.logChange)
		}
	}
	return op
}

// admit runs before the request is read, so a stranger learns nothing from its validation.
func (g group) admit(ctx huma.Context, next func(huma.Context)) {
	access := g.access
	if g.forGuests && ctx.Header("Authorization") != "" {
		access = caller.Buyers
	}
	if err := caller.From(ctx.Context()).May(access); err != nil {
		_, w := humago.Unwrap(ctx)
		problem.From(ctx.Context(), g.shop.Log, err).Write(w)
		return
	}
	next(ctx)
}

type reply[T any] struct{ Body T }

// route adds a route that answers with JSON.
func route[In, Out any](g group, pattern string, status int, summary string, handle func(context.Context, *In) (Out, error)) {
	huma.Register(g.huma, g.operation(pattern, status, summary), func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, problem.From(ctx, g.shop.Log, err)
		}
		return &reply[Out]{Body: out}, nil
	})
}

// action adds a route that answers 204.
func action[In any](g group, pattern, summary string, handle func(context.Context, *In) error) {
	huma.Register(g.huma, g.operation(pattern, http.StatusNoContent, summary), func(ctx context.Context, in *In) (*struct{}, error) {
		if err := handle(ctx, in); err != nil {
			return nil, problem.From(ctx, g.shop.Log, err)
		}
		return &struct{}{}, nil
	})
}
