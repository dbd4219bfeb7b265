package db

import (
	"context"
	"errors"
	"fmt"
)

// Save writes one moment of an SQLite database to a new file, also beside a running server.
func (d *DB) Save(ctx context.Context, path string) error {
	return d.engine.read(ctx, func(c *conn) error {
		// SQLite counts writing the other file as a write.
		if _, err := c.raw.ExecContext(ctx, `PRAGMA query_only = 0`); err != nil {
			return err
		}
		_, err := c.raw.ExecContext(ctx, `VACUUM INTO ?`, path)
		_, restored := c.raw.ExecContext(context.WithoutCancel(ctx), `PRAGMA query_only = 1`)
		return errors.Join(err, restored)
	})
}

// Verify reads every page of an SQLite database, and reports the first that is damaged.
func (d *DB) Verify(ctx context.Context) error {
	return d.Snapshot(ctx, func(q Querier) error {
		verdict, err := Value[string](ctx, q, `PRAGMA quick_check(1)`)
		if err == nil && verdict != "ok" {
			return fmt.Errorf("the database is damaged: %s", verdict)
		}
		return err
	})
}
