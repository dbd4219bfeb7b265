package stock

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Replay passes visit the ledger's entries for some offers of some SKUs, oldest first. visit must not query.
func Replay(ctx context.Context, q db.Querier, skus []id.SKU, offers []id.Offer, visit func(Entry)) error {
	err := db.Each(ctx, q, func(row db.Row) error {
		var e Entry
		err := row.Scan(&e.Offer, &e.From, &e.To, &e.Quantity, &e.CreatedAt)
		visit(e)
		return err
	}, `SELECT offer_id, source, target, quantity, created_at FROM stock_moves`+q.UseIndex("stock_moves_by_sku")+`
		WHERE sku_id IN (?) AND offer_id IN (?) ORDER BY id`, db.In(skus), db.In(offers))
	if err != nil {
		return fmt.Errorf("replay the stock ledger: %w", err)
	}
	return nil
}
