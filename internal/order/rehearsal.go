package order

import (
	"context"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// announce tells the outbox of orders that have reached a status, but never of a rehearsal's.
func announce(ctx context.Context, tx *db.Tx, status Status, orders []id.Order) error {
	if orders = slices.DeleteFunc(orders, id.Order.Rehearsed); len(orders) == 0 {
		return nil
	}
	return Became(status).Add(ctx, tx, orders)
}

// Brief is an order without its lines and amounts.
type Brief struct {
	ID     id.Order `json:"id"`
	Buyer  id.Buyer `json:"buyer_id"`
	Status Status   `json:"status"`
}

// Briefs lists an offer's orders, oldest first.
func Briefs(ctx context.Context, q db.Querier, offer id.Offer, page db.Page) (db.List[Brief], error) {
	found, err := db.All(ctx, q, func(b *Brief) []any { return []any{&b.ID, &b.Buyer, &b.Status} },
		`SELECT id, buyer_id, status FROM orders`+q.UseIndex("orders_by_offer")+`WHERE offer_id = ? AND id > ? ORDER BY id LIMIT ?`,
		offer, page.Cursor, page.Fetch())
	return db.Cut(page, found, func(b Brief) id.Order { return b.ID }), err
}

// Erase deletes some of a rehearsal's locked orders.
func Erase(ctx context.Context, tx *db.Tx, orders []id.Order) error {
	if err := tx.Exec(ctx, `DELETE FROM order_lines WHERE order_id IN (?)`, db.In(orders)); err != nil {
		return err
	}
	return tx.Exec(ctx, `DELETE FROM orders WHERE id IN (?)`, db.In(orders))
}

// EraseLosses deletes up to limit of a rehearsal's lost claims, and reports whether that was all.
func EraseLosses(ctx context.Context, tx *db.Tx, offer id.Offer, limit int) (bool, error) {
	some, err := db.Values[int64](ctx, tx, `SELECT id FROM lost_claims WHERE offer_id = ? ORDER BY id LIMIT ?`, offer, limit)
	if err != nil || len(some) == 0 {
		return true, err
	}
	return len(some) < limit, tx.Exec(ctx, `DELETE FROM lost_claims WHERE offer_id = ? AND id <= ?`, offer, some[len(some)-1])
}
