package rush

import (
	"context"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
)

// fair batches what a crowd asks besides claims. Places and entries go straight to
// SQL, also in a cluster, so that each is durable by the time it is acknowledged.
type fair struct {
	rules   *checkout.Hoarding
	joins   *batcher.Batcher[waiting, checkout.Joined]
	entries *batcher.Batcher[waiting, checkout.Entered]
	vets    *batcher.Batcher[reservation, *checkout.Vetting]
}

func startFair(options Options, b *board) fair {
	rules := options.Rules
	join := func(ctx context.Context, tx *db.Tx, requests []checkout.Claim) ([]checkout.Joined, error) {
		results, changed, err := checkout.Join(ctx, tx, rules, requests, b.claimantsOf)
		tx.AfterCommit(func() { b.show(changed) })
		return results, err
	}
	enter := func(ctx context.Context, tx *db.Tx, requests []checkout.Claim) ([]checkout.Entered, error) {
		return checkout.Enter(ctx, tx, rules, requests)
	}
	vet := func(batch []*batcher.Call[reservation, *checkout.Vetting]) {
		offers, claims := map[id.Offer]*sale.Offer{}, make([]checkout.Claim, len(batch))
		for i, c := range batch {
			offers[c.In.offer.ID], claims[i] = c.In.offer, c.In.claim
		}
		vetting, err := rules.Vet(context.Background(), options.DB, offers, claims, options.DB.Now())
		for _, c := range batch {
			c.Out, c.Err = vetting, err
		}
	}
	return fair{
		rules: rules, joins: startWrites(options, join), entries: startWrites(options, enter),
		vets: batcher.Start(options.QueueSize, options.BatchSize, vet),
	}
}

// startWrites commits requests a batch at a time. They are safe to repeat, so a failure is simply passed on.
func startWrites[Out any](options Options, write func(context.Context, *db.Tx, []checkout.Claim) ([]Out, error)) *batcher.Batcher[waiting, Out] {
	return batcher.Start(options.QueueSize, options.BatchSize, func(batch []*batcher.Call[waiting, Out]) {
		for ; len(batch) > 0 && time.Since(batch[0].In.since) > maxWait; batch = batch[1:] {
			batch[0].Err = fault.ErrBusy
		}
		requests := db.Keys(batch, func(c *batcher.Call[waiting, Out]) checkout.Claim { return c.In.claim })
		results, err := db.Writing(context.Background(), options.DB, func(ctx context.Context, tx *db.Tx) ([]Out, error) {
			return write(ctx, tx, requests)
		})
		for i, c := range batch {
			if c.Err = err; err == nil {
				c.Out = results[i]
			}
		}
	})
}

func (f fair) close() {
	f.joins.Close()
	f.entries.Close()
	f.vets.Close()
}

func (r Request) asClaim() checkout.Claim {
	return checkout.Claim{Identity: order.Identity{Offer: r.Offer, Buyer: r.Buyer}, Quantity: r.Quantity, AcceptedAt: r.At}
}

// Join puts a buyer in an offer's line, or finds them there. The request's key plays no part.
func (r *Rush) Join(ctx context.Context, request Request) (checkout.Place, error) {
	joined, err := r.fair.joins.Do(waiting{claim: request.asClaim(), since: time.Now()})
	switch {
	case err != nil:
		return checkout.Place{}, err
	case joined.Refusal != nil:
		return checkout.Place{}, joined.Refusal
	case joined.Position > 0 && !joined.Served:
		return checkout.Place{Status: checkout.InLine, Position: joined.Position, Quantity: request.Quantity}, nil
	}
	place, err := checkout.PlaceOf(ctx, r.db, request.Offer, request.Buyer)
	if joined.Served {
		place.Position = joined.Position
	}
	return place, err
}

// Enter puts a buyer in an offer's draw, or finds them there, and returns their entry.
func (r *Rush) Enter(request Request) (draw.Entry, error) {
	entered, err := r.fair.entries.Do(waiting{claim: request.asClaim(), since: time.Now()})
	if entered.Refusal != nil {
		err = entered.Refusal
	}
	return entered.Entry, err
}

// Vet returns the refusal that a buyer would meet for being who they are, so that they
// take no ticket and no unit in Redis from those who may win. It is only a forecast:
// with SQL out of reach it is nil, and the claim's own transaction judges again.
func (r *Rush) Vet(offer *sale.Offer, request Request) *fault.Error {
	if !r.fair.rules.Vets(offer) {
		return nil
	}
	claim := request.asClaim()
	vetting, err := r.fair.vets.Do(reservation{claim: claim, offer: offer})
	if err != nil {
		return nil
	}
	return vetting.Refusal(offer, claim)
}
