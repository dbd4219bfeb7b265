package checkout

import (
	"cmp"
	"context"
	"slices"
	"time"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/payment"
	"flashmall/internal/reward"
	"flashmall/internal/stock"
)

// The most refund requests on one order that a buyer, and that staff, can add to.
const (
	maxBuyerRequests = 50
	maxRequests      = 200
)

// The refusals of one more refund request.
var (
	ErrRefundTooLate  = fault.Conflict("refund_too_late", "the time to ask for a refund is over")
	ErrTooManyRefunds = fault.Conflict("too_many_refunds", "this order has too many refund requests")
)

// RefundAsk is what to refund, and why.
type RefundAsk struct {
	Lines  []order.Units `json:"lines,omitempty" maxItems:"100" doc:"By default, all that is not yet refunded."`
	Reason string        `json:"reason,omitempty"`
	// Key, if any, makes a repeat return the first request.
	Key string `json:"-"`
	// Merchant, unless zero, keeps the refund to their lines.
	Merchant id.Merchant `json:"-"`
}

// refunding is one locked order in a transaction about its refunds.
type refunding struct {
	*books
	order    order.Order
	progress order.Progress
	terms    *Terms
	owed     payment.Refund
}

// AskRefund opens a buyer's request, for staff to decide.
func (s *Service) AskRefund(ctx context.Context, by id.Buyer, target id.Order, ask RefundAsk) (order.RefundRequest, error) {
	return s.refund(ctx, by, target, func(ctx context.Context, r *refunding) (*order.RefundRequest, error) {
		return r.request(ctx, ask, false)
	})
}

// Refund is staff refunding units of an order at once.
func (s *Service) Refund(ctx context.Context, target id.Order, ask RefundAsk, restock bool) (order.RefundRequest, error) {
	return s.refund(ctx, Operator, target, func(ctx context.Context, r *refunding) (*order.RefundRequest, error) {
		request, err := r.request(ctx, ask, true)
		if err != nil {
			return nil, err
		}
		return request, r.decide(ctx, request, order.Decision{Status: order.Approved, Restock: restock})
	})
}

// DecideRefund ends a request, and succeeds again when repeated. by is
// Operator, or the buyer, who can only withdraw it.
func (s *Service) DecideRefund(ctx context.Context, by id.Buyer, target id.RefundRequest, d order.Decision) (order.RefundRequest, error) {
	if by != Operator && d.Status != order.Withdrawn {
		return order.RefundRequest{}, fault.ErrForbidden
	}
	if err := fault.OptionalText("answer", d.Answer, 200); err != nil {
		return order.RefundRequest{}, err
	}
	found, err := order.GetRequest(ctx, s.DB, target)
	if err != nil {
		return order.RefundRequest{}, err
	}
	return s.refund(ctx, by, found.Order, func(ctx context.Context, r *refunding) (*order.RefundRequest, error) {
		request := r.find(func(each order.RefundRequest) bool { return each.ID == target })
		return request, r.decide(ctx, request, d)
	})
}

// refund runs change on a locked order, and then sends any money that it came to owe.
func (s *Service) refund(
	ctx context.Context, by id.Buyer, target id.Order, change func(context.Context, *refunding) (*order.RefundRequest, error),
) (order.RefundRequest, error) {
	var r refunding
	var request *order.RefundRequest
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		r = refunding{books: b, terms: &s.Terms}
		orders, err := b.lockOrders(ctx, target)
		if r.order, err = ownedBy(by, orders, err); err != nil {
			return err
		}
		if r.progress, err = progressOf(ctx, b.tx, r.order); err != nil {
			return err
		}
		request, err = change(ctx, &r)
		return err
	})
	if err != nil {
		return order.RefundRequest{}, err
	}
	s.sendBack(ctx, r.owed)
	return *request, nil
}

// find returns a pointer into the order's requests, or nil.
func (r *refunding) find(match func(order.RefundRequest) bool) *order.RefundRequest {
	if i := slices.IndexFunc(r.progress.Requests, match); i >= 0 {
		return &r.progress.Requests[i]
	}
	return nil
}

