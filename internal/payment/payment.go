// Package payment records money coming in and going back, and talks to those who move it.
//
// A payment is captured at most once. A refund is owed from the moment it is
// written, and is tried until its provider has made it.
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
}

func (p *Payment) fields() []any {
	return []any{&p.ID, &p.Order, &p.Provider, &p.Amount, &p.Reference, &p.CapturedAt}
}

// Bill is what a provider needs to ask a buyer for money.
type Bill struct {
	Payment
	Subject  string
	Deadline time.Time
	// Origin is the scheme and host at which the buyer reaches the shop.
	Origin string
}

// Provider moves money. It is never called inside a transaction.
type Provider interface {
	// URL returns the page where the buyer pays.
	URL(ctx context.Context, bill Bill) (string, error)
	// Refund sends money back. Repeating it for one refund must send it once.
	Refund(ctx context.Context, of Payment, refund Refund) error
}

// Providers are the enabled providers, by name.
type Providers map[string]Provider

// Start records an attempt to pay a locked order.
func Start(ctx context.Context, tx *db.Tx, order id.Order, provider string, amount money.Amount) (Payment, error) {
	earlier, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM payments WHERE order_id = ?`, order)
	if err != nil {
		return Payment{}, err
	}
	if earlier >= maxPerOrder {
		return Payment{}, ErrTooMany
	}
	p := Payment{ID: id.Payment(tx.NewID()), Order: order, Provider: provider, Amount: amount}
	err = tx.Insert(ctx, "payments (id, order_id, provider, amount, reference, created_at)", p.ID, order, provider, amount, "", tx.Now())
	if err != nil {
		return Payment{}, fmt.Errorf("start a payment of order %s: %w", order, err)
	}
	return p, nil
}

// Get reads one payment.
func Get(ctx context.Context, q db.Querier, payment id.Payment) (Payment, error) {
	return db.One(ctx, q, (*Payment).fields, `SELECT id, order_id, provider, amount, reference, captured_at FROM payments WHERE id = ?`, payment)
}

// Capture records that the money came in. Of several callers exactly one gets true.
func Capture(ctx context.Context, tx *db.Tx, payment id.Payment, reference string) (bool, error) {
	changed, err := tx.Update(ctx, `UPDATE payments SET captured_at = ?, reference = ? WHERE id = ? AND captured_at IS NULL`,
		tx.Now(), reference, payment)
	if err != nil {
		return false, fmt.Errorf("capture payment %s: %w", payment, err)
	}
	return changed == 1, nil
}
