package order

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Latest returns a buyer's newest ordinary order, or 0.
func Latest(ctx context.Context, q db.Querier, who id.Buyer) (id.Order, error) {
	return newestOrdinary(ctx, q, "", who)
}

// PlacedWith returns the ordinary order that a buyer placed with a checkout's
// key, or 0. It looks only above the id after, so a long history costs nothing.
func PlacedWith(ctx context.Context, q db.Querier, who id.Buyer, key int64, after id.Order) (id.Order, error) {
	return newestOrdinary(ctx, q, `AND id > ? AND claim_key = ?`, who, after, key)
}

// newestOrdinary needs only the main shelf, because a checkout places one order at a time.
func newestOrdinary(ctx context.Context, q db.Querier, where string, args ...any) (id.Order, error) {
	found, err := db.Values[id.Order](ctx, q,
		`SELECT id FROM orders`+q.UseIndex("orders_by_buyer")+`WHERE shelf = 0 AND buyer_id = ? AND offer_id = 0 `+where+` ORDER BY id DESC LIMIT 1`, args...)
	if err != nil {
		return 0, fmt.Errorf("read earlier checkouts: %w", err)
	}
	if len(found) == 0 {
		return 0, nil
	}
	return found[0], nil
}
