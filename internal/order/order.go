// Package order keeps orders with their lines, shipments and refund requests,
// and the claims that did not become one.
//
// An order's status changes only through Advance, along the arrows of one state
// machine. Cancelled and refunded are final.
package order

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// Order is a buyer's purchase. A flash order is also the claim that won it.
type Order struct {
	ID        id.Order     `json:"id"`
	Buyer     id.Buyer     `json:"buyer_id"`
	Offer     id.Offer     `json:"offer_id,omitzero"`
	ClaimKey  int64        `json:"-"`
	Status    Status       `json:"status" enum:"unpaid,paid,shipped,completed,cancelled,refunded"`
	Reason    Reason       `json:"reason,omitempty" enum:"buyer,operator,deadline" doc:"Who or what cancelled it."`
	Total     money.Amount `json:"total"`
	Lines     []Line       `json:"lines"`
	CreatedAt time.Time    `json:"created_at"`
	DueAt     time.Time    `json:"due_at,omitzero" doc:"When an unpaid order lapses, or a shipped one counts as received."`
	PaidAt    time.Time    `json:"paid_at,omitzero"`
	ClosedAt  time.Time    `json:"closed_at,omitzero"`

	Shipping     money.Amount  `json:"shipping"`
	Coupon       id.HeldCoupon `json:"coupon_id,omitzero"`
	PointsEarned money.Points  `json:"points_earned"`
}

// Line is some units of one SKU, as they were named and priced when ordered.
type Line struct {
	SKU      id.SKU       `json:"sku_id"`
	Merchant id.Merchant  `json:"merchant_id"`
	Title    string       `json:"title"`
	Quantity int          `json:"quantity"`
	Price    money.Amount `json:"price"`
	Discount money.Amount `json:"discount" doc:"The line's share of the coupon."`
	Points   money.Points `json:"points" doc:"The line's share of the points spent."`
}

// Key is the order's id, for db.Keys and its like.
func Key(o Order) id.Order { return o.ID }

// Insert stores new unpaid orders, and announces them in one message.
func Insert(ctx context.Context, tx *db.Tx, orders []Order) error {
	if len(orders) == 0 {
		return nil
	}
	rows := make([]any, 0, 10*len(orders))
	lines := make([]any, 0, 6*len(orders))
	// The values that repeat are boxed once: this loop runs for every order of a rush.
	status, now, shelf := any(string(Unpaid)), any(tx.Now().UnixMilli()), any(shelfFor(len(orders), tx.Now()))
	for i := range orders {
		o := &orders[i]
		self, units := any(int64(o.ID)), 0
		for _, l := range o.Lines {
			units += l.Quantity
			lines = append(lines, self, int64(l.SKU), int64(l.Merchant), l.Title, int64(l.Quantity), int64(l.Price))
		}
		rows = append(rows, self, int64(o.Buyer), int64(o.Offer), o.ClaimKey, int64(units), status, int64(o.Total), now, o.DueAt.UnixMilli(), shelf)
	}
	if err := tx.Insert(ctx, "orders (id, buyer_id, offer_id, claim_key, units, status, total, created_at, due_at, shelf)", rows...); err != nil {
		return fmt.Errorf("add orders: %w", err)
	}
	if err := tx.Insert(ctx, "order_lines (order_id, sku_id, merchant_id, title, quantity, price)", lines...); err != nil {
		return fmt.Errorf("add order lines: %w", err)
	}
	return announce(ctx, tx, Unpaid, db.Keys(orders, Key))
}
