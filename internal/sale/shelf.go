package sale

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// CountOffers counts a sale's offers.
func CountOffers(ctx context.Context, q db.Querier, sale id.Sale) (int64, error) {
	return db.Value[int64](ctx, q, `SELECT COUNT(*) FROM offers WHERE sale_id = ?`, sale)
}

// OffersFrom reads a numbered page of a sale's offers, in the order they were
// added. Those that it skips are passed in the index alone.
func OffersFrom(ctx context.Context, q db.Querier, sale id.Sale, skip, limit int64) ([]Offer, error) {
	ids, err := db.Values[id.Offer](ctx, q, `SELECT id FROM offers WHERE sale_id = ? ORDER BY id LIMIT ? OFFSET ?`, sale, limit, skip)
	if err != nil {
		return nil, err
	}
	return Offers(ctx, q, ids...)
}

// Placement says which SKU an offer sells.
type Placement struct {
	Offer id.Offer
	SKU   id.SKU
}

// Placements lists all the offers of some sales.
func Placements(ctx context.Context, q db.Querier, sales []id.Sale) ([]Placement, error) {
	return db.All(ctx, q, func(p *Placement) []any { return []any{&p.Offer, &p.SKU} },
		`SELECT id, sku_id FROM offers WHERE sale_id IN (?)`, db.In(sales))
}