// buyerRefusal is why a buyer cannot ask for a refund now, or nil.
func (t *Terms) buyerRefusal(o order.Order, progress order.Progress, now time.Time) error {
	switch {
	case o.Status == order.Completed && !now.Before(o.ClosedAt.Add(t.RefundWithin)):
		return ErrRefundTooLate
	case len(progress.Requests) >= maxBuyerRequests:
		return ErrTooManyRefunds
	}
	return progress.Refusal(o)
}

func (r *refunding) request(ctx context.Context, ask RefundAsk, byStaff bool) (*order.RefundRequest, error) {
	if err := cmp.Or(fault.OptionalText("reason", ask.Reason, 200), fault.OptionalText("Idempotency-Key", ask.Key, 64)); err != nil {
		return nil, err
	}
	earlier := r.find(func(each order.RefundRequest) bool {
		return ask.Key != "" && each.Key == ask.Key && each.ByStaff == byStaff && len(r.order.RequestPartOf(ask.Merchant, each).Lines) > 0
	})
	switch {
	case earlier != nil:
		return earlier, nil
	case !byStaff:
		if err := r.terms.buyerRefusal(r.order, r.progress, r.tx.Now()); err != nil {
			return nil, err
		}
	// Staff can always refund all that is left.
	case len(r.progress.Requests) >= maxRequests && ask.Lines != nil:
		return nil, ErrTooManyRefunds
	}
	units, err := ask.units(r.order, r.progress)
	if err != nil {
		return nil, err
	}
	request, err := r.progress.PlanRefund(r.order, units)
	if err != nil {
		return nil, err
	}
	request.Key, request.Reason, request.ByStaff = ask.Key, ask.Reason, byStaff
	err = order.AddRequest(ctx, r.tx, &request)
	r.progress.Requests = append(r.progress.Requests, request)
	return &r.progress.Requests[len(r.progress.Requests)-1], err
}

// decide ends one of r.progress.Requests, in place.
func (r *refunding) decide(ctx context.Context, request *order.RefundRequest, d order.Decision) error {
	switch request.Status {
	case d.Status:
		return nil
	case order.Requested:
	default:
		return order.ErrRefundDecided
	}
	if err := request.Decide(ctx, r.tx, d); err != nil || d.Status != order.Approved {
		return err
	}
	return r.carryOut(ctx, request)
}

// carryOut gives back an approved request's units, money and points, and with the last unit the coupon.
func (r *refunding) carryOut(ctx context.Context, request *order.RefundRequest) (err error) {
	o := r.order
	if request.Restock {
		for _, l := range request.Lines {
			r.move(stock.Move{SKU: l.SKU, Offer: o.Offer, From: stock.Sold, To: r.homeOf(o), Quantity: l.Quantity, Reason: "refunded"})
		}
	}
	if request.Amount > 0 {
		if r.owed, err = payment.OweForGoods(ctx, r.tx, o.ID, request.Amount); err != nil {
			return err
		}
	}
	if len(r.progress.Remaining(o)) > 0 {
		err = r.progress.AdvanceIfSent(ctx, r.tx, o, r.terms.ReceiveAfter)
	} else if _, err = order.Advance(ctx, r.tx, []order.Order{o}, order.Refunded, ""); err == nil {
		err = returnCoupons(ctx, r.tx, o)
	}
	if err != nil {
		return err
	}
	return reward.Post(ctx, r.tx,
		reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Returned, Delta: request.Points},
		reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Revoked, Delta: -request.PointsRevoked})
}

// UncountSales is the outbox handler that takes refunded units off their SKUs' sales counts.
func UncountSales(ctx context.Context, tx *db.Tx, refunds []order.RefundRequest) error {
	units := map[id.SKU]int{}
	for _, refund := range refunds {
		for _, line := range refund.Lines {
			units[line.SKU] -= line.Quantity
		}
	}
	return catalog.CountSales(ctx, tx, units)
}
