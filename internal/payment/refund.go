package payment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

const (
	refundChunk = 64
	// refundTimeout bounds one call to a provider, and is the least wait before the next.
	refundTimeout = 15 * time.Second
	maxBackoff    = time.Hour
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

// SweepRefunds tries some of the refunds that are due, and reports whether there may be more.
func (ps Providers) SweepRefunds(ctx context.Context, database *db.DB) (bool, error) {
	due, err := db.All(ctx, database, (*Refund).fields, selectRefunds+`WHERE due_at <= ? ORDER BY due_at LIMIT ?`, database.Now(), refundChunk)
	for _, refund := range due {
		err = errors.Join(err, ps.Send(ctx, database, refund))
	}
	return len(due) == refundChunk, err
}

// Send tries a refund once, unless another worker has just taken it. If it fails, it comes due again.
func (ps Providers) Send(ctx context.Context, database *db.DB, r Refund) error {
	taken, err := db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (int64, error) {
		next := tx.Now().Add(min(refundTimeout<<min(r.Attempts, 16), maxBackoff))
		return tx.Update(ctx, `UPDATE refunds SET attempts = attempts + 1, due_at = ? WHERE id = ? AND attempts = ? AND made_at IS NULL`,
			next, r.ID, r.Attempts)
	})
	if err != nil || taken == 0 {
		return err
	}
	p, err := Get(ctx, database, r.Payment)
	if err != nil {
		return err
	}
	provider, enabled := ps[p.Provider]
	if !enabled {
		return fmt.Errorf("refund %s needs the provider %q, which is not enabled", r.ID, p.Provider)
	}
	call, cancel := context.WithTimeout(ctx, refundTimeout)
	defer cancel()
	if err := provider.Refund(call, p, r); err != nil {
		return fmt.Errorf("send refund %s: %w", r.ID, err)
	}
	return database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE refunds SET made_at = ?, due_at = NULL WHERE id = ? AND made_at IS NULL`, tx.Now(), r.ID)
	})
}
