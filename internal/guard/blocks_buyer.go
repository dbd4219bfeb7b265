package guard

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// On reads the blocks in force on some buyers. Of two on one buyer, the longer stands.
func (b *Blocks) On(ctx context.Context, buyers []id.Buyer) (map[id.Buyer]*Block, error) {
	blocks, err := db.All(ctx, b.db, (*Block).fields,
		`SELECT `+blockColumns+` FROM blocks WHERE buyer_id IN (?) AND expires_at > ? ORDER BY expires_at`, db.In(buyers), b.db.Now())
	return db.ByKey(blocks, func(b Block) id.Buyer { return b.Buyer }), err
}

// Buyers lists up to limit blocked buyers below an id, newest first.
func (b *Blocks) Buyers(ctx context.Context, before int64, limit int) ([]id.Buyer, error) {
	return db.Values[id.Buyer](ctx, b.db,
		`SELECT DISTINCT buyer_id FROM blocks WHERE buyer_id > 0 AND buyer_id < ? AND expires_at > ? ORDER BY buyer_id DESC LIMIT ?`, before, b.db.Now(), limit)
}

// LiftBuyer removes every block on a buyer, and succeeds when there is none.
func (b *Blocks) LiftBuyer(ctx context.Context, buyer id.Buyer) error {
	return b.change(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `DELETE FROM blocks WHERE buyer_id = ? AND buyer_id > 0`, buyer)
	})
}
