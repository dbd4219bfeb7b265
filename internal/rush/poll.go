package rush

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
)

const (
	maxLongPolls = 20_000
	// giveUpOnRedisAfter is how long a queued claim waits for a silent Redis before it is recorded lost.
	giveUpOnRedisAfter = 5 * time.Second
)

// Poll returns one of the buyer's own claims, waiting up to wait for it to end.
// While Redis holds the claim or its ending, it makes no SQL query.
func (r *Rush) Poll(ctx context.Context, buyer id.Buyer, claimID string, wait time.Duration) (Result, error) {
	var fields [3]int64
	if !r.claimIDs.Open([]byte(claimID), fields[:]) || id.Buyer(fields[1]) != buyer {
		return Result{}, fault.ErrNotFound
	}
	identity := order.Identity{Offer: id.Offer(fields[0]), Buyer: buyer, Key: fields[2]}

	defer r.polls.Add(-1)
	if r.polls.Add(1) > maxLongPolls {
		wait = 0
	}
	waiting, cancel := context.WithTimeout(r.open, wait)
	defer cancel()
	// The pause grows with the wait, so a long outage costs each buyer one call a second.
	for pause := 4 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		outcome, err := r.look(ctx, identity)
		// With the stores out of reach the claim has not ended, as far as anyone can tell.
		if err != nil && !errors.Is(err, fault.ErrBusy) {
			return Result{}, err
		}
		if decided(outcome) || !sleep(waiting, pause) {
			return r.result(identity, outcome), nil
		}
	}
}

// look returns a claim's outcome. One that is in neither store is recorded
// lost; should it turn up after all, the first row wins.
func (r *Rush) look(ctx context.Context, identity order.Identity) (checkout.Outcome, error) {
	mayBeQueued := false
	if len(r.lanes) > 0 {
		l := r.lanes.of(identity.Offer)
		answer, err := l.peek(ctx, identity)
		if outcome, ended := answer.ending(); ended || answer == isQueued {
			return outcome, nil
		}
		mayBeQueued = err != nil && l.failingFor() < giveUpOnRedisAfter
	}
	claim := checkout.Claim{Identity: identity, Abandoned: true}
	outcome, err := checkout.Foresee(ctx, r.db, claim)
	switch {
	case err != nil || outcome.Recorded:
		return outcome, err
	case mayBeQueued:
		return checkout.Outcome{}, nil
	}
	return r.queue.submit(claim)
}

func (l *lane) peek(ctx context.Context, claim order.Identity) (verdict, error) {
	reply, err := l.run(ctx, l.peekScript, append(l.keys(), l.keyOf(claim.Offer)),
		[]string{string(appendInt(nil, claim.Buyer)), string(appendInt(nil, claim.Key))})
	if err != nil {
		return "", err
	}
	answer, err := reply.ToString()
	return verdict(answer), err
}

// SettleOwed decides the claims that this node left queued while SQL was failing.
func (r *Rush) SettleOwed(ctx context.Context) error { return r.queue.settleOwed(ctx) }
