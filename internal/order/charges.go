package order

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// Breakdown is how a total comes about: subtotal - discount - points + shipping.
type Breakdown struct {
	Subtotal money.Amount `json:"subtotal" doc:"The goods, before any discount."`
	Discount money.Amount `json:"discount" doc:"What the coupon takes off."`
	Points   money.Points `json:"points" doc:"The points spent, each worth one fen."`
}

// Gross is the line's price before any discount.
func (l Line) Gross() money.Amount { return l.Price.Times(l.Quantity) }

// Net is the money paid for the line.
func (l Line) Net() money.Amount { return l.Gross() - l.Discount - l.Points.Worth() }

// Breakdown adds up the order's lines.
func (o *Order) Breakdown() (sum Breakdown) {
	for _, l := range o.Lines {
		sum.Subtotal += l.Gross()
		sum.Discount += l.Discount
		sum.Points += l.Points
	}
	return sum
}

// Price spreads a discount and then points over the lines, and sets the total.
// Of each it takes only as much as there is left to pay for the goods.
func (o *Order) Price(discount money.Amount, points money.Points, shipping money.Amount) {
	goods := o.Breakdown().Subtotal
	discount = min(discount, goods)
	for i, piece := range discount.Split(db.Keys(o.Lines, Line.Gross)) {
		o.Lines[i].Discount, o.Lines[i].Points = piece, 0
	}
	worth := min(points.Worth(), goods-discount)
	for i, piece := range worth.Split(db.Keys(o.Lines, Line.Net)) {
		o.Lines[i].Points = money.Points(piece)
	}
	o.Shipping, o.Total = shipping, goods-discount-worth+shipping
}

// SaveCharges stores a new order's coupon, discounts and shipping. Insert
// leaves them out, because a flash order has none and pays for every column.
func SaveCharges(ctx context.Context, tx *db.Tx, o Order) error {
	if o.Coupon != 0 || o.Shipping != 0 {
		if err := tx.Exec(ctx, `UPDATE orders SET coupon_id = ?, shipping = ? WHERE id = ?`, o.Coupon, o.Shipping, o.ID); err != nil {
			return fmt.Errorf("charge order %s: %w", o.ID, err)
		}
	}
	for _, l := range o.Lines {
		if l.Net() == l.Gross() {
			continue
		}
		err := tx.Exec(ctx, `UPDATE order_lines SET discount = ?, points = ? WHERE order_id = ? AND sku_id = ?`, l.Discount, l.Points, o.ID, l.SKU)
		if err != nil {
			return fmt.Errorf("discount order %s: %w", o.ID, err)
		}
	}
	return nil
}

// SetPointsEarned notes what paying each of the locked orders earned.
func SetPointsEarned(ctx context.Context, tx *db.Tx, orders []id.Order, points money.Points) error {
	if err := tx.Exec(ctx, `UPDATE orders SET points_earned = ? WHERE id IN (?)`, points, db.In(orders)); err != nil {
		return fmt.Errorf("note the points of orders: %w", err)
	}
	return nil
}
