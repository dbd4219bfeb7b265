package order

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// The refusals of shipping and receiving.
var (
	ErrNotShippable = fault.Conflict("not_shippable", "the order is not paid, or has nothing left to ship")
	ErrNotShipped   = fault.Conflict("not_shipped", "the order is not on its way")
)

// Tracking is how to follow a parcel.
type Tracking struct {
	Carrier string `json:"carrier" example:"顺丰速运"`
	Number  string `json:"tracking_number"`
}

// Check refuses a carrier or a number that is empty or too long.
func (t Tracking) Check() error {
	return cmp.Or(fault.Text("carrier", t.Carrier, 64), fault.Text("tracking_number", t.Number, 64))
}

// Shipment is one merchant's lines of an order, on their way.
type Shipment struct {
	Merchant id.Merchant `json:"merchant_id"`
	Tracking
	CreatedAt time.Time `json:"created_at"`
	order     id.Order
}

// Dispatched is the outbox topic of each shipment, and of each correction of its tracking.
const Dispatched outbox.Topic[Dispatch] = "order.dispatched"

// Dispatch is a shipment as it was announced.
type Dispatch struct {
	ID    int64    `json:"id,string"`
	Order id.Order `json:"order_id"`
	Shipment
	Lines     []Units `json:"lines"`
	Corrected bool    `json:"corrected"`
}

// Progress is what has happened to an order's lines since it was paid. It
// changes only under the order's lock.
type Progress struct {
	Shipments []Shipment      `json:"shipments,omitempty"`
	Requests  []RefundRequest `json:"refund_requests,omitempty"`
}

// ProgressOf reads the progress of orders.
func ProgressOf(ctx context.Context, q db.Querier, orders ...Order) (map[id.Order]Progress, error) {
	progress := map[id.Order]Progress{}
	paid := db.Keys(slices.DeleteFunc(slices.Clone(orders), func(o Order) bool { return o.PaidAt.IsZero() }), Key)
	if len(paid) == 0 {
		return progress, nil
	}
	shipments, err := db.All(ctx, q, func(s *Shipment) []any { return []any{&s.order, &s.Merchant, &s.Carrier, &s.Number, &s.CreatedAt} },
		`SELECT order_id, merchant_id, carrier, tracking_number, created_at FROM shipments WHERE order_id IN (?) ORDER BY order_id, merchant_id`,
		db.In(paid))
	if err != nil {
		return nil, fmt.Errorf("read shipments: %w", err)
	}
	for _, s := range shipments {
		progress[s.order] = Progress{Shipments: append(progress[s.order].Shipments, s)}
	}
	requests, err := readRequests(ctx, q, `WHERE order_id IN (?) ORDER BY id`, db.In(paid))
	for _, r := range requests {
		p := progress[r.Order]
		p.Requests = append(p.Requests, r)
		progress[r.Order] = p
	}
	return progress, err
}

// HasShipped reports whether a merchant's lines are on their way.
func (p Progress) HasShipped(merchant id.Merchant) bool {
	return slices.ContainsFunc(p.Shipments, func(s Shipment) bool { return s.Merchant == merchant })
}

// Unshipped returns the merchants who still have units of the order to send.
func (p Progress) Unshipped(o Order) []id.Merchant {
	var merchants []id.Merchant
	refunded := p.RefundedUnits()
	for _, l := range o.Lines {
		if refunded[l.SKU] < l.Quantity && !p.HasShipped(l.Merchant) && !slices.Contains(merchants, l.Merchant) {
			merchants = append(merchants, l.Merchant)
		}
	}
	return merchants
}

// MayShip reports whether a merchant has lines of the order to send, or tracking that can still be corrected.
func (p Progress) MayShip(o Order, merchant id.Merchant) bool {
	return (o.Status == Paid || o.Status == Shipped) && (p.HasShipped(merchant) || slices.Contains(p.Unshipped(o), merchant))
}

// Ship records that a merchant has sent their lines of a locked order, or corrects its tracking.
func (p *Progress) Ship(ctx context.Context, tx *db.Tx, o Order, merchant id.Merchant, t Tracking) error {
	if err := t.Check(); err != nil {
		return err
	}
	if !p.MayShip(o, merchant) {
		return ErrNotShippable
	}
	if slices.ContainsFunc(p.Shipments, func(s Shipment) bool { return s.Merchant == merchant && s.Tracking == t }) {
		return nil
	}
	err := tx.Upsert(ctx, "shipments (order_id, merchant_id, carrier, tracking_number, created_at)",
		"carrier = excluded.carrier, tracking_number = excluded.tracking_number", o.ID, merchant, t.Carrier, t.Number, tx.Now())
	if err != nil {
		return fmt.Errorf("ship order %s: %w", o.ID, err)
	}
	d := Dispatch{
		ID: tx.NewID(), Order: o.ID, Shipment: Shipment{Merchant: merchant, Tracking: t, CreatedAt: tx.Now()},
		Lines: []Units{}, Corrected: p.HasShipped(merchant),
	}
	refunded := p.RefundedUnits()
	for _, l := range o.Lines {
		if left := l.Quantity - refunded[l.SKU]; l.Merchant == merchant && left > 0 {
			d.Lines = append(d.Lines, Units{SKU: l.SKU, Quantity: left})
		}
	}
	p.Shipments = append(p.Shipments, d.Shipment)
	return Dispatched.Add(ctx, tx, d)
}

// AdvanceIfSent marks a locked, paid order shipped once nothing is left to
// send. It then counts as received after a wait.
func (p Progress) AdvanceIfSent(ctx context.Context, tx *db.Tx, o Order, wait time.Duration) error {
	if o.Status != Paid || len(p.Unshipped(o)) > 0 {
		return nil
	}
	if _, err := Advance(ctx, tx, []Order{o}, Shipped, ""); err != nil {
		return err
	}
	return tx.Exec(ctx, `UPDATE orders SET due_at = ? WHERE id = ?`, tx.Now().Add(wait), o.ID)
}
