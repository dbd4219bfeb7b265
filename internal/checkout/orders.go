package checkout

import (
	"context"

	"flashmall/internal/account"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/order"
	"flashmall/internal/payment"
)

// Operator stands in for a buyer where staff act on anyone's order. It is not
// the zero id, so that a caller who is nobody owns nothing.
const Operator id.Buyer = -1

// ownedBy returns the one order that was read. Another buyer's order does not exist.
func ownedBy(by id.Buyer, orders []order.Order, err error) (order.Order, error) {
	o, err := db.First(orders, err)
	if err == nil && by != Operator && by != o.Buyer {
		return order.Order{}, fault.ErrNotFound
	}
	return o, err
}

// OrderView is an order with all that belongs to it.
type OrderView struct {
	order.Order
	Picture  string           `json:"picture,omitempty" doc:"The URL of the first line's cover."`
	Address  *order.Address   `json:"address,omitempty"`
	Refunded money.Amount     `json:"refunded" doc:"The amount sent back."`
	Refunds  []payment.Refund `json:"refunds,omitempty"`
}

// Order reads one order, for its buyer or for Operator.
func (s *Service) Order(ctx context.Context, by id.Buyer, target id.Order) (OrderView, error) {
	orders, err := order.Find(ctx, s.DB, target)
	if _, err := ownedBy(by, orders, err); err != nil {
		return OrderView{}, err
	}
	return db.First(s.view(ctx, orders))
}

// Orders lists orders, newest first.
func (s *Service) Orders(ctx context.Context, filter order.Filter, page db.Page) (db.List[OrderView], error) {
	orders, err := order.List(ctx, s.DB, filter, page)
	if err != nil {
		return db.List[OrderView]{}, err
	}
	views, err := s.view(ctx, orders.Items)
	return db.List[OrderView]{Items: views, Next: orders.Next}, err
}

func (s *Service) view(ctx context.Context, orders []order.Order) ([]OrderView, error) {
	ids := db.Keys(orders, order.Key)
	addresses, err := order.Addresses(ctx, s.DB, ids...)
	if err != nil {
		return nil, err
	}
	refunds, err := payment.RefundsOf(ctx, s.DB, ids...)
	if err != nil {
		return nil, err
	}
	items, err := catalog.Items(ctx, s.DB, distinct(orders, func(o order.Order) id.SKU { return o.Lines[0].SKU })...)
	if err != nil {
		return nil, err
	}
	views := db.Keys(orders, func(o order.Order) OrderView {
		return OrderView{Order: o, Picture: items[o.Lines[0].SKU].Cover(), Address: addresses[o.ID]}
	})
	byID := db.ByKey(views, func(v OrderView) id.Order { return v.ID })
	for _, refund := range refunds {
		view := byID[refund.Order]
		view.Refunds = append(view.Refunds, refund)
		if !refund.MadeAt.IsZero() {
			view.Refunded += refund.Amount
		}
	}
	return views, nil
}

// SetAddress copies one of the buyer's addresses onto their unpaid order.
func (s *Service) SetAddress(ctx context.Context, by id.Buyer, target id.Order, address id.Address) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if _, err := lockUnpaid(ctx, tx, by, target); err != nil {
			return err
		}
		a, err := account.GetAddress(ctx, tx, by, address)
		if err != nil {
			return err
		}
		return order.SetAddress(ctx, tx, target, order.Address(a.Place))
	})
}

// lockUnpaid locks the order alone, for a change that moves no units.
func lockUnpaid(ctx context.Context, tx *db.Tx, by id.Buyer, target id.Order) (order.Order, error) {
	orders, err := order.Find(ctx, tx, target)
	if _, err := ownedBy(by, orders, err); err != nil {
		return order.Order{}, err
	}
	o, err := db.First(order.Lock(ctx, tx, orders))
	if err == nil && (o.Status != order.Unpaid || !tx.Now().Before(o.DueAt)) {
		return order.Order{}, order.ErrNotUnpaid
	}
	return o, err
}
