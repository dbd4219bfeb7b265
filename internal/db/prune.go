package db

import (
	"context"
	"time"
)

// Prune deletes some rows of table whose indexed time column is before a moment,
// few enough not to hold up other writes. It reports whether there may be more.
func (d *DB) Prune(ctx context.Context, table, column string, before time.Time) (bool, error) {
	const chunk = 512
	old, err := Values[int64](ctx, d, `SELECT id FROM `+table+` WHERE `+column+` < ? LIMIT ?`, before, chunk)
	if err != nil || len(old) == 0 {
		return false, err
	}
	return len(old) == chunk, d.Write(ctx, func(ctx context.Context, tx *Tx) error {
		return tx.Exec(ctx, `DELETE FROM `+table+` WHERE id IN (?) AND `+column+` < ?`, In(old), before)
	})
}
