package rush

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/checkout"
	"flashmall/internal/db/batcher"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/sale"
)

const (
	// maxReservations keeps one script, which blocks Redis, under a millisecond.
	maxReservations = 256
	// catchUpTime is how long claims wait for a stale copy before they go straight to SQL.
	catchUpTime = 100 * time.Millisecond
)

// reservation is a claim on its way to Redis, with the offer as its node sees it.
type reservation struct {
	claim checkout.Claim
	mode  mode
	offer *sale.Offer
}

type reservationCall = batcher.Call[reservation, verdict]

// reserve is a cluster's way in. It returns the zero outcome for a claim that
// is now queued, and takes the claim straight to SQL when Redis cannot help.
func (r *Rush) reserve(ctx context.Context, offer *sale.Offer, claim checkout.Claim, keyed bool) (checkout.Outcome, error) {
	l := r.lanes.of(offer.ID)
	asked := reservation{claim: claim, mode: fresh, offer: offer}
	refusal := offer.Refusal(claim.AcceptedAt, claim.Quantity, 0)
	if refusal != nil {
		asked.mode = hopeless
	}
	answer, err := l.reservations.Do(asked)
	if answer == isKnown {
		// Only SQL knows what an earlier claimant still holds.
		outcome, sqlErr := checkout.Foresee(ctx, r.db, claim)
		if sqlErr != nil || decided(outcome) {
			return outcome, sqlErr
		}
		asked.mode = checked
		answer, err = l.reservations.Do(asked)
	}

	if outcome, ended := answer.ending(); ended {
		if outcome.Refusal == sale.ErrLimitReached {
			return checkout.Foresee(ctx, r.db, claim) // It names the order.
		}
		return outcome, nil
	}
	if key, blocked := answer.blockingKey(); blocked {
		claim.Key = key
		return checkout.Outcome{Refusal: sale.ErrLimitReached.With("claim_id", r.claimID(claim.Identity))}, nil
	}
	switch {
	case answer == isQueued:
		return checkout.Outcome{}, nil
	case answer == isHopeless:
		return checkout.Outcome{Refusal: refusal}, nil
	case answer == isFull, errors.Is(err, fault.ErrBusy):
		return checkout.Outcome{}, fault.ErrBusy
	case answer == isStale, errors.Is(err, kv.ErrDown):
		// An earlier try with the same key may be in the stream, and must not overturn this answer.
		claim.Promised = keyed
		return r.queue.submit(claim)
	case err != nil:
		return r.queue.submitUnclear(claim)
	}
	return checkout.Outcome{Refusal: sale.Loss(string(answer))}, nil
}

func (l *lane) reserveBatch(batch []*reservationCall) {
	ctx := context.Background()
	stale, offers := l.tryReserve(ctx, batch)
	if len(stale) == 0 {
		return
	}
	bounded, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	// What a failure leaves stale goes straight to SQL, and the next catch-up resumes from there.
	if _, err := l.publish(bounded, offers); err == nil {
		l.tryReserve(ctx, stale)
	}
}

// tryReserve answers a batch with one script. It returns the calls whose offers' copies are stale, and those offers.
func (l *lane) tryReserve(ctx context.Context, batch []*reservationCall) (stale []*reservationCall, offers []*sale.Offer) {
	type group struct {
		offer  *sale.Offer
		calls  []*reservationCall
		packed []byte
	}
	var groups []group
	position := map[id.Offer]int{}
	for _, c := range batch {
		at, seen := position[c.In.offer.ID]
		if !seen {
			at, groups = len(groups), append(groups, group{offer: c.In.offer})
			position[c.In.offer.ID] = at
		}
		g := &groups[at]
		if c.In.offer.Version > g.offer.Version {
			g.offer = c.In.offer
		}
		g.calls, g.packed = append(g.calls, c), appendClaim(g.packed, c.In.claim, c.In.mode)
	}
	keys, args := l.keys(), []string{l.maxBacklog}
	for _, g := range groups {
		keys = append(keys, l.keyOf(g.offer.ID))
		args = append(l.appendCopy(args, g.offer), strconv.Itoa(g.offer.LimitPerBuyer), rueidis.BinaryString(g.packed))
	}

	var verdicts []string
	reply, err := l.run(ctx, l.reserveScript, keys, args)
	if err == nil {
		verdicts, err = reply.AsStrSlice()
	}
	if err != nil {
		for _, c := range batch {
			c.Out, c.Err = "", err
		}
		return nil, nil
	}
	for _, g := range groups {
		for _, c := range g.calls {
			c.Out, verdicts = verdict(verdicts[0]), verdicts[1:]
		}
		if g.calls[0].Out == isStale {
			stale, offers = append(stale, g.calls...), append(offers, g.offer)
		}
	}
	return stale, offers
}
