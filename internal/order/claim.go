package order

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Identity is what makes two requests the same claim.
type Identity struct {
	Offer id.Offer
	Buyer id.Buyer
	Key   int64
}

// Record is a claim's row: the order that it won, or the code that it lost with.
type Record struct {
	Identity
	Order id.Order
	// Holding is the order's units, or 0 once it is cancelled.
	Holding int
	Code    string
}

// Records reads the buyers' claims on the offers from first to last by id.
// withLosses may be false when those offers have none.
func Records(ctx context.Context, q db.Querier, buyers []int64, first, last id.Offer, withLosses bool) ([]Record, error) {
	const where = `WHERE buyer_id IN (?) AND offer_id BETWEEN ? AND ?`
	fields := func(r *Record) []any { return []any{&r.Offer, &r.Buyer, &r.Key, &r.Order, &r.Holding, &r.Code} }
	among := db.In(buyers)
	records, err := db.All(ctx, q, fields, `
		SELECT offer_id, buyer_id, claim_key, id, CASE WHEN status = 'cancelled' THEN 0 ELSE units END, ''
		FROM orders`+q.UseIndex("orders_by_buyer")+where, among, first, last)
	if err == nil && withLosses {
		var losses []Record
		losses, err = db.All(ctx, q, fields, `SELECT offer_id, buyer_id, claim_key, 0, 0, code FROM lost_claims `+where, among, first, last)
		records = append(records, losses...)
	}
	if err != nil {
		return nil, fmt.Errorf("read earlier claims: %w", err)
	}
	return records, nil
}

// Loss is a claim that must stay lost, because its buyer may ask after it.
type Loss struct {
	Identity
	ID   int64
	Code string
}

// InsertLosses records lost claims.
func InsertLosses(ctx context.Context, tx *db.Tx, losses []Loss) error {
	var rows []any
	for _, l := range losses {
		rows = append(rows, l.Offer, l.Buyer, l.Key, l.ID, l.Code, tx.Now())
	}
	if err := tx.Insert(ctx, "lost_claims (offer_id, buyer_id, claim_key, id, code, created_at)", rows...); err != nil {
		return fmt.Errorf("record lost claims: %w", err)
	}
	return nil
}

// Claimants passes visit, a chunk at a time, the buyers whose claims on an offer have ids in (after, upTo].
func Claimants(ctx context.Context, q db.Querier, offer id.Offer, after, upTo int64, visit func([]id.Buyer) error) error {
	const chunk = 4096
	type claim struct {
		id    int64
		buyer id.Buyer
	}
	for _, table := range []string{"orders", "lost_claims"} {
		for from := after; from < upTo; {
			claims, err := db.All(ctx, q, func(c *claim) []any { return []any{&c.id, &c.buyer} },
				`SELECT id, buyer_id FROM `+table+q.UseIndex(table+"_by_offer")+`WHERE offer_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?`,
				offer, from, upTo, chunk)
			if err != nil {
				return fmt.Errorf("read the claimants of offer %s: %w", offer, err)
			}
			if len(claims) == 0 {
				break
			}
			if err := visit(db.Keys(claims, func(c claim) id.Buyer { return c.buyer })); err != nil {
				return err
			}
			from = claims[len(claims)-1].id
		}
	}
	return nil
}
