package event

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/order"
)

// Type is what happened.
type Type string

// The types of event.
const (
	Placed    Type = "order.placed"
	Paid      Type = "order.paid"
	Cancelled Type = "order.cancelled"
	Shipped   Type = "order.shipped"
	Refunded  Type = "order.refunded"
)

// Event is the body that receivers get. It has types of its own, so that it changes only on purpose.
type Event struct {
	ID        string    `json:"id"`
	Type      Type      `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Data is what an event is about. The order is as it stands when the event is sent.
type Data struct {
	Order    Order     `json:"order"`
	Buyer    Buyer     `json:"buyer"`
	Shipment *Shipment `json:"shipment,omitempty"`
	Refund   *Refund   `json:"refund,omitempty"`
}

// Order is an order with its lines, amounts and address.
type Order struct {
	ID     id.Order     `json:"id"`
	Offer  id.Offer     `json:"offer_id,omitzero"`
	Status order.Status `json:"status"`
	Reason order.Reason `json:"reason,omitempty"`
	order.Breakdown
	Shipping  money.Amount   `json:"shipping"`
	Total     money.Amount   `json:"total"`
	Lines     []Line         `json:"lines"`
	Address   *order.Address `json:"address,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
	PayBy     time.Time      `json:"pay_by,omitzero"`
	PaidAt    time.Time      `json:"paid_at,omitzero"`
}

// Line is a line with the code that a warehouse knows it by.
type Line struct {
	order.Line
	Code  string       `json:"sku_code"`
	Total money.Amount `json:"total"`
}

// Buyer is who placed the order.
type Buyer struct {
	ID         id.Buyer `json:"id"`
	ExternalID string   `json:"external_id,omitempty"`
	Email      string   `json:"-"`
}

// Shipment is one merchant's parcel.
type Shipment struct {
	Merchant id.Merchant `json:"merchant_id"`
	order.Tracking
	Lines     []order.Units `json:"lines"`
	Corrected bool          `json:"corrected"`
}

// Refund is one approved refund.
type Refund struct {
	ID       id.RefundRequest   `json:"id"`
	Lines    []order.RefundLine `json:"lines"`
	Amount   money.Amount       `json:"amount"`
	Shipping money.Amount       `json:"shipping"`
	Points   money.Points       `json:"points"`
	Restock  bool               `json:"restock"`
	Reason   string             `json:"reason,omitempty"`
}

// subject is what a delivery keeps of an event. The rest is read when it is sent.
type subject struct {
	Order int64 `json:"o"`
	// Key and At are the id and the time of a shipment or a refund, of which an order may have several.
	Key      int64     `json:"key,omitempty"`
	At       time.Time `json:"at,omitzero"`
	Shipment *Shipment `json:"shipment,omitempty"`
	Refund   *Refund   `json:"refund,omitempty"`
}

func (s subject) order() id.Order { return id.Order(s.Order) }

// eventID has no dot, which Standard Webhooks keeps for joining what it signs.
func (s subject) eventID(t Type) string {
	name := strings.TrimPrefix(string(t), "order.") + "_" + strconv.FormatInt(s.Order, 10)
	if s.Key != 0 {
		name += "_" + strconv.FormatInt(s.Key, 10)
	}
	return name
}

// render returns the event of each subject, or nil for one whose order is gone.
func render(ctx context.Context, q db.Querier, t Type, subjects []subject) ([]*Event, error) {
	ids := db.Keys(subjects, subject.order)
	orders, err := order.Find(ctx, q, ids...)
	if err != nil {
		return nil, err
	}
	addresses, err := order.Addresses(ctx, q, ids...)
	if err != nil {
		return nil, fmt.Errorf("read addresses: %w", err)
	}
	contacts, err := account.Contacts(ctx, q, db.Keys(orders, func(o order.Order) id.Buyer { return o.Buyer })...)
	if err != nil {
		return nil, err
	}
	codes, err := skuCodes(ctx, q, orders)
	if err != nil {
		return nil, err
	}
	byID := db.ByKey(orders, order.Key)
	return db.Keys(subjects, func(s subject) *Event {
		o := byID[s.order()]
		if o == nil {
			return nil
		}
		contact := contacts[o.Buyer]
		return &Event{ID: s.eventID(t), Type: t, Timestamp: s.happenedAt(t, o), Data: Data{
			Order: describe(o, addresses[o.ID], codes), Buyer: Buyer{ID: o.Buyer, ExternalID: contact.ExternalID, Email: contact.Email},
			Shipment: s.Shipment, Refund: s.Refund,
		}}
	}), nil
}

func (s subject) happenedAt(t Type, o *order.Order) time.Time {
	switch t {
	case Placed:
		return o.CreatedAt
	case Paid:
		return o.PaidAt
	case Cancelled:
		return o.ClosedAt
	default:
		return s.At
	}
}

func describe(o *order.Order, address *order.Address, codes map[id.SKU]string) Order {
	described := Order{
		ID: o.ID, Offer: o.Offer, Status: o.Status, Reason: o.Reason, Breakdown: o.Breakdown(), Shipping: o.Shipping, Total: o.Total,
		Lines:   db.Keys(o.Lines, func(l order.Line) Line { return Line{Line: l, Code: codes[l.SKU], Total: l.Net()} }),
		Address: address, CreatedAt: o.CreatedAt, PaidAt: o.PaidAt,
	}
	switch {
	case o.Overdue():
		// It only waits for a gateway's answer: it is not cancelled, and can no longer be paid.
		described.Reason = ""
	case o.Status == order.Unpaid:
		described.PayBy = o.DueAt
	}
	return described
}

func skuCodes(ctx context.Context, q db.Querier, orders []order.Order) (map[id.SKU]string, error) {
	var ids []id.SKU
	for _, o := range orders {
		for _, l := range o.Lines {
			ids = append(ids, l.SKU)
		}
	}
	slices.Sort(ids)
	codes := map[id.SKU]string{}
	for chunk := range slices.Chunk(slices.Compact(ids), batchSize) {
		skus, err := catalog.SKUs(ctx, q, chunk...)
		if err != nil {
			return nil, fmt.Errorf("read SKUs: %w", err)
		}
		for _, sku := range skus {
			codes[sku.ID] = sku.Code
		}
	}
	return codes, nil
}
