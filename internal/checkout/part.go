package checkout

import (
	"context"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
)

// ErrSharedOrder refuses one merchant what would touch another's lines.
var ErrSharedOrder = fault.Forbidden("shared_order", "this involves other merchants' lines, so the shop's staff must do it")

// orderOf reads an order that has a line of a merchant's. Merchant 0 stands for any. Lines never change, so neither does the answer.
func (s *Service) orderOf(ctx context.Context, merchant id.Merchant, target id.Order) (order.Order, error) {
	o, err := db.First(order.Find(ctx, s.DB, target))
	if err == nil && merchant != 0 && !o.Involves(merchant) {
		return order.Order{}, fault.ErrNotFound
	}
	return o, err
}

// OrderFor reads an order for staff: whole for merchant 0, or else that merchant's part.
func (s *Service) OrderFor(ctx context.Context, merchant id.Merchant, target id.Order) (OrderView, error) {
	if target == 0 {
		return OrderView{}, fault.ErrNotFound
	}
	found, err := s.Orders(ctx, order.Filter{Number: target, Merchant: merchant}, db.Page{Limit: 1})
	return db.First(found.Items, err)
}

// CancelFor is staff cancelling an order. A merchant can cancel only one that is all theirs.
func (s *Service) CancelFor(ctx context.Context, merchant id.Merchant, target id.Order) error {
	o, err := s.orderOf(ctx, merchant, target)
	if err != nil {
		return err
	}
	if merchant != 0 && !o.IsAll(merchant) {
		return ErrSharedOrder
	}
	return s.Cancel(ctx, Operator, target)
}

// RefundFor is Refund within the lines of ask.Merchant.
func (s *Service) RefundFor(ctx context.Context, target id.Order, ask RefundAsk, restock bool) (order.RefundRequest, error) {
	o, err := s.orderOf(ctx, ask.Merchant, target)
	if err != nil {
		return order.RefundRequest{}, err
	}
	request, err := s.Refund(ctx, target, ask, restock)
	return o.RequestPartOf(ask.Merchant, request), err
}

// units is what an ask comes to: its lines or all that remains, within its merchant's lines.
func (ask RefundAsk) units(o order.Order, progress order.Progress) ([]order.Units, error) {
	foreign := func(u order.Units) bool { return ask.Merchant != 0 && !o.Sells(ask.Merchant, u.SKU) }
	if ask.Lines != nil {
		if slices.ContainsFunc(ask.Lines, foreign) {
			return nil, order.ErrNoSuchLine
		}
		return ask.Lines, nil
	}
	left := slices.DeleteFunc(progress.Remaining(o), foreign)
	if len(left) == 0 {
		return nil, order.ErrNotRefundable
	}
	return left, nil
}

// DecideRefundFor is staff ending a request. A merchant can end only one whose lines are all theirs.
func (s *Service) DecideRefundFor(ctx context.Context, merchant id.Merchant, target id.RefundRequest, d order.Decision) (order.RefundRequest, error) {
	request, err := order.GetRequest(ctx, s.DB, target)
	if err != nil {
		return order.RefundRequest{}, err
	}
	o, err := s.orderOf(ctx, merchant, request.Order)
	if err != nil {
		return order.RefundRequest{}, err
	}
	switch part := o.RequestPartOf(merchant, request); {
	case len(part.Lines) == 0:
		return order.RefundRequest{}, fault.ErrNotFound
	case part.Partial:
		return order.RefundRequest{}, ErrSharedOrder
	}
	request, err = s.DecideRefund(ctx, Operator, target, d)
	return o.RequestPartOf(merchant, request), err
}

// RequestView is a refund request as staff's list shows it.
type RequestView struct {
	order.RefundRequest
	Lines []RequestLineView `json:"lines"`
}

// RequestLineView is a request's line with the title that it was ordered under.
type RequestLineView struct {
	order.RefundLine
	Title string `json:"title"`
}

// RefundRequests lists refund requests, newest first: all for merchant 0, or else that merchant's parts.
func (s *Service) RefundRequests(ctx context.Context, merchant id.Merchant, status order.RequestStatus, page db.Page) (db.List[RequestView], error) {
	requests, err := order.ListRequests(ctx, s.DB, merchant, status, page)
	if err != nil {
		return db.List[RequestView]{}, err
	}
	orders, err := order.Find(ctx, s.DB, distinct(requests.Items, func(r order.RefundRequest) id.Order { return r.Order })...)
	if err != nil {
		return db.List[RequestView]{}, err
	}
	byID := db.ByKey(orders, order.Key)
	views := db.Keys(requests.Items, func(r order.RefundRequest) RequestView {
		o := byID[r.Order]
		lines, part := db.ByKey(o.Lines, func(l order.Line) id.SKU { return l.SKU }), o.RequestPartOf(merchant, r)
		return RequestView{part, db.Keys(part.Lines, func(l order.RefundLine) RequestLineView { return RequestLineView{l, lines[l.SKU].Title} })}
	})
	return db.List[RequestView]{Items: views, Next: requests.Next}, nil
}

// narrow leaves of a view what concerns one merchant, who has a line in it. Merchant 0 leaves it whole.
func (v *OrderView) narrow(merchant id.Merchant) {
	whole := v.Order
	if merchant == 0 || whole.IsAll(merchant) {
		return
	}
	part := OrderView{Order: whole.PartOf(merchant), Address: v.Address, Partial: true}
	part.Breakdown = part.Order.Breakdown()
	part.Lines = slices.DeleteFunc(v.Lines, func(l LineView) bool { return l.Merchant != merchant })
	part.Picture = part.Lines[0].Picture
	part.Shipments = slices.DeleteFunc(v.Shipments, func(s order.Shipment) bool { return s.Merchant != merchant })
	for _, r := range v.Requests {
		if r = whole.RequestPartOf(merchant, r); len(r.Lines) == 0 {
			continue
		}
		part.Requests = append(part.Requests, r)
		if r.Status == order.Approved {
			part.Refunded += r.Amount
		}
	}
	*v = part
}
