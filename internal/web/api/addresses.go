package api

import (
	"context"
	"net/http"

	"flashmall/internal/account"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

func (a *API) addressRoutes() {
	buyers := a.as(caller.Buyers, "Addresses")
	route(buyers, "POST /addresses", http.StatusCreated, "Add an address",
		func(ctx context.Context, in *body[account.Place]) (account.Address, error) {
			return a.shop.Accounts.AddAddress(ctx, buyerOf(ctx), in.Body)
		})
	route(buyers, "GET /addresses", http.StatusOK, "List the buyer's addresses",
		func(ctx context.Context, in *Paging) (List[account.Address], error) {
			return listed(account.Addresses(ctx, a.shop.DB, buyerOf(ctx), in.page()))
		})
	route(buyers, "PUT /addresses/{id}", http.StatusOK, "Replace an address; orders keep their copy",
		func(ctx context.Context, in *refBody[id.Address, account.Place]) (account.Address, error) {
			address := account.Address{ID: in.ID(), Place: in.Body}
			return address, a.shop.Accounts.EditAddress(ctx, buyerOf(ctx), address)
		})
	action(buyers, "DELETE /addresses/{id}", "Delete an address; orders keep their copy",
		func(ctx context.Context, in *Ref[id.Address]) error {
			return a.shop.Accounts.DeleteAddress(ctx, buyerOf(ctx), in.ID())
		})
}
