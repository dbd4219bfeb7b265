package rush

import (
	"context"

	"flashmall/internal/checkout"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
)

// Poll returns one of the buyer's own claims.
func (r *Rush) Poll(ctx context.Context, buyer id.Buyer, claimID string) (Result, error) {
	var fields [3]int64
	if !r.claimIDs.Open([]byte(claimID), fields[:]) || id.Buyer(fields[1]) != buyer {
		return Result{}, fault.ErrNotFound
	}
	identity := order.Identity{Offer: id.Offer(fields[0]), Buyer: buyer, Key: fields[2]}
	outcome, err := r.conclude(ctx, identity)
	return r.result(identity, outcome), err
}

// conclude returns the row of a claim that no queue holds, first recording it
// lost if it has none. Should the claim turn up after all, the first row wins.
func (r *Rush) conclude(ctx context.Context, identity order.Identity) (checkout.Outcome, error) {
	claim := checkout.Claim{Identity: identity, Abandoned: true}
	outcome, err := checkout.Foresee(ctx, r.db, claim)
	if err != nil || outcome.Recorded {
		return outcome, err
	}
	return r.queue.submit(claim)
}

// SettleOwed decides the claims that this node left queued while SQL was failing.
func (r *Rush) SettleOwed(ctx context.Context) error { return r.queue.settleOwed(ctx) }
