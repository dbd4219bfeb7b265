package checkout

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/payment"
)

// capture leaves any refund to the sweep, so that nobody waits for the provider twice.
func (s *Service) capture(paid payment.Payment) error {
	_, err := s.receipts.Do(paid)
	return err
}

// Notified acts on a notification of Alipay's. When it returns nil, any money that it tells of is on record.
func (s *Service) Notified(ctx context.Context, body []byte) error {
	paid, err := s.Providers.Notified(ctx, s.DB, body)
	if err != nil || paid == nil {
		return err
	}
	return s.capture(*paid)
}

// CheckPayment is for a buyer who is back from the provider's page, which proves
// nothing: the provider is asked. It returns the order, also if no answer came.
func (s *Service) CheckPayment(ctx context.Context, by id.Buyer, target id.Payment) (OrderView, error) {
	p, err := payment.Get(ctx, s.DB, target)
	if err != nil {
		return OrderView{}, err
	}
	orders, err := order.Find(ctx, s.DB, p.Order)
	if _, err := ownedBy(by, orders, err); err != nil {
		return OrderView{}, err
	}
	paid, err := s.Providers.Check(ctx, s.DB, p)
	if paid != nil {
		err = s.capture(*paid)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "a payment could not be checked", "payment", p.ID, "error", err)
	}
	return s.Order(ctx, by, p.Order)
}

// SweepTrades settles or closes the payments whose time is up, and frees the orders that waited for that.
func (s *Service) SweepTrades(ctx context.Context) error {
	return s.Providers.SweepTrades(ctx, s.DB, s.Log, payment.Outcomes{Paid: s.capture, Unpaid: s.endReprieve})
}

// endReprieve makes an overdue order due at once, unless another of its payments is unanswered.
func (s *Service) endReprieve(ctx context.Context, target id.Order) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		o, err := lockOwned(ctx, tx, Operator, target)
		if err != nil || !o.Overdue() {
			return err
		}
		unsure, err := payment.Unanswered(ctx, tx, []id.Order{target})
		if err != nil || unsure[target] {
			return err
		}
		return order.Reprieve(ctx, tx, []id.Order{target}, tx.Now())
	})
}

// SweepRefunds sends the refunds that are due.
func (s *Service) SweepRefunds(ctx context.Context) error {
	return s.Providers.SweepRefunds(ctx, s.DB, s.Log)
}
