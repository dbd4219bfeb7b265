package api

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"github.com/valyala/fasthttp"

	"flashmall/internal/account"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/web/caller"
)

func (a *API) rehearsalRoutes() {
	operators := a.as(caller.Operators, "Rehearsals")
	route(operators, "POST /rehearsals", http.StatusCreated, "Open a hidden offer for flashmall rehearse; it is removed a minute after its last renewal",
		func(ctx context.Context, in *body[checkout.NewRehearsal]) (sale.Rehearsal, error) {
			return a.shop.Checkout.StartRehearsal(ctx, in.Body)
		})
	route(operators, "GET /rehearsals", http.StatusOK, "List the running rehearsals",
		func(ctx context.Context, _ *struct{}) (List[sale.Rehearsal], error) {
			all, err := sale.Rehearsals(ctx, a.shop.DB)
			return List[sale.Rehearsal]{Items: all}, err
		})
	route(operators, "GET /rehearsals/{id}", http.StatusOK, "Read a rehearsal's live view",
		func(ctx context.Context, in *RehearsalRef) (live.SaleView, error) {
			return a.shop.WatchRehearsal(ctx, in.id())
		})
	route(operators, "GET /rehearsals/{id}/buyers", http.StatusOK, "List a rehearsal's buyers with their tokens, which are good for nothing else",
		func(ctx context.Context, in *rehearsalPaging) (List[account.Login], error) {
			return listed(a.shop.RehearsalBuyers(ctx, in.id(), in.page()))
		})
	route(operators, "GET /rehearsals/{id}/orders", http.StatusOK, "List a rehearsal's orders, oldest first",
		func(ctx context.Context, in *rehearsalPaging) (List[order.Brief], error) {
			if _, err := sale.GetRehearsal(ctx, a.shop.DB, in.id()); err != nil {
				return List[order.Brief]{}, err
			}
			return listed(order.Briefs(ctx, a.shop.DB, in.id(), in.page()))
		})
	action(operators, "DELETE /rehearsals/{id}", "Stop a rehearsal; it is gone once reading it answers 404",
		func(ctx context.Context, in *RehearsalRef) error {
			return a.shop.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return sale.StopRehearsal(ctx, tx, in.id()) })
		})

	buyers := a.as(caller.Buyers, "Rehearsals")
	action(buyers, "POST /rehearsals/{id}/renew", "Keep a rehearsal for another minute, as one of its buyers",
		func(ctx context.Context, in *RehearsalRef) error {
			if !buyerOf(ctx).Rehearsed() {
				return fault.ErrNotFound
			}
			return a.shop.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return sale.RenewRehearsal(ctx, tx, in.id()) })
		})
	action(buyers, "POST /rehearsals/{id}/orders/{order}/pay", "Pay a rehearsal's order, with no money",
		func(ctx context.Context, in *rehearsalOrder) error {
			return a.shop.Checkout.PayInRehearsal(ctx, buyerOf(ctx), id.ParseRehearsed[id.Order](in.Order))
		})
}

// RehearsalRef is Ref for a rehearsal, whose id no other route takes.
type RehearsalRef struct {
	Text string `path:"id"`
}

func (r RehearsalRef) id() id.Offer { return id.ParseRehearsed[id.Offer](r.Text) }

type rehearsalPaging struct {
	RehearsalRef
	Cursor int64 `query:"cursor" minimum:"0" doc:"The previous page's next."`
	Limit  int   `query:"limit" default:"1000" minimum:"1" maximum:"1000"`
}

func (p rehearsalPaging) page() db.Page { return db.Page{Cursor: p.Cursor, Limit: p.Limit} }

type rehearsalOrder struct {
	RehearsalRef
	Order string `path:"order"`
}

// rehearses reports whether a request for a rehearsal's offer is one that its buyers make. To any other, the offer does not exist.
func (h *hot) rehearses(ctx *fasthttp.RequestCtx, action []byte) bool {
	switch string(action) {
	case "", "captchas", "tickets", "claims":
		return caller.Identify(h.shop, &ctx.Request.Header, h.shop.Now()).Buyer.Rehearsed()
	}
	return false
}

// strays reports whether a rehearsal's buyer is asking for a real offer.
func strays(ctx *fasthttp.RequestCtx, buyer id.Buyer) bool {
	if !buyer.Rehearsed() {
		return false
	}
	offer, _, _ := bytes.Cut(bytes.TrimPrefix(ctx.Path(), []byte(prefix+"/offers/")), []byte("/"))
	return id.ParseRehearsed[id.Offer](string(offer)) == 0
}

// prompt gives a rehearsal's buyer the answer to their captcha, which is then checked like anyone's.
func (h *hot) prompt(ctx *fasthttp.RequestCtx, buyer id.Buyer, captcha guard.Captcha) {
	if buyer.Rehearsed() {
		ctx.Response.Header.Set("Rehearsal-Answer", strconv.FormatInt(captcha.Answer, 10))
	}
}
