package checkout

import (
	"context"
	"fmt"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/payment"
	"flashmall/internal/reward"
	"flashmall/internal/stock"
)

// ErrAddressRequired refuses to take money for an order with nowhere to go.
var ErrAddressRequired = fault.Conflict("address_required", "the order needs an address before it is paid")

// StartedPayment is where a buyer goes to pay.
type StartedPayment struct {
	ID  id.Payment `json:"id"`
	URL string     `json:"url"`
}

// StartPayment begins one attempt to pay an unpaid order. origin is where the buyer reaches the shop.
func (s *Service) StartPayment(ctx context.Context, by id.Buyer, target id.Order, providerName, origin string) (StartedPayment, error) {
	provider, enabled := s.Providers[providerName]
	bill, err := db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (payment.Bill, error) {
		o, err := lockUnpaid(ctx, tx, by, target)
		if err != nil {
			return payment.Bill{}, err
		}
		if !enabled {
			return payment.Bill{}, fault.Invalid("provider", "is not one that this shop has enabled")
		}
		addresses, err := order.Addresses(ctx, tx, target)
		if err != nil {
			return payment.Bill{}, err
		}
		if addresses[target] == nil {
			return payment.Bill{}, ErrAddressRequired
		}
		p, err := payment.Start(ctx, tx, target, providerName, o.Total)
		return payment.Bill{Payment: p, Subject: o.Lines[0].Title, Deadline: o.DueAt, Origin: origin}, err
	})
	if err != nil {
		return StartedPayment{}, err
	}
	url, err := provider.URL(ctx, bill)
	if err != nil {
		return StartedPayment{}, fmt.Errorf("ask %s for payment %s: %w", providerName, bill.ID, err)
	}
	return StartedPayment{ID: bill.ID, URL: url}, nil
}

// Settle records that a payment's money came in, however often it is told. If
// the order is no longer unpaid, it stays as it is and the money goes back.
func (s *Service) Settle(ctx context.Context, paid id.Payment, reference string) (payment.Payment, error) {
	p, err := payment.Get(ctx, s.DB, paid)
	if err != nil || !p.CapturedAt.IsZero() {
		return p, err
	}
	var owed payment.Refund
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		owed, err = s.settle(ctx, b, p, reference)
		return err
	})
	if err == nil {
		s.sendBack(ctx, owed)
	}
	return p, err
}

// sendBack tries a refund, if there is one, without waiting for the sweep.
func (s *Service) sendBack(ctx context.Context, owed payment.Refund) {
	if owed.ID == 0 {
		return
	}
	if err := s.Providers.Send(ctx, s.DB, owed); err != nil {
		s.Log.WarnContext(ctx, "a refund will be tried again", "error", err)
	}
}

func (s *Service) settle(ctx context.Context, b *books, p payment.Payment, reference string) (payment.Refund, error) {
	o, err := db.First(b.lockOrders(ctx, p.Order))
	if err != nil {
		return payment.Refund{}, err
	}
	first, err := payment.Capture(ctx, b.tx, p.ID, reference)
	if err != nil || !first {
		return payment.Refund{}, err
	}
	switch o.Status {
	case order.Unpaid:
		return payment.Refund{}, s.markPaid(ctx, b, o)
	case order.Cancelled:
		return payment.Owe(ctx, b.tx, p, p.Amount, payment.Late)
	default:
		return payment.Owe(ctx, b.tx, p, p.Amount, payment.Repeated)
	}
}

// markPaid sells a locked, unpaid order's units, and awards its points.
func (s *Service) markPaid(ctx context.Context, b *books, o order.Order) error {
	if _, err := order.Advance(ctx, b.tx, []order.Order{o}, order.Paid, ""); err != nil {
		return err
	}
	b.moveLines(o, stock.Held, stock.Sold, "paid")
	earned := s.Terms.pointsFor(o.Total - o.Shipping)
	if earned == 0 {
		return nil
	}
	if err := order.SetPointsEarned(ctx, b.tx, o.ID, earned); err != nil {
		return err
	}
	return reward.Post(ctx, b.tx, reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Earned, Delta: earned})
}

// CountSales is the outbox handler that adds paid orders to their SKUs' sales counts.
func CountSales(ctx context.Context, tx *db.Tx, paid [][]id.Order) error {
	var ids []id.Order
	for _, batch := range paid {
		ids = append(ids, batch...)
	}
	orders, err := order.Find(ctx, tx, ids...)
	if err != nil {
		return err
	}
	units := map[id.SKU]int{}
	for _, o := range orders {
		for _, line := range o.Lines {
			units[line.SKU] += line.Quantity
		}
	}
	return catalog.CountSales(ctx, tx, units)
}
