package api

import (
	"context"
	"net/http"

	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
)

func (a *API) buyerRoutes() {
	desk := a.as(caller.Operators|caller.Support, "Buyers")
	route(desk, "GET /buyers", http.StatusOK, "List buyers, or search them",
		func(ctx context.Context, in *buyerQuery) (List[shop.Buyer], error) {
			return listed(a.shop.Buyers(ctx, shop.BuyerFilter{Text: in.Text, Blocked: in.Blocked}, in.page()))
		})
	route(desk, "GET /buyers/{id}", http.StatusOK, "Read a buyer, with their points and any block",
		func(ctx context.Context, in *Ref[id.Buyer]) (shop.Buyer, error) { return a.shop.Buyer(ctx, in.ID()) })
	route(desk, "POST /buyers/{id}/block", http.StatusOK, "Block a buyer, on every node",
		func(ctx context.Context, in *refBody[id.Buyer, buyerBlocking]) (shop.Buyer, error) {
			return a.shop.BlockBuyer(ctx, in.ID(), in.Body.Reason, valueOr(in.Body.Seconds, guard.MaxBlockSeconds))
		})
	route(desk, "POST /buyers/{id}/unblock", http.StatusOK, "Lift every block on a buyer; safe to repeat",
		func(ctx context.Context, in *Ref[id.Buyer]) (shop.Buyer, error) {
			return a.shop.UnblockBuyer(ctx, in.ID())
		})
}

type buyerQuery struct {
	Paging
	Text    string `query:"q" maxLength:"254" doc:"An id, the start of an email address or an external id, or a phone number in an address book."`
	Blocked bool   `query:"blocked" doc:"True lists only the blocked."`
}

type buyerBlocking struct {
	Reason  string `json:"reason,omitempty"`
	Seconds *int64 `json:"seconds,omitempty" doc:"By default, until it is lifted."`
}
