package rush

import (
	"context"
	"time"

	"flashmall/internal/id"
	"flashmall/internal/sale"
)

// Screen returns the refusal that a claim would meet, when memory alone can
// tell. It returns nil for a claim that may win, and for a buyer who may have
// claimed before: a winner's retry must find its order, even after the sell-out.
func (r *Rush) Screen(offer id.Offer, buyer id.Buyer, quantity int, at time.Time) error {
	_, err := r.screen(offer, buyer, quantity, at)
	return err
}

// screen also returns the offer that it went by.
func (r *Rush) screen(offer id.Offer, buyer id.Buyer, quantity int, at time.Time) (*sale.Offer, error) {
	s, err := r.board.find(offer)
	if err != nil {
		return nil, err
	}
	v := s.view.Load()
	refusal := v.Refusal(at, quantity, 0)
	switch {
	case refusal == nil:
	case v.LastClaim == 0 && at.Before(v.StartsAt):
		return nil, refusal
	case v.settled:
		if !s.claimants.has(buyer) {
			return nil, refusal
		}
	case v.Shut():
		r.board.want(s)
	}
	return &v.Offer, nil
}

// keepSettling loads the claimants of shut offers, and of those on which the writer is far behind.
func (r *Rush) keepSettling(ctx context.Context) {
	const retryAfter = 20 * time.Millisecond
	for {
		select {
		case s := <-r.board.unsettled:
			v := s.view.Load()
			if v == nil {
				s.claimants.wanted.Store(false)
				continue
			}
			pause := retryAfter
			if r.settle(ctx, s, v) {
				pause = 0
			}
			time.AfterFunc(pause, func() {
				s.claimants.wanted.Store(false)
				// Losses that were recorded meanwhile found the set on its way already.
				if now := s.view.Load(); now.settled && now.LastClaim != v.LastClaim {
					r.board.want(s)
				}
			})
		case <-ctx.Done():
			return
		}
	}
}

func (r *Rush) settle(ctx context.Context, s *slot, v *view) bool {
	if !v.Shut() {
		return s.claimants.load(ctx, r.db, &v.Offer) == nil
	}
	// A buyer whose claim is still in Redis has no row yet. With Redis out of reach, shedding the crowd matters more.
	if standing, _ := r.lanes.publish(ctx, []*sale.Offer{&v.Offer}); standing[v.ID].waiting > 0 {
		return false
	}
	if err := s.claimants.load(ctx, r.db, &v.Offer); err != nil {
		// Claims go on to the queue meanwhile, and the failure shows there.
		return false
	}
	return s.view.CompareAndSwap(v, &view{Offer: v.Offer, settled: true})
}
