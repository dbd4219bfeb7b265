package checkout

import (
	"context"
	"errors"
	"fmt"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/order"
	"flashmall/internal/payment"
	"flashmall/internal/reward"
	"flashmall/internal/stock"
)

const maxWaitingReceipts = 8192

// ErrAddressRequired refuses to take money for an order with nowhere to go.
var ErrAddressRequired = fault.Conflict("address_required", "the order needs an address before it is paid")

// StartedPayment is where a buyer goes to pay.
type StartedPayment struct {
	ID  id.Payment `json:"id"`
	URL string     `json:"url"`
}

// StartPayment begins one attempt to pay an unpaid order.
func (s *Service) StartPayment(ctx context.Context, by id.Buyer, target id.Order, providerName string, from payment.Browser) (StartedPayment, error) {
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
		p, err := s.Providers.Start(ctx, tx, target, providerName, o.Total, o.DueAt)
		return payment.Bill{Payment: p, Browser: from, Subject: o.Lines[0].Title}, err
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

// Start readies the service for payments, until Close.
func (s *Service) Start() {
	s.receipts = batcher.Start(maxWaitingReceipts, lapseChunk, s.settleBatch)
}

// Close finishes the payments that are being recorded.
func (s *Service) Close() {
	s.receipts.Close()
	s.Providers.Disconnect()
}

// Settle records that a payment's money came in, however often it is told. If
// the order is no longer unpaid, it stays as it is and the money goes back.
func (s *Service) Settle(ctx context.Context, paid id.Payment) (payment.Payment, error) {
	p, err := payment.Get(ctx, s.DB, paid)
	if err != nil || !p.CapturedAt.IsZero() {
		return p, err
	}
	owed, err := s.receipts.Do(p)
	s.sendBack(ctx, owed)
	return p, err
}

// sendBack tries a refund, if there is one, without waiting for the sweep.
func (s *Service) sendBack(ctx context.Context, owed payment.Refund) {
	if owed.ID == 0 {
		return
	}
	if err := s.Providers.Send(ctx, s.DB, owed.ID); err != nil {
		s.Log.WarnContext(ctx, "a refund will be tried again", "refund", owed.ID, "error", err)
	}
}

// receipt is a payment whose money came in, and the refund that it comes to owe, if any.
type receipt = batcher.Call[payment.Payment, payment.Refund]

// settleBatch records payments in one transaction, so a sale's winners lock their offer once between them.
func (s *Service) settleBatch(batch []*receipt) {
	var owed map[id.Payment]payment.Refund
	_, err := s.write(context.Background(), func(ctx context.Context, b *books) (err error) {
		owed, err = s.settle(ctx, b, db.Keys(batch, func(r *receipt) payment.Payment { return r.In }))
		return err
	})
	for i, r := range batch {
		switch {
		case err == nil:
			r.Out = owed[r.In.ID]
		case len(batch) == 1 || errors.Is(err, db.ErrUnavailable):
			r.Err = err
		default:
			// One payment's fault must not fail the others.
			s.settleBatch(batch[i : i+1])
		}
	}
}

func (s *Service) settle(ctx context.Context, b *books, paid []payment.Payment) (map[id.Payment]payment.Refund, error) {
	locked, err := b.lockOrders(ctx, distinct(paid, func(p payment.Payment) id.Order { return p.Order })...)
	if err != nil {
		return nil, err
	}
	captured, err := payment.Capture(ctx, b.tx, paid)
	if err != nil {
		return nil, err
	}
	orders, owed := db.ByKey(locked, order.Key), map[id.Payment]payment.Refund{}
	var bought []order.Order
	for _, p := range captured {
		switch o := orders[p.Order]; {
		case o == nil:
			err = fmt.Errorf("payment %s has no order", p.ID)
		case o.Status == order.Unpaid:
			bought, o.Status = append(bought, *o), order.Paid
		case o.Status == order.Cancelled:
			owed[p.ID], err = payment.Owe(ctx, b.tx, p, p.Amount, payment.Late)
		default:
			owed[p.ID], err = payment.Owe(ctx, b.tx, p, p.Amount, payment.Repeated)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := payment.EndSoon(ctx, b.tx, db.Keys(bought, order.Key)...); err != nil {
		return nil, err
	}
	return owed, s.markPaid(ctx, b, bought...)
}

// markPaid sells locked, unpaid orders' units, and awards their points.
func (s *Service) markPaid(ctx context.Context, b *books, orders ...order.Order) error {
	if _, err := order.Advance(ctx, b.tx, orders, order.Paid, ""); err != nil {
		return err
	}
	var awards []reward.PointEntry
	earners := map[money.Points][]id.Order{}
	for _, o := range orders {
		b.moveLines(o, stock.Held, stock.Sold, "paid")
		if earned := s.Terms.pointsFor(o.Total - o.Shipping); earned > 0 {
			earners[earned] = append(earners[earned], o.ID)
			awards = append(awards, reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Earned, Delta: earned})
		}
	}
	for earned, ids := range earners {
		if err := order.SetPointsEarned(ctx, b.tx, ids, earned); err != nil {
			return err
		}
	}
	return reward.Post(ctx, b.tx, awards...)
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
