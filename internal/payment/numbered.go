package payment

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// OrdersPaidWith returns the orders of the payments that have this number, the shop's or a provider's. It must not be empty.
func OrdersPaidWith(ctx context.Context, q db.Querier, number string) ([]id.Order, error) {
	own, _ := id.Parse[id.Payment](number) // Other text gives 0, which is no payment.
	return db.Values[id.Order](ctx, q,
		`SELECT order_id FROM payments WHERE id = ? UNION SELECT order_id FROM payments WHERE reference = ? LIMIT 10`, own, number)
}
