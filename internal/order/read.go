package order

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

const selectOrders = `
	SELECT id, buyer_id, offer_id, status, reason, total, created_at, due_at, paid_at, closed_at, shipping, coupon_id, points_earned
	FROM orders `

func (o *Order) fields() []any {
	return []any{
		&o.ID, &o.Buyer, &o.Offer, &o.Status, &o.Reason, &o.Total, &o.CreatedAt, &o.DueAt, &o.PaidAt, &o.ClosedAt,
		&o.Shipping, &o.Coupon, &o.PointsEarned,
	}
}

// Find reads those of the orders that exist.
func Find(ctx context.Context, q db.Querier, ids ...id.Order) ([]Order, error) {
	return read(ctx, q, `WHERE id IN (?) ORDER BY id`, db.In(ids))
}

// Lock reads the orders' rows again and keeps them unchanged until the commit.
// Lines never change, so it keeps the ones given.
func Lock(ctx context.Context, tx *db.Tx, orders []Order) ([]Order, error) {
	locked, err := db.All(ctx, tx, (*Order).fields, selectOrders+`WHERE id IN (?) ORDER BY id`+tx.ForUpdate(), db.In(db.Keys(orders, Key)))
	if err != nil {
		return nil, fmt.Errorf("lock orders: %w", err)
	}
	earlier := db.ByKey(orders, Key)
	for i := range locked {
		locked[i].Lines = earlier[locked[i].ID].Lines
	}
	return locked, nil
}

// ofBuyer reads up to limit of a buyer's orders below an id, newest first.
func ofBuyer(ctx context.Context, q db.Querier, buyer id.Buyer, before int64, limit int) ([]Order, error) {
	shelves, err := Shelves(ctx, q)
	if err != nil {
		return nil, err
	}
	return read(ctx, q, q.UseIndex("orders_by_buyer")+`WHERE shelf IN (?) AND buyer_id = ? AND id < ? ORDER BY id DESC LIMIT ?`,
		shelves, buyer, before, limit)
}

// Due returns up to limit orders whose time in a status has run out, the longest overdue first.
func Due(ctx context.Context, q db.Querier, status Status, now time.Time, limit int) ([]id.Order, error) {
	return db.Values[id.Order](ctx, q,
		`SELECT id FROM orders`+q.UseIndex("orders_by_due")+`WHERE due_at <= ? AND status = ? ORDER BY due_at LIMIT ?`, now, status, limit)
}

func read(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Order, error) {
	orders, err := db.All(ctx, q, (*Order).fields, selectOrders+clauses, args...)
	if err != nil {
		return nil, fmt.Errorf("read orders: %w", err)
	}
	if len(orders) == 0 {
		return orders, nil
	}
	byID := db.ByKey(orders, Key)
	err = db.Each(ctx, q, func(row db.Row) error {
		var order id.Order
		var l Line
		if err := row.Scan(&order, &l.SKU, &l.Merchant, &l.Title, &l.Quantity, &l.Price, &l.Discount, &l.Points); err != nil {
			return err
		}
		byID[order].Lines = append(byID[order].Lines, l)
		return nil
	}, `SELECT order_id, sku_id, merchant_id, title, quantity, price, discount, points FROM order_lines WHERE order_id IN (?) ORDER BY order_id, sku_id`,
		db.In(db.Keys(orders, Key)))
	if err != nil {
		return nil, fmt.Errorf("read order lines: %w", err)
	}
	return orders, nil
}
