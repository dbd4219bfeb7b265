package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// maxPrepared bounds a connection's statement cache.
const maxPrepared = 1024

// conn is one connection, used by one goroutine at a time.
type conn struct {
	raw *sql.Conn
	*dialect
	prepared map[string]*sql.Stmt
}

func (c *conn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := c.prepared[query]; ok {
		return stmt, nil
	}
	if c.prepared == nil || len(c.prepared) == maxPrepared {
		c.forgetPrepared()
	}
	stmt, err := c.raw.PrepareContext(ctx, query)
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

func (c *conn) forgetPrepared() {
	for _, stmt := range c.prepared {
		_ = stmt.Close() // It only repeats the statement's last error.
	}
	c.prepared = map[string]*sql.Stmt{}
}

func (c *conn) exec(ctx context.Context, query string, args ...any) (int64, error) {
	query, args = bind(query, args, !c.shared)
	var result sql.Result
	var stmt *sql.Stmt
	var err error
	if c.shared {
		result, err = c.raw.ExecContext(ctx, query, args...)
	} else if stmt, err = c.prepare(ctx, query); err == nil {
		result, err = stmt.ExecContext(ctx, args...)
	}
	if err != nil {
		return 0, c.classify(err)
	}
	return result.RowsAffected()
}

func (c *conn) each(ctx context.Context, visit func(Row) error, query string, args []any) error {
	query, args = bind(query, args, !c.shared)
	var rows *sql.Rows
	var stmt *sql.Stmt
	var err error
	if c.shared {
		rows, err = c.raw.QueryContext(ctx, query, args...)
	} else if stmt, err = c.prepare(ctx, query); err == nil {
		rows, err = stmt.QueryContext(ctx, args...)
	}
	if err != nil {
		return c.classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err = visit(Row{rows}); err != nil {
			break
		}
	}
	// A broken connection also fails the scan in progress, and is the better explanation.
	if broken := rows.Err(); broken != nil {
		return c.classify(broken)
	}
	return err
}

// rollback ends the open transaction, if there still is one.
func (c *conn) rollback(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if _, err := c.exec(ctx, "ROLLBACK"); err != nil && c.shared {
		c.discard()
	}
}

// discard ends the session instead of pooling it, which frees all that it holds.
func (c *conn) discard() { _ = c.raw.Raw(func(any) error { return driver.ErrBadConn }) }

func (c *conn) close() error {
	c.forgetPrepared()
	if err := c.raw.Close(); !errors.Is(err, sql.ErrConnDone) {
		return err
	}
	return nil
}
