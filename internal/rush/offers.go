package rush

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/sale"
)

const (
	// closeAfter leaves time for the claims that were accepted just before the end.
	closeAfter = 2 * time.Second
	// closeAnywayAfter is how long, with SQL up, an ended offer waits for its stream to drain.
	closeAnywayAfter = time.Minute
	closeChunk       = 256
)

// Offer returns this node's copy of an offer, which the caller must not change.
// It is at most a refresh behind SQL.
func (r *Rush) Offer(ctx context.Context, offer id.Offer) (*sale.Offer, error) {
	s, err := r.board.find(ctx, offer)
	if err != nil {
		return nil, err
	}
	return &s.view.Load().Offer, nil
}

// Changed takes in offers that this node has just committed. Redis gets them
// with the next claim or the next Refresh, whichever comes first.
func (r *Rush) Changed(_ context.Context, offers []sale.Offer) { r.board.show(offers) }

// Refresh takes in what any node has changed, and passes it on to Redis. Call it a few times a second.
func (r *Rush) Refresh(ctx context.Context) error {
	stamps, err := r.board.refresh(ctx)
	if err != nil {
		return err
	}
	return r.republish(ctx, stamps, false)
}

// Reload loads the offers that start within sale.Horizon into memory and Redis,
// and so heals whatever a Refresh missed or Redis lost.
func (r *Rush) Reload(ctx context.Context) error {
	stamps, err := r.board.reload(ctx)
	if err != nil {
		return err
	}
	return r.republish(ctx, stamps, true)
}

func (r *Rush) republish(ctx context.Context, stamps []sale.Stamp, again bool) error {
	if len(r.lanes) == 0 {
		return nil
	}
	var offers []*sale.Offer
	for _, stamp := range stamps {
		s := r.board.slot(stamp.Offer)
		if v := s.view.Load(); v != nil && (again || v.Version > s.published.Load()) {
			offers = append(offers, &v.Offer)
		}
	}
	// kv reports an outage once, for everyone.
	if _, err := r.lanes.publish(ctx, offers); !errors.Is(err, kv.ErrDown) {
		return err
	}
	return nil
}

// Closable returns some of the offers that have ended and have no claim left
// to decide, and reports whether there may be more.
func (r *Rush) Closable(ctx context.Context) ([]id.Offer, bool, error) {
	now := r.db.Now()
	overdue, err := sale.Overdue(ctx, r.db, now.Add(-closeAfter), closeChunk)
	if err != nil {
		r.sqlUpSince.Store(r.db.Now().UnixMilli())
		return nil, false, err
	}
	offers := make([]*sale.Offer, len(overdue))
	for i := range overdue {
		offers[i] = &overdue[i]
	}
	// An offer that Redis did not answer for is not known to be drained.
	waiting, _ := r.lanes.publish(ctx, offers)
	var closable []id.Offer
	for _, o := range offers {
		units, known := waiting[o.ID]
		patience := time.UnixMilli(max(o.EndsAt.UnixMilli(), r.sqlUpSince.Load())).Add(closeAnywayAfter)
		if len(r.lanes) == 0 || known && units == 0 || !now.Before(patience) {
			closable = append(closable, o.ID)
		}
	}
	return closable, len(closable) == closeChunk, nil
}
