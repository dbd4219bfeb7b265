package rush

import (
	"context"

	"flashmall/internal/checkout"
	"flashmall/internal/order"
)

// Recall answers a request as Claim would, but takes nothing: it returns the
// claim that the same key won before, or the refusal. With neither, the request
// could win, and the result is zero. It reads SQL.
func (r *Rush) Recall(ctx context.Context, request Request) (Result, error) {
	identity := order.Identity{Offer: request.Offer, Buyer: request.Buyer, Key: claimKey(request.Key)}
	outcome, err := checkout.Foresee(ctx, r.db, checkout.Claim{Identity: identity, Quantity: request.Quantity, AcceptedAt: request.At})
	switch {
	case err != nil:
		return Result{}, err
	case outcome.Refusal != nil:
		return Result{}, outcome.Refusal
	case outcome.Order == 0:
		return Result{}, nil
	}
	return r.result(identity, outcome), nil
}
