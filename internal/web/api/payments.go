package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/payment"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

func (a *API) paymentRoutes() {
	buyers := a.as(caller.Buyers, "Payments")
	route(buyers, "POST /orders/{id}/payments", http.StatusCreated, "Start paying an order; send the buyer to the URL",
		func(ctx context.Context, in *paymentStart) (checkout.StartedPayment, error) {
			mobile := in.Body.Device == "mobile" || in.Body.Device == "" && strings.Contains(in.Agent, "Mobi")
			return a.shop.Checkout.StartPayment(ctx, buyerOf(ctx), in.ID(), in.Body.Provider, payment.Browser{Origin: caller.From(ctx).Origin, Mobile: mobile})
		})
	route(buyers, "POST /payments/{id}/check", http.StatusOK, "Have the provider asked about a payment, and read its order",
		func(ctx context.Context, in *Ref[id.Payment]) (checkout.OrderView, error) {
			return a.shop.Checkout.CheckPayment(ctx, buyerOf(ctx), in.ID())
		})
	a.incidentRoutes()
	if a.shop.Checkout.Providers[payment.AlipayName] != nil {
		huma.Register(a.huma, a.as(caller.Public, "Payments").atRoot().operation("POST "+payment.AlipayNotifyPath, http.StatusOK,
			"Where Alipay posts its signed notifications"), a.hearAlipay)
	}
	if a.shop.Sandbox != nil {
		route(a.as(caller.Public, "Payments").atRoot(), "POST "+payment.SandboxPath+"{token}", http.StatusOK,
			"Pay in the sandbox; money for a lapsed or paid order is refunded", a.payInSandbox)
	}
}

type paymentStart struct {
	Ref[id.Order]
	Agent string `header:"User-Agent"`
	Body  providerChoice
}

type providerChoice struct {
	Provider string `json:"provider" example:"sandbox"`
	Device   string `json:"device,omitempty" enum:"desktop,mobile" doc:"Which of the provider's pages to use. By default, the one that suits the User-Agent."`
}

type notification struct {
	RawBody []byte `contentType:"application/x-www-form-urlencoded"`
}

type acknowledgement struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// hearAlipay answers exactly "success" once the notification is on disk. Any other answer has Alipay send it again.
func (a *API) hearAlipay(ctx context.Context, in *notification) (*acknowledgement, error) {
	if err := a.shop.Checkout.Notified(ctx, in.RawBody); err != nil {
		return nil, problem.From(ctx, a.shop.Log, err)
	}
	return &acknowledgement{ContentType: "text/plain; charset=utf-8", Body: []byte("success")}, nil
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
	p, err := a.shop.Checkout.Settle(ctx, paid)
	return sandboxReceipt{ID: p.ID, Order: p.Order}, err
}
