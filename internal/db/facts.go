package db

import (
	"context"
	"fmt"
)

// Fact returns what the shop has on record under name. The first call records value.
func (d *DB) Fact(ctx context.Context, name, value string) (string, error) {
	return Writing(ctx, d, func(ctx context.Context, tx *Tx) (string, error) {
		if err := tx.Upsert(ctx, "facts (name, content)", "name = name", name, value); err != nil {
			return "", fmt.Errorf("record %s: %w", name, err)
		}
		return Value[string](ctx, tx, `SELECT content FROM facts WHERE name = ?`, name)
	})
}
