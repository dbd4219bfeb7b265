package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/web/caller"
)

func (a *API) refundRoutes() {
	buyers, staff := a.as(caller.Buyers, "Refunds"), a.as(caller.Staff, "Refunds")
	route(buyers, "POST /orders/{id}/refund-requests", http.StatusCreated, "Ask for a refund, whole or by line",
		func(ctx context.Context, in *refundInput[checkout.RefundAsk]) (order.RefundRequest, error) {
			in.Body.Key = in.Key
			return a.shop.Checkout.AskRefund(ctx, buyerOf(ctx), in.ID(), in.Body)
		})
	route(buyers, "POST /refund-requests/{id}/withdraw", http.StatusOK, "Withdraw a refund request",
		func(ctx context.Context, in *Ref[id.RefundRequest]) (order.RefundRequest, error) {
			return a.shop.Checkout.DecideRefund(ctx, buyerOf(ctx), in.ID(), order.Decision{Status: order.Withdrawn})
		})
	route(staff, "POST /orders/{id}/refunds", http.StatusCreated, "Refund an order at once, whole or by line",
		func(ctx context.Context, in *refundInput[staffRefund]) (order.RefundRequest, error) {
			in.Body.Key, in.Body.Merchant = in.Key, scopeOf(ctx)
			return a.shop.Checkout.RefundFor(ctx, in.ID(), in.Body.RefundAsk, in.Body.Restock)
		})
	route(staff, "GET /refund-requests", http.StatusOK, "List refund requests",
		func(ctx context.Context, in *refundQuery) (List[checkout.RequestView], error) {
			return listed(a.shop.Checkout.RefundRequests(ctx, merchantAsked(ctx, in.Merchant.id), in.Status, in.page()))
		})
	route(staff, "POST /refund-requests/{id}/approve", http.StatusOK, "Approve a refund request; safe to repeat",
		func(ctx context.Context, in *refBody[id.RefundRequest, refundApproval]) (order.RefundRequest, error) {
			decision := order.Decision{Status: order.Approved, Answer: in.Body.Answer, Restock: in.Body.Restock}
			return a.shop.Checkout.DecideRefundFor(ctx, scopeOf(ctx), in.ID(), decision)
		})
	route(staff, "POST /refund-requests/{id}/reject", http.StatusOK, "Reject a refund request; safe to repeat",
		func(ctx context.Context, in *refBody[id.RefundRequest, refundAnswer]) (order.RefundRequest, error) {
			return a.shop.Checkout.DecideRefundFor(ctx, scopeOf(ctx), in.ID(), order.Decision{Status: order.Rejected, Answer: in.Body.Answer})
		})
}

type refundInput[T any] struct {
	Ref[id.Order]
	Key  string `header:"Idempotency-Key" doc:"Up to 64 characters. The same key on the same order is the same refund."`
	Body T
}

type staffRefund struct {
	checkout.RefundAsk
	Restock bool `json:"restock,omitempty" doc:"Put the units back on sale."`
}

type refundQuery struct {
	Paging
	Status   order.RequestStatus  `query:"status" enum:"requested,approved,rejected,withdrawn"`
	Merchant QueryID[id.Merchant] `query:"merchant_id" doc:"Shows only that merchant's lines and amounts."`
}

type refundAnswer struct {
	Answer string `json:"answer,omitempty" doc:"The buyer sees it."`
}

type refundApproval struct {
	Answer  string `json:"answer,omitempty" doc:"The buyer sees it."`
	Restock bool   `json:"restock,omitempty" doc:"Put the units back on sale."`
}
