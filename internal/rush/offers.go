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
func (r *Rush) Offer(offer id.Offer) (*sale.Offer, error) {
	s, err := r.board.find(offer)
	if err != nil {
		return nil, err
	}
	return &s.view.Load().Offer, nil
}

// Changed takes in offers that this node has just committed. Redis gets them
// with the next claim or the next Refresh, whichever comes first.
func (r *Rush) Changed(offers []sale.Offer) { r.board.show(offers) }

// Refresh takes in what any node has changed, and passes it on to Redis. Call it a few times a second.
func (r *Rush) Refresh(ctx context.Context) error {
	stamps, err := r.board.refresh(ctx)
	if err != nil {
		return err
	}
	_, err = r.republish(ctx, stamps, false)
	return err
}

// Reload loads the offers that start within sale.Horizon into memory and Redis,
// and so heals whatever a Refresh missed or Redis lost.
func (r *Rush) Reload(ctx context.Context) error {
	stamps, err := r.board.reload(ctx)
	if err != nil {
		return err
	}
	standing, err := r.republish(ctx, stamps, true)
	return errors.Join(err, r.dropRewound(ctx, stamps, standing))
}

func (r *Rush) republish(ctx context.Context, stamps []sale.Stamp, again bool) (map[id.Offer]progress, error) {
	var offers []*sale.Offer
	for _, stamp := range stamps {
		s := r.board.slot(stamp.Offer)
		if v := s.view.Load(); len(r.lanes) > 0 && v != nil && (again || v.Version > s.published.Load()) {
			offers = append(offers, &v.Offer)
		}
	}
	standing, err := r.lanes.publish(ctx, offers)
	// kv reports an outage once, for everyone.
	if errors.Is(err, kv.ErrDown) {
		err = nil
	}
	return standing, err
}

// dropRewound drops the copies that are ahead of SQL, as they are after a restore from a backup.
// Most that look so have only just changed, so SQL is asked once more.
func (r *Rush) dropRewound(ctx context.Context, stamps []sale.Stamp, standing map[id.Offer]progress) error {
	ahead := map[id.Offer]int64{}
	for _, stamp := range stamps {
		if v := r.board.slot(stamp.Offer).view.Load(); v != nil && max(v.Version, standing[v.ID].version) > stamp.Version {
			ahead[v.ID] = max(v.Version, standing[v.ID].version)
		}
	}
	if len(ahead) == 0 {
		return nil
	}
	stamps, err := sale.Current(ctx, r.db, r.db.Now())
	for _, stamp := range stamps {
		if ahead[stamp.Offer] > stamp.Version {
			r.board.slots.Invalidate(stamp.Offer)
			if len(r.lanes) > 0 {
				err = errors.Join(err, r.lanes.of(stamp.Offer).forget(ctx, stamp.Offer))
			}
		}
	}
	return err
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
	if len(overdue) == 0 {
		return nil, false, nil
	}
	if err := r.queue.flush(ctx); err != nil {
		return nil, false, err
	}
	offers := make([]*sale.Offer, len(overdue))
	for i := range overdue {
		offers[i] = &overdue[i]
	}
	// An offer that Redis did not answer for is not known to be drained.
	standing, _ := r.lanes.publish(ctx, offers)
	var closable []id.Offer
	for _, o := range offers {
		stands, known := standing[o.ID]
		patience := time.UnixMilli(max(o.EndsAt.UnixMilli(), r.sqlUpSince.Load())).Add(closeAnywayAfter)
		if len(r.lanes) == 0 || known && stands.waiting == 0 || !now.Before(patience) {
			closable = append(closable, o.ID)
		}
	}
	return closable, len(closable) == closeChunk, nil
}
