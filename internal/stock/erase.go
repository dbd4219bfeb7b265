package stock

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Erase deletes a rehearsal's stock and ledger, and reports whether it did. Of
// a longer ledger than limit it only sums some entries up, which keeps it true.
func Erase(ctx context.Context, tx *db.Tx, sku id.SKU, limit int) (bool, error) {
	entries, err := Ledger(ctx, tx, sku, db.Page{Limit: limit})
	if err == nil {
		err = tx.Exec(ctx, `DELETE FROM stock_moves WHERE id IN (?)`, db.In(db.Keys(entries.Items, func(e Entry) int64 { return e.id })))
	}
	if err != nil {
		return false, fmt.Errorf("erase the ledger of SKU %s: %w", sku, err)
	}
	if entries.Next != 0 {
		return false, record(ctx, tx, db.Keys(entries.Items, func(e Entry) Move { return e.Move }))
	}
	return true, tx.Exec(ctx, `DELETE FROM stock WHERE id = ?`, sku)
}
