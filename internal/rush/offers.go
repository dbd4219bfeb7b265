package rush

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
)

const (
	// closeAfter leaves time for the claims that were accepted just before the end.
	closeAfter = 2 * time.Second
	closeChunk = 256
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

// Changed takes in offers that this node has just committed.
func (r *Rush) Changed(_ context.Context, offers []sale.Offer) { r.board.show(offers) }

// Refresh takes in what other nodes have changed. Call it a few times a second.
func (r *Rush) Refresh(ctx context.Context) error {
	_, err := r.board.refresh(ctx)
	return err
}

// Reload loads the offers that start within sale.Horizon, and heals whatever a Refresh missed.
func (r *Rush) Reload(ctx context.Context) error {
	_, err := r.board.reload(ctx)
	return err
}

// Closable returns some of the offers that have ended and have no claim left
// to decide, and reports whether there may be more.
func (r *Rush) Closable(ctx context.Context) ([]id.Offer, bool, error) {
	overdue, err := sale.Overdue(ctx, r.db, r.db.Now().Add(-closeAfter), closeChunk)
	return db.Keys(overdue, func(o sale.Offer) id.Offer { return o.ID }), len(overdue) == closeChunk, err
}
