package db

import (
	"context"
	"math/bits"
	"strings"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// The most rows in one statement: prepared in the process, or sent to a server.
const (
	maxPreparedRows = 64
	maxSentRows     = 1024
)

// Tx is a write transaction. To avoid deadlocks, lock offers, then SKUs' stock,
// buyers, carts, orders, coupons and last points. Take each kind in id order,
// except that a guest's cart comes before a buyer's.
type Tx struct {
	*conn
	now       time.Time
	ids       *id.Generator
	committed []func()
}

// Now is the transaction's one timestamp.
func (tx *Tx) Now() time.Time { return tx.now }

// NewID makes an id that is unique across all tables and nodes.
func (tx *Tx) NewID() int64 { return tx.ids.Next(tx.now, 0) }

// NewIDAfter is NewID, and above an id that another node may have made.
func (tx *Tx) NewIDAfter(last int64) int64 { return tx.ids.Next(tx.now, last) }

// AfterCommit has notify called once the transaction is durable, before Write returns.
func (tx *Tx) AfterCommit(notify func()) { tx.committed = append(tx.committed, notify) }

// ForUpdate ends a SELECT whose rows must stay as read until the commit.
// SQLite has one writer, so there it is empty.
func (tx *Tx) ForUpdate() string { return tx.forUpdate }

// SkipLocked is ForUpdate that passes over rows which another worker holds.
func (tx *Tx) SkipLocked() string { return tx.skipLocked }

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.exec(ctx, query, args...)
	return err
}

// Update runs a statement and returns how many rows it matched.
func (tx *Tx) Update(ctx context.Context, query string, args ...any) (int64, error) {
	return tx.exec(ctx, query, args...)
}

// UpdateOne runs a statement that must match a row, or else returns fault.ErrNotFound.
func (tx *Tx) UpdateOne(ctx context.Context, query string, args ...any) error {
	matched, err := tx.exec(ctx, query, args...)
	if err == nil && matched == 0 {
		return fault.ErrNotFound
	}
	return err
}

// Insert adds any number of rows to target, written "table (a, b)". values
// holds the rows one after another. If it fails, the rows before the faulty one may stay.
func (tx *Tx) Insert(ctx context.Context, target string, values ...any) error {
	return tx.insert(ctx, target, "", values)
}

// Upsert is Insert that applies assignments to a row whose unique key exists.
// In them, excluded.a is the value that would have been inserted.
func (tx *Tx) Upsert(ctx context.Context, target, assignments string, values ...any) error {
	return tx.insert(ctx, target, tx.onConflict(assignments), values)
}

func (tx *Tx) insert(ctx context.Context, target, suffix string, values []any) error {
	width := strings.Count(target, ",") + 1
	row := "(" + repeat("?", width) + ")"
	for len(values) > 0 {
		rows := min(len(values)/width, maxSentRows)
		if !tx.shared {
			rows = min(1<<(bits.Len(uint(rows))-1), maxPreparedRows)
		}
		query := tx.dialect.insert + target + " VALUES " + repeat(row, rows) + suffix
		if err := tx.Exec(ctx, query, values[:rows*width]...); err != nil {
			return err
		}
		values = values[rows*width:]
	}
	return nil
}

// Overwrite sets columns in many rows of table, which the caller has locked.
// values holds, for each row in turn, the new values and then the row's id.
func (tx *Tx) Overwrite(ctx context.Context, table string, columns []string, values ...any) error {
	width := len(columns) + 1
	for len(values) > 0 {
		rows := 1
		query := "UPDATE " + table + " SET " + strings.Join(columns, " = ?, ") + " = ? WHERE id = ?"
		if tx.shared && len(values) > width {
			rows = min(len(values)/width, maxSentRows)
			query = joinedUpdate(table, columns, rows)
		}
		if err := tx.Exec(ctx, query, values[:rows*width]...); err != nil {
			return err
		}
		values = values[rows*width:]
	}
	return nil
}
