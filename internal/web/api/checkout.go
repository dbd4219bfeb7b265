package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

func (a *API) checkoutRoutes() {
	buyers := a.as(caller.Buyers, "Checkout")
	route(buyers, "POST /checkout/preview", http.StatusOK, "Price the selected cart lines, or items to buy now",
		func(ctx context.Context, in *body[checkout.Choice]) (checkout.Preview, error) {
			return a.shop.Checkout.Preview(ctx, buyerOf(ctx), in.Body)
		})
	route(buyers, "POST /checkout", http.StatusCreated, "Place the order of a preview; a repeat names the same order",
		func(ctx context.Context, in *body[checkoutToken]) (placedOrder, error) {
			placed, err := a.shop.Checkout.Place(ctx, buyerOf(ctx), in.Body.Token)
			return placedOrder{placed}, err
		})
}

type checkoutToken struct {
	Token string `json:"token"`
}

type placedOrder struct {
	Order id.Order `json:"order_id"`
}
