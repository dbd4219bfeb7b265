// Package payment records money coming in and going back, and talks to those who move it.
//
// A payment is captured at most once. A refund is owed from the moment it is
// written, and is tried until its provider has made it. What the shop cannot
// settle by itself becomes an Incident, which stays open until somebody does.
package payment

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

const maxPerOrder = 20

// ErrTooMany refuses one more attempt to pay an order.
var ErrTooMany = fault.Conflict("too_many_payments", "this order has too many payment attempts; finish an earlier one")

// Payment is one attempt to pay an order.
type Payment struct {
	ID         id.Payment   `json:"id"`
	Order      id.Order     `json:"order_id"`
	Provider   string       `json:"provider"`
	Amount     money.Amount `json:"amount"`
	Reference  string       `json:"reference,omitempty" doc:"The provider's own number for it."`
	CapturedAt time.Time    `json:"captured_at,omitzero"`
	// ExpiresAt is when the provider stops taking the money. It is zero for one that cannot be asked.
	ExpiresAt time.Time `json:"-"`
	Attempts  int       `json:"-"`
}

func (p *Payment) fields() []any {
	return []any{&p.ID, &p.Order, &p.Provider, &p.Amount, &p.Reference, &p.CapturedAt, &p.ExpiresAt, &p.Attempts}
}

const selectPayments = `SELECT id, order_id, provider, amount, reference, captured_at, expires_at, attempts FROM payments `

// Browser is where a buyer pays from.
type Browser struct {
	// Origin is the scheme and host at which it reaches the shop.
	Origin string
	Mobile bool
}

// Bill is what a provider needs to ask a buyer for money.
type Bill struct {
	Payment
	Browser
	Subject string
}

// Provider moves money. It is never called inside a transaction.
type Provider interface {
	// Expiry is when a payment that starts now can no longer be made, or zero if the provider cannot be asked about it.
	Expiry(now, deadline time.Time) time.Time
	// URL returns the page where the buyer pays.
	URL(ctx context.Context, bill Bill) (string, error)
	// Refund sends money back. Repeating it for one refund must send it once.
	Refund(ctx context.Context, of Payment, refund Refund) error
}

// Providers are the enabled providers, by name.
type Providers map[string]Provider

// Start records an attempt to pay a locked order, through an enabled provider, by its deadline.
func (ps Providers) Start(ctx context.Context, tx *db.Tx, order id.Order, provider string, amount money.Amount, deadline time.Time) (Payment, error) {
	earlier, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM payments WHERE order_id = ?`, order)
	if err != nil {
		return Payment{}, err
	}
	if earlier >= maxPerOrder {
		return Payment{}, ErrTooMany
	}
	p := Payment{ID: id.Payment(tx.NewID()), Order: order, Provider: provider, Amount: amount, ExpiresAt: ps[provider].Expiry(tx.Now(), deadline)}
	var askAt time.Time
	if !p.ExpiresAt.IsZero() {
		askAt = deadline
	}
	err = tx.Insert(ctx, "payments (id, order_id, provider, amount, reference, created_at, expires_at, due_at)",
		p.ID, order, provider, amount, "", tx.Now(), p.ExpiresAt, askAt)
	if err != nil {
		return Payment{}, fmt.Errorf("start a payment of order %s: %w", order, err)
	}
	return p, nil
}

// Get reads one payment.
func Get(ctx context.Context, q db.Querier, payment id.Payment) (Payment, error) {
	return db.One(ctx, q, (*Payment).fields, selectPayments+`WHERE id = ?`, payment)
}

// Capture records that the money of payments came in, each under its Reference. It returns
// those that were not captured before, so of several callers exactly one gets a payment back.
func Capture(ctx context.Context, tx *db.Tx, paid []Payment) ([]Payment, error) {
	fresh, err := db.All(ctx, tx, (*Payment).fields,
		selectPayments+`WHERE id IN (?) AND captured_at IS NULL ORDER BY id`+tx.ForUpdate(), db.In(db.Keys(paid, key)))
	if err != nil {
		return nil, fmt.Errorf("lock payments: %w", err)
	}
	reported := db.ByKey(paid, key)
	var rows []any
	for _, p := range fresh {
		rows = append(rows, tx.Now(), reported[p.ID].Reference, p.ID)
		if p.Attempts < patience {
			continue
		}
		if err := about(p, Unconfirmed).resolve(ctx, tx, Settled, ""); err != nil {
			return nil, err
		}
	}
	if err := tx.Overwrite(ctx, "payments", []string{"captured_at", "reference"}, rows...); err != nil {
		return nil, fmt.Errorf("capture payments: %w", err)
	}
	return fresh, stopAsking(ctx, tx, db.Keys(fresh, key)...)
}

func key(p Payment) id.Payment { return p.ID }
