package stock

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Low returns up to limit SKUs that have at most so many units available, never nil.
func Low(ctx context.Context, q db.Querier, units, limit int) ([]id.SKU, error) {
	return db.Values[id.SKU](ctx, q, `SELECT id FROM stock WHERE available <= ? LIMIT ?`, units, limit)
}

// AtMost is a condition, with its arguments, for a query over SKUs: that the one
// whose id is in a column has at most so many units available.
func AtMost(units int) func(column string) (string, []any) {
	return func(column string) (string, []any) {
		return `(SELECT available FROM stock WHERE stock.id = ` + column + `) <= ?`, []any{units}
	}
}
