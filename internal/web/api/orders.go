package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/web/caller"
)

func (a *API) orderRoutes() {
	buyers, staff := a.as(caller.Buyers, "Orders"), a.as(caller.Staff, "Orders")
	route(buyers, "GET /orders", http.StatusOK, "List the buyer's orders",
		func(ctx context.Context, in *ownOrderPaging) (List[checkout.OrderView], error) {
			return listed(a.shop.Checkout.Orders(ctx, order.Filter{Buyer: buyerOf(ctx), Status: in.Status}, in.page()))
		})
	route(staff, "GET /orders", http.StatusOK, "List orders",
		func(ctx context.Context, in *orderPaging) (List[checkout.OrderView], error) {
			return listed(a.shop.Checkout.Orders(ctx, in.filter(ctx), in.page()))
		})
	route(buyers, "PUT /orders/{id}/address", http.StatusOK, "Set an unpaid order's address", a.setAddress)
	route(buyers, "GET /orders/{id}", http.StatusOK, "Read an order", a.order)
	route(buyers, "POST /orders/{id}/cancel", http.StatusOK, "Cancel an unpaid order; safe to repeat", a.cancel)
	route(staff, "GET /orders/{id}", http.StatusOK, "Read an order; a merchant sees only their own lines and amounts", a.staffOrder)
	route(staff, "POST /orders/{id}/cancel", http.StatusOK, "Cancel an unpaid order; safe to repeat",
		func(ctx context.Context, in *Ref[id.Order]) (checkout.OrderView, error) {
			if err := a.shop.Checkout.CancelFor(ctx, scopeOf(ctx), in.ID()); err != nil {
				return checkout.OrderView{}, err
			}
			return a.staffOrder(ctx, in)
		})
}

type ownOrderPaging struct {
	Paging
	Status order.Status `query:"status" enum:"unpaid,paid,shipped,completed,cancelled,refunded"`
}

func (a *API) staffOrder(ctx context.Context, in *Ref[id.Order]) (checkout.OrderView, error) {
	return a.shop.Checkout.OrderFor(ctx, scopeOf(ctx), in.ID())
}

func (a *API) order(ctx context.Context, in *Ref[id.Order]) (checkout.OrderView, error) {
	return a.shop.Checkout.Order(ctx, buyerOf(ctx), in.ID())
}

func (a *API) cancel(ctx context.Context, in *Ref[id.Order]) (checkout.OrderView, error) {
	if err := a.shop.Checkout.Cancel(ctx, buyerOf(ctx), in.ID()); err != nil {
		return checkout.OrderView{}, err
	}
	return a.order(ctx, in)
}

type addressChoice struct {
	Address id.Address `json:"address_id"`
}

func (a *API) setAddress(ctx context.Context, in *refBody[id.Order, addressChoice]) (checkout.OrderView, error) {
	if err := a.shop.Checkout.SetAddress(ctx, buyerOf(ctx), in.ID(), in.Body.Address); err != nil {
		return checkout.OrderView{}, err
	}
	return a.order(ctx, &in.Ref)
}
