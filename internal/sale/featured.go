package sale

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Featured reports whether the offer's sale is live, or starts within the Horizon.
func (o *Offer) Featured(at time.Time) bool {
	return !o.Closed && at.Before(o.EndsAt) && o.StartsAt.Before(at.Add(Horizon))
}

// Feature is an offer that is Featured.
type Feature struct {
	Offer id.Offer
	SKU   id.SKU
}

// Features returns up to limit Featured offers, those that end soonest.
func Features(ctx context.Context, q db.Querier, now time.Time, limit int) ([]Feature, error) {
	found, err := db.All(ctx, q, func(f *Feature) []any { return []any{&f.Offer, &f.SKU} },
		`SELECT id, sku_id FROM offers WHERE closed = 0 AND ends_at > ? AND starts_at < ? AND id < ? ORDER BY ends_at LIMIT ?`,
		now, now.Add(Horizon), int64(id.Rehearsal), limit)
	if err != nil {
		return nil, fmt.Errorf("read featured offers: %w", err)
	}
	return found, nil
}
