package payment

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// Reason is why money goes back.
type Reason string

// The reasons.
const (
	// Late money came for an order that was already cancelled.
	Late Reason = "late"
	// Repeated money came for an order that was already paid.
	Repeated Reason = "repeated"
	// Goods money goes back for units of a paid order.
	Goods Reason = "goods"
)

// Refund is money owed back on one payment.
type Refund struct {
	ID       id.Refund    `json:"id"`
	Payment  id.Payment   `json:"payment_id"`
	Order    id.Order     `json:"-"`
	Amount   money.Amount `json:"amount"`
	Reason   Reason       `json:"reason" enum:"late,repeated,goods"`
	Attempts int          `json:"-"`
	MadeAt   time.Time    `json:"made_at,omitzero" doc:"Absent while the refund is still owed."`
}

func (r *Refund) fields() []any {
	return []any{&r.ID, &r.Payment, &r.Order, &r.Amount, &r.Reason, &r.Attempts, &r.MadeAt}
}

const selectRefunds = `SELECT id, payment_id, order_id, amount, reason, attempts, made_at FROM refunds `

// Owe records that an amount of a captured payment must go back.
func Owe(ctx context.Context, tx *db.Tx, p Payment, amount money.Amount, why Reason) (Refund, error) {
	r := Refund{ID: id.Refund(tx.NewID()), Payment: p.ID, Order: p.Order, Amount: amount, Reason: why}
	err := tx.Insert(ctx, "refunds (id, payment_id, order_id, amount, reason, attempts, created_at, due_at)",
		r.ID, r.Payment, r.Order, r.Amount, r.Reason, 0, tx.Now(), tx.Now())
	if err != nil {
		return Refund{}, fmt.Errorf("owe a refund of payment %s: %w", p.ID, err)
	}
	return r, nil
}

// OweForGoods is Owe on the payment that paid a locked order, as against those that came on top of it.
func OweForGoods(ctx context.Context, tx *db.Tx, order id.Order, amount money.Amount) (Refund, error) {
	paid, err := db.Value[id.Payment](ctx, tx, `
		SELECT id FROM payments WHERE order_id = ? AND captured_at IS NOT NULL
		AND id NOT IN (SELECT payment_id FROM refunds WHERE order_id = ? AND reason <> ?)`, order, order, Goods)
	if err != nil {
		return Refund{}, fmt.Errorf("find the payment of order %s: %w", order, err)
	}
	return Owe(ctx, tx, Payment{ID: paid, Order: order}, amount, Goods)
}

// RefundsOf reads the refunds of orders, made or owed.
func RefundsOf(ctx context.Context, q db.Querier, orders ...id.Order) ([]Refund, error) {
	return db.All(ctx, q, (*Refund).fields, selectRefunds+`WHERE order_id IN (?) ORDER BY id`, db.In(orders))
}

// SweepRefunds tries the refunds that are due.
func (ps Providers) SweepRefunds(ctx context.Context, database *db.DB, log *slog.Logger) error {
	return sweep(ctx, database, log, "refunds", func(ctx context.Context, taken id.Refund) error { return ps.send(ctx, database, taken) })
}

// Send tries a refund once, unless a sweep has just taken it. If it fails, it comes due again.
func (ps Providers) Send(ctx context.Context, database *db.DB, refund id.Refund) error {
	taken, err := take(ctx, database, "refunds", []id.Refund{refund})
	if err != nil || len(taken) == 0 {
		return err
	}
	return ps.send(ctx, database, refund)
}

func (ps Providers) send(ctx context.Context, database *db.DB, taken id.Refund) error {
	r, err := db.One(ctx, database, (*Refund).fields, selectRefunds+`WHERE id = ?`, taken)
	if err != nil || !r.MadeAt.IsZero() {
		return err
	}
	p, err := Get(ctx, database, r.Payment)
	if err != nil {
		return err
	}
	stuck := aboutRefund(p, r)
	if err := ps.refund(ctx, p, r); err != nil {
		return stuck.failed(ctx, database, r.Attempts, err)
	}
	return database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := markMade(ctx, tx, r.ID); err != nil {
			return err
		}
		return stuck.resolve(ctx, tx, Settled, "")
	})
}

func (ps Providers) refund(ctx context.Context, p Payment, r Refund) error {
	provider, enabled := ps[p.Provider]
	if !enabled {
		return notEnabled(p.Provider)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return provider.Refund(ctx, p, r)
}

func notEnabled(provider string) error {
	return fmt.Errorf("the provider %q is not among this node's --payments", provider)
}

func markMade(ctx context.Context, tx *db.Tx, refund id.Refund) error {
	return tx.Exec(ctx, `UPDATE refunds SET made_at = ?, due_at = NULL WHERE id = ? AND made_at IS NULL`, tx.Now(), refund)
}
