package checkout

import (
	"context"
	"maps"
	"slices"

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
	order.Breakdown
	order.Progress
	Lines      []LineView       `json:"lines"`
	Picture    string           `json:"picture,omitempty" doc:"The URL of the first line's cover."`
	Address    *order.Address   `json:"address,omitempty"`
	Refunded   money.Amount     `json:"refunded" doc:"The amount sent back."`
	Refunds    []payment.Refund `json:"refunds,omitempty"`
	Refundable bool             `json:"refundable" doc:"The buyer may ask for a refund now."`
	Partial    bool             `json:"partial,omitempty" doc:"Only one merchant's lines and amounts are shown; the order has others."`
}

// LineView is a line with all that a page shows of it.
type LineView struct {
	order.Line
	Product       id.Product   `json:"product_id"`
	Picture       string       `json:"picture,omitempty"`
	Paid          money.Amount `json:"total" doc:"What the line costs after its discount and points."`
	Shipped       bool         `json:"shipped"`
	RefundedUnits int          `json:"refunded_quantity"`
}

// Order reads one order, for its buyer or for Operator.
func (s *Service) Order(ctx context.Context, by id.Buyer, target id.Order) (OrderView, error) {
	orders, err := order.Find(ctx, s.DB, target)
	if _, err := ownedBy(by, orders, err); err != nil {
		return OrderView{}, err
	}
	return db.First(s.view(ctx, orders))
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
	progress, err := order.ProgressOf(ctx, s.DB, orders...)
	if err != nil {
		return nil, err
	}
	items, err := s.itemsOf(ctx, orders)
	if err != nil {
		return nil, err
	}
	views := db.Keys(orders, func(o order.Order) OrderView {
		p, refunded := progress[o.ID], progress[o.ID].RefundedUnits()
		lines := db.Keys(o.Lines, func(l order.Line) LineView {
			item := items[l.SKU]
			return LineView{Line: l, Product: item.Product.ID, Picture: item.Cover(), Paid: l.Net(), Shipped: p.HasShipped(l.Merchant), RefundedUnits: refunded[l.SKU]}
		})
		return OrderView{
			Order: o, Breakdown: o.Breakdown(), Progress: p, Lines: lines, Picture: lines[0].Picture, Address: addresses[o.ID],
			Refundable: s.Terms.buyerRefusal(o, p, s.DB.Now()) == nil,
		}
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

// itemsOf reads what orders are for. A page of them may name more SKUs than one query takes.
func (s *Service) itemsOf(ctx context.Context, orders []order.Order) (map[id.SKU]catalog.Item, error) {
	lines := slices.Concat(db.Keys(orders, func(o order.Order) []order.Line { return o.Lines })...)
	items := map[id.SKU]catalog.Item{}
	for chunk := range slices.Chunk(distinct(lines, func(l order.Line) id.SKU { return l.SKU }), 1024) {
		some, err := s.Catalog.Items(ctx, chunk...)
		if err != nil {
			return nil, err
		}
		maps.Copy(items, some)
	}
	return items, nil
}

// SetAddress copies one of the buyer's addresses onto their unpaid order.
func (s *Service) SetAddress(ctx context.Context, by id.Buyer, target id.Order, address id.Address) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if _, err := lockUnpaid(ctx, tx, by, target); err != nil {
			return err
		}
		return copyAddress(ctx, tx, by, target, address)
	})
}

func copyAddress(ctx context.Context, tx *db.Tx, by id.Buyer, target id.Order, address id.Address) error {
	a, err := account.GetAddress(ctx, tx, by, address)
	if err != nil {
		return err
	}
	return order.SetAddress(ctx, tx, target, order.Address(a.Place))
}

// lockOwned locks the order alone, for a change that moves no units.
func lockOwned(ctx context.Context, tx *db.Tx, by id.Buyer, target id.Order) (order.Order, error) {
	orders, err := order.Find(ctx, tx, target)
	if _, err := ownedBy(by, orders, err); err != nil {
		return order.Order{}, err
	}
	return db.First(order.Lock(ctx, tx, orders))
}

func lockUnpaid(ctx context.Context, tx *db.Tx, by id.Buyer, target id.Order) (order.Order, error) {
	o, err := lockOwned(ctx, tx, by, target)
	if err == nil && (o.Status != order.Unpaid || o.Overdue() || !tx.Now().Before(o.DueAt)) {
		return order.Order{}, order.ErrNotUnpaid
	}
	return o, err
}
