package rush

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// claimants are the buyers with a row on one offer. The set only grows.
type claimants struct {
	mu     sync.RWMutex
	buyers map[id.Buyer]struct{}
	// upTo is the offer's LastClaim that the set covers. Only the settling goroutine uses it.
	upTo   int64
	wanted atomic.Bool
}

func (c *claimants) has(buyer id.Buyer) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	_, found := c.buyers[buyer]
	return found
}

func (c *claimants) add(records []order.Record, upTo int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buyers == nil {
		c.buyers = make(map[id.Buyer]struct{}, len(records))
	}
	for _, r := range records {
		c.buyers[r.Buyer] = struct{}{}
	}
	c.upTo = upTo
	return nil
}

// Screen returns the refusal that a claim would meet, when memory alone can
// tell. It returns nil for a claim that may win, and for a buyer who may have
// claimed before: a winner's retry must find its order, even after the sell-out.
func (r *Rush) Screen(_ context.Context, offer id.Offer, buyer id.Buyer, quantity int, at time.Time) error {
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
	case v.Shut() && s.claimants.wanted.CompareAndSwap(false, true):
		select {
		case r.board.unsettled <- s:
		default:
			s.claimants.wanted.Store(false)
		}
	}
	return &v.Offer, nil
}

// keepSettling loads the claimants of shut offers. An open offer needs none, because it refuses nobody from memory.
func (r *Rush) keepSettling(ctx context.Context) {
	const retryAfter = 20 * time.Millisecond
	for {
		select {
		case s := <-r.board.unsettled:
			if r.settle(ctx, s) {
				s.claimants.wanted.Store(false)
			} else {
				time.AfterFunc(retryAfter, func() { s.claimants.wanted.Store(false) })
			}
		case <-ctx.Done():
			return
		}
	}
}

func (r *Rush) settle(ctx context.Context, s *slot) bool {
	v := s.view.Load()
	if !v.Shut() {
		return true
	}
	// A buyer whose claim is still in Redis has no row yet. With Redis out of reach, shedding the crowd matters more.
	if standing, _ := r.lanes.publish(ctx, []*sale.Offer{&v.Offer}); standing[v.ID].waiting > 0 {
		return false
	}
	if err := order.RecordsOf(ctx, r.db, v.ID, s.claimants.upTo, v.LastClaim, s.claimants.add); err != nil {
		// Claims go on to the queue meanwhile, and the failure shows there.
		return false
	}
	return s.view.CompareAndSwap(v, &view{Offer: v.Offer, settled: true})
}
