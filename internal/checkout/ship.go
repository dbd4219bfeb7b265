package checkout

import (
	"context"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
)

// Ship records that a merchant has sent their lines of an order; repeating it
// corrects the tracking. Merchant 0 stands for an order's only merchant.
func (s *Service) Ship(ctx context.Context, merchant id.Merchant, target id.Order, tracking order.Tracking) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		o, err := lockOwned(ctx, tx, Operator, target)
		if err != nil {
			return err
		}
		sender, merchants := merchant, distinct(o.Lines, func(l order.Line) id.Merchant { return l.Merchant })
		switch {
		case sender == 0 && len(merchants) > 1:
			return fault.Invalid("merchant_id", "is needed, because the order has several merchants")
		case sender == 0:
			sender = merchants[0]
		case !slices.Contains(merchants, sender):
			return fault.ErrNotFound
		}
		progress, err := progressOf(ctx, tx, o)
		if err != nil {
			return err
		}
		if err := progress.Ship(ctx, tx, o, sender, tracking); err != nil {
			return err
		}
		return progress.AdvanceIfSent(ctx, tx, o, s.Terms.ReceiveAfter)
	})
}

func progressOf(ctx context.Context, q db.Querier, o order.Order) (order.Progress, error) {
	progress, err := order.ProgressOf(ctx, q, o)
	return progress[o.ID], err
}

// Receive completes a shipped order, and succeeds again when repeated.
func (s *Service) Receive(ctx context.Context, by id.Buyer, target id.Order) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		o, err := lockOwned(ctx, tx, by, target)
		if err != nil {
			return err
		}
		if o.Status != order.Shipped && o.Status != order.Completed {
			return order.ErrNotShipped
		}
		_, err = order.Advance(ctx, tx, []order.Order{o}, order.Completed, "")
		return err
	})
}

// SweepReceived completes some of the orders that were shipped long enough ago, and reports whether there may be more.
func (s *Service) SweepReceived(ctx context.Context) (bool, error) {
	due, err := order.Due(ctx, s.DB, order.Shipped, s.DB.Now(), lapseChunk)
	if err != nil || len(due) == 0 {
		return false, err
	}
	return len(due) == lapseChunk, s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		orders, err := order.Find(ctx, tx, due...)
		if err != nil {
			return err
		}
		locked, err := order.Lock(ctx, tx, orders)
		if err == nil {
			_, err = order.Advance(ctx, tx, locked, order.Completed, "")
		}
		return err
	})
}
