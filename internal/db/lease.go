package db

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"flashmall/internal/id"
)

// lease is this process's node number, which keeps its ids apart from others'.
type lease struct {
	mu     sync.Mutex
	number int64
	holder int64
}

// RenewLease keeps this process's node number, or takes one if it has none.
// A new node takes the number that has gone unrenewed longest, so calling this
// every minute is enough unless a thousand nodes start within that minute.
func (d *DB) RenewLease(ctx context.Context) error {
	d.lease.mu.Lock()
	defer d.lease.mu.Unlock()
	for {
		// Two nodes may pick the same number; the loser picks again.
		err := d.Write(ctx, d.renewOrTake)
		if err == nil {
			return nil
		}
		if !errors.Is(err, ErrDuplicate) {
			return fmt.Errorf("renew the node number: %w", err)
		}
	}
}

func (d *DB) renewOrTake(ctx context.Context, tx *Tx) error {
	kept, err := tx.Update(ctx, `UPDATE nodes SET seen_at = ? WHERE id = ? AND holder = ?`,
		tx.Now(), d.lease.number, d.lease.holder)
	if err != nil || kept == 1 {
		return err
	}
	number, err := Value[int64](ctx, tx, `SELECT COUNT(*) FROM nodes`)
	if err != nil {
		return err
	}
	holder := rand.Int64() | 1
	if number < id.Nodes {
		err = tx.Insert(ctx, "nodes (id, holder, seen_at)", number, holder, tx.Now())
	} else if number, err = Value[int64](ctx, tx, `SELECT id FROM nodes ORDER BY seen_at LIMIT 1`+tx.ForUpdate()); err == nil {
		err = tx.Overwrite(ctx, "nodes", []string{"holder", "seen_at"}, holder, tx.Now(), number)
	}
	tx.AfterCommit(func() {
		d.lease.number, d.lease.holder = number, holder
		d.ids.SetNode(number)
	})
	return err
}
