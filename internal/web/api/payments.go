package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/payment"
	"flashmall/internal/web/caller"
)

func (a *API) paymentRoutes() {
	route(a.as(caller.Buyers, "Payments"), "POST /orders/{id}/payments", http.StatusCreated, "Start paying an order; send the buyer to the URL",
		func(ctx context.Context, in *refBody[id.Order, providerChoice]) (checkout.StartedPayment, error) {
			return a.shop.Checkout.StartPayment(ctx, buyerOf(ctx), in.ID(), in.Body.Provider, caller.From(ctx).Origin)
		})
	if a.shop.Sandbox != nil {
		route(a.as(caller.Public, "Payments").atRoot(), "POST "+payment.SandboxPath+"{token}", http.StatusOK,
			"Pay in the sandbox; money for a lapsed or paid order is refunded", a.payInSandbox)
	}
}

type providerChoice struct {
	Provider string `json:"provider" example:"sandbox"`
}

type sandboxToken struct {
	Token string `path:"token"`
}

type sandboxReceipt struct {
	ID    id.Payment `json:"id"`
	Order id.Order   `json:"order_id"`
}

func (a *API) payInSandbox(ctx context.Context, in *sandboxToken) (sandboxReceipt, error) {
	paid, err := a.shop.Sandbox.Payment(in.Token)
	if err != nil {
		return sandboxReceipt{}, err
	}
	p, err := a.shop.Checkout.Settle(ctx, paid, "")
	return sandboxReceipt{ID: p.ID, Order: p.Order}, err
}
