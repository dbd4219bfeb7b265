package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/web/caller"
)

func (a *API) shippingRoutes() {
	route(a.as(caller.Staff, "Orders"), "POST /orders/{id}/shipments", http.StatusOK, "Ship one merchant's lines, or correct their tracking", a.ship)
	route(a.as(caller.Buyers, "Orders"), "POST /orders/{id}/receive", http.StatusOK, "Confirm that an order arrived; safe to repeat", a.receive)
}

type newShipment struct {
	Merchant id.Merchant `json:"merchant_id,omitzero" doc:"Needed when the order has several, except from a merchant."`
	order.Tracking
}

func (a *API) ship(ctx context.Context, in *refBody[id.Order, newShipment]) (checkout.OrderView, error) {
	if err := a.shop.Checkout.Ship(ctx, merchantAsked(ctx, in.Body.Merchant), in.ID(), in.Body.Tracking); err != nil {
		return checkout.OrderView{}, err
	}
	return a.staffOrder(ctx, &in.Ref)
}

func (a *API) receive(ctx context.Context, in *Ref[id.Order]) (checkout.OrderView, error) {
	if err := a.shop.Checkout.Receive(ctx, buyerOf(ctx), in.ID()); err != nil {
		return checkout.OrderView{}, err
	}
	return a.order(ctx, in)
}
