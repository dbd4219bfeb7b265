package sale

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Ahead returns the offers of some SKUs that are live or still to come, by start.
func Ahead(ctx context.Context, q db.Querier, skus []id.SKU, now time.Time) ([]Offer, error) {
	return db.All(ctx, q, (*Offer).fields, selectOffers+q.UseIndex("offers_by_sku")+`
		WHERE sku_id IN (?) AND closed = 0 AND ends_at > ? ORDER BY starts_at, id`,
		db.In(skus), now)
}
