package payment

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/payment/alipay"
)

const (
	// lastCall is how long after its expiry a trade that never came to exist is asked about once more.
	lastCall = time.Minute
	// checkEvery is how often a buyer can have one payment asked about.
	checkEvery = 3 * time.Second
)

// Outcomes are what the shop does with a provider's final word on a payment.
type Outcomes struct {
	// Paid captures the payment.
	Paid func(Payment) error
	// Unpaid follows once the payment no longer keeps its order from lapsing.
	Unpaid func(context.Context, id.Order) error
}

// Unanswered returns those of the orders for which a provider may have taken money without saying so.
func Unanswered(ctx context.Context, q db.Querier, orders []id.Order) (map[id.Order]bool, error) {
	return unanswered(ctx, q, orders, math.MaxInt32)
}

// Answerable returns those of the Unanswered orders that can still expect an answer. Their
// questions may have stood behind many others, or the shop may have been down.
func (ps Providers) Answerable(ctx context.Context, tx *db.Tx, orders []id.Order) (map[id.Order]bool, error) {
	if a, enabled := ps[AlipayName].(*Alipay); !enabled || len(orders) == 0 || a.unreachable(tx.Now()) {
		return nil, nil
	}
	return unanswered(ctx, tx, orders, patience)
}

func unanswered(ctx context.Context, q db.Querier, orders []id.Order, attemptsBelow int) (map[id.Order]bool, error) {
	found, err := db.Values[id.Order](ctx, q, `SELECT order_id FROM payments`+q.UseIndex("payments_by_order")+
		`WHERE order_id IN (?) AND due_at IS NOT NULL AND answered_at IS NULL AND attempts < ?`, db.In(orders), attemptsBelow)
	unsure := make(map[id.Order]bool, len(found))
	for _, order := range found {
		unsure[order] = true
	}
	return unsure, err
}

// EndSoon has the open trades of locked orders closed without waiting for the deadline, since they need no more money.
func EndSoon(ctx context.Context, tx *db.Tx, orders ...id.Order) error {
	err := tx.Exec(ctx, `UPDATE payments`+tx.UseIndex("payments_by_order")+
		`SET due_at = ? WHERE order_id IN (?) AND due_at > ? AND attempts = 0 AND answered_at IS NULL`, tx.Now(), db.In(orders), tx.Now())
	if err != nil {
		return fmt.Errorf("end payments: %w", err)
	}
	return nil
}

func stopAsking(ctx context.Context, tx *db.Tx, payments ...id.Payment) error {
	return tx.Exec(ctx, `UPDATE payments SET due_at = NULL WHERE id IN (?)`, db.In(payments))
}

// SweepTrades asks about the payments whose time is up, and closes the trades that are still open.
func (ps Providers) SweepTrades(ctx context.Context, database *db.DB, log *slog.Logger, then Outcomes) error {
	return sweep(ctx, database, log, "payments", func(ctx context.Context, taken id.Payment) error {
		p, err := Get(ctx, database, taken)
		if err != nil || !p.CapturedAt.IsZero() {
			return err
		}
		askedAt := database.Now()
		trade, err := ps.end(ctx, p)
		if err != nil {
			return about(p, Unconfirmed).failed(ctx, database, p.Attempts, err)
		}
		switch paid, err := match(ctx, database, trade); {
		case err != nil:
			return err
		case paid != nil:
			return then.Paid(*paid)
		}
		// A trade that does not exist cannot be closed, and its page still takes money until it expires.
		var again time.Time
		if last := p.ExpiresAt.Add(lastCall); trade.Status == alipay.Absent && askedAt.Before(last) {
			again = last
		}
		if err := database.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return p.answered(ctx, tx, again) }); err != nil {
			return err
		}
		return then.Unpaid(ctx, p.Order)
	})
}

func (ps Providers) end(ctx context.Context, p Payment) (alipay.Trade, error) {
	a, err := ps.alipay()
	if err != nil {
		return alipay.Trade{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	trade, err := a.client.End(ctx, p.ID.String())
	if err == nil {
		a.answeredUnixMilli.Store(a.now().UnixMilli())
	}
	a.failing.Store(err != nil)
	return trade, err
}

// unreachable reports whether this node's latest question failed, and none has been answered for a while.
func (a *Alipay) unreachable(now time.Time) bool {
	return a.failing.Load() && now.Sub(time.UnixMilli(a.answeredUnixMilli.Load())) > callTimeout
}

func (p *Payment) answered(ctx context.Context, tx *db.Tx, again time.Time) error {
	err := tx.Exec(ctx, `UPDATE payments SET answered_at = ?, attempts = 0, due_at = ? WHERE id = ? AND due_at IS NOT NULL`, tx.Now(), again, p.ID)
	if err != nil {
		return fmt.Errorf("note the answer on payment %s: %w", p.ID, err)
	}
	return about(*p, Unconfirmed).resolve(ctx, tx, Settled, "")
}

// Check asks how a payment stands, unless that is known, was just asked, or too many are being asked about.
// It returns the payment if the caller must capture it.
func (ps Providers) Check(ctx context.Context, database *db.DB, p Payment) (*Payment, error) {
	a, enabled := ps[p.Provider].(*Alipay)
	if !enabled || !p.CapturedAt.IsZero() {
		return nil, nil
	}
	select {
	case a.checks <- struct{}{}:
		defer func() { <-a.checks }()
	default:
		return nil, nil
	}
	turn, err := db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (int64, error) {
		return tx.Update(ctx, `UPDATE payments SET checked_at = ? WHERE id = ? AND due_at IS NOT NULL AND COALESCE(checked_at, 0) <= ?`,
			tx.Now(), p.ID, tx.Now().Add(-checkEvery))
	})
	if err != nil || turn == 0 {
		return nil, err
	}
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	trade, err := a.client.Query(call, p.ID.String())
	if err != nil {
		return nil, err
	}
	return match(ctx, database, trade)
}
