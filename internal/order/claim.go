package order

import (
	"context"
	"fmt"
	"slices"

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
func Records(ctx context.Context, q db.Querier, buyers []id.Buyer, first, last id.Offer, withLosses bool) ([]Record, error) {
	if len(buyers) == 0 {
		return nil, nil
	}
	shelves, err := Shelves(ctx, q)
	if err != nil {
		return nil, err
	}
	const where = `WHERE buyer_id IN (?) AND offer_id BETWEEN ? AND ?`
	var records []Record
	read := func(query string, args ...any) error {
		found, err := db.All(ctx, q, func(r *Record) []any { return []any{&r.Offer, &r.Buyer, &r.Key, &r.Order, &r.Holding, &r.Code} }, query, args...)
		records = append(records, found...)
		return err
	}
	// From 1,000 values on, MariaDB turns a list into a temporary table.
	for some := range slices.Chunk(buyers, 512) {
		err := read(`
			SELECT offer_id, buyer_id, claim_key, id, CASE WHEN status = 'cancelled' THEN 0 ELSE units END, ''
			FROM orders`+q.UseIndex("orders_by_buyer")+where+` AND shelf IN (?)`, db.In(some), first, last, shelves)
		if err == nil && withLosses {
			err = read(`SELECT offer_id, buyer_id, claim_key, 0, 0, code FROM lost_claims `+where, db.In(some), first, last)
		}
		if err != nil {
			return nil, fmt.Errorf("read earlier claims: %w", err)
		}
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

// RecordsOf passes visit, a chunk at a time, the claims on an offer whose ids
// are in (after, upTo], and the id up to which that chunk completes them.
func RecordsOf(ctx context.Context, q db.Querier, offer id.Offer, after, upTo int64, visit func([]Record, int64) error) error {
	const chunk = 2048
	const where = `WHERE offer_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?`
	query := `
		SELECT * FROM (SELECT id, buyer_id, claim_key, '' AS code FROM orders` + q.UseIndex("orders_by_offer") + where + `) won
		UNION ALL
		SELECT * FROM (SELECT id, buyer_id, claim_key, code FROM lost_claims` + q.UseIndex("lost_claims_by_offer") + where + `) lost
		ORDER BY id LIMIT ?`
	for after < upTo {
		var records []Record
		reached := upTo
		err := db.Each(ctx, q, func(row db.Row) error {
			r := Record{Identity: Identity{Offer: offer}}
			err := row.Scan(&reached, &r.Buyer, &r.Key, &r.Code)
			if r.Code == "" {
				r.Order = id.Order(reached)
			}
			records = append(records, r)
			return err
		}, query, offer, after, upTo, chunk, offer, after, upTo, chunk, chunk)
		if err != nil {
			return fmt.Errorf("read the claims on offer %s: %w", offer, err)
		}
		if err := visit(records, reached); err != nil {
			return err
		}
		after = reached
	}
	return nil
}
