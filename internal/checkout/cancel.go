package checkout

import (
	"context"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/payment"
	"flashmall/internal/reward"
	"flashmall/internal/stock"
)

// lapseChunk is about 10 ms of work, so that a sale beside it keeps its pace.
const lapseChunk = 512

// Cancel cancels an unpaid order, and succeeds again when repeated. by is the
// buyer who asks, or Operator.
func (s *Service) Cancel(ctx context.Context, by id.Buyer, target id.Order) error {
	why := order.ByBuyer
	if by == Operator {
		why = order.ByOperator
	}
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		orders, err := b.lockOrders(ctx, target)
		o, err := ownedBy(by, orders, err)
		if err != nil {
			return err
		}
		if o.Status != order.Unpaid && o.Status != order.Cancelled {
			return order.ErrNotUnpaid
		}
		if err := payment.EndSoon(ctx, b.tx, o.ID); err != nil {
			return err
		}
		return b.cancel(ctx, orders, why)
	})
	return err
}

// SweepLapsed cancels some of the orders that are past their deadline, and reports whether there may be more.
func (s *Service) SweepLapsed(ctx context.Context) (bool, error) {
	due, err := order.Due(ctx, s.DB, order.Unpaid, s.DB.Now(), lapseChunk)
	if err != nil || len(due) == 0 {
		return false, err
	}
	_, err = s.write(ctx, func(ctx context.Context, b *books) error { return s.lapse(ctx, b, due) })
	return len(due) == lapseChunk, err
}

// lapse cancels those of the orders that are unpaid past their deadline. One that a
// provider may have taken money for first waits for its answer: for the grace, and
// then again only if an answer can still be expected.
func (s *Service) lapse(ctx context.Context, b *books, ids []id.Order) error {
	orders, err := b.lockOrders(ctx, ids...)
	if err != nil {
		return err
	}
	unsure, err := payment.Unanswered(ctx, b.tx, ids)
	if err != nil {
		return err
	}
	answerable, err := s.Providers.Answerable(ctx, b.tx, slices.Collect(maps.Keys(unsure)))
	if err != nil {
		return err
	}
	var lapsed []order.Order
	var waiting []id.Order
	for _, o := range orders {
		switch {
		case o.Status != order.Unpaid || b.tx.Now().Before(o.DueAt):
		case unsure[o.ID] && !o.Overdue(), answerable[o.ID]:
			waiting = append(waiting, o.ID)
		default:
			lapsed = append(lapsed, o)
		}
	}
	if err := order.Reprieve(ctx, b.tx, waiting, b.tx.Now().Add(s.Terms.PaymentGrace)); err != nil {
		return err
	}
	return b.cancel(ctx, lapsed, order.ByDeadline)
}

// cancel releases what the still unpaid among the locked orders hold.
func (b *books) cancel(ctx context.Context, locked []order.Order, why order.Reason) error {
	cancelled, err := order.Advance(ctx, b.tx, locked, order.Cancelled, why)
	if err != nil {
		return err
	}
	var returns []reward.PointEntry
	for _, o := range cancelled {
		b.moveLines(o, stock.Held, b.homeOf(o), "cancelled")
		if points := o.Breakdown().Points; points > 0 {
			returns = append(returns, reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Returned, Delta: points})
		}
	}
	if err := returnCoupons(ctx, b.tx, cancelled...); err != nil {
		return err
	}
	return reward.Post(ctx, b.tx, returns...)
}

func returnCoupons(ctx context.Context, tx *db.Tx, undone ...order.Order) error {
	return reward.ReturnCoupons(ctx, tx, distinct(undone, func(o order.Order) id.HeldCoupon { return o.Coupon }))
}

// homeOf is where a locked order's units go when they come back.
func (b *books) homeOf(o order.Order) stock.Place {
	if o.Offer != 0 && b.offers[o.Offer].TakesBack() {
		return stock.Offered
	}
	return stock.Available
}
