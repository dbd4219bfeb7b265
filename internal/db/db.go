// Package db is the shop's one source of truth, on SQLite or on MySQL.
//
// Queries are written once, in SQL that both engines take; this package hides
// row locks, upserts, DDL and retries. When Write returns nil the change is on
// disk. A time.Time is stored as Unix milliseconds, and its zero value as NULL.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// timeout bounds one query or one write, waiting for a connection included.
const timeout = 5 * time.Second

var (
	// ErrUnavailable means that the database could not do the work now. Nothing
	// changed, unless the error is also ErrUnclear.
	ErrUnavailable = fault.ErrBusy
	// ErrUnclear means that a commit was sent and its answer lost: it may have happened.
	ErrUnclear = errors.New("the commit may have happened")
	// ErrDuplicate means that a row with the same unique key exists.
	ErrDuplicate = errors.New("duplicate key")
)

// Options say which database to open.
type Options struct {
	// Path is the SQLite file. It is ignored when URL is set.
	Path string
	// URL is mysql://USER:PASS@HOST:PORT/NAME.
	URL string
	// ReadOnly opens an existing shop as it is, also beside a running server.
	ReadOnly bool
	// Now is the clock; nil means time.Now.
	Now func() time.Time
}

// DB is a migrated database. It is safe for concurrent use.
type DB struct {
	engine engine
	*dialect
	now   func() time.Time
	ids   id.Generator
	lease lease
}

// engine is how one kind of database hands out connections and commits.
type engine interface {
	// read lends a connection until use returns.
	read(ctx context.Context, use func(*conn) error) error
	// write runs use in a transaction and commits it.
	write(ctx context.Context, use func(context.Context, *conn) error) error
	// exclusively runs use while no other node migrates.
	exclusively(ctx context.Context, use func(*sql.DB) error) error
	close() error
}

// Open connects and, unless the options say ReadOnly, creates or migrates the tables.
func Open(ctx context.Context, options Options) (*DB, error) {
	d := &DB{now: options.Now}
	if d.now == nil {
		d.now = time.Now
	}
	var err error
	if options.URL != "" {
		d.dialect = mysqlDialect()
		d.engine, err = openMySQL(ctx, options.URL, d.dialect)
	} else {
		d.dialect = sqliteDialect()
		d.engine, err = openSQLite(ctx, options.Path, options.ReadOnly, d.dialect)
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}

	if options.ReadOnly {
		err = d.checkVersion(ctx)
	} else if err = d.migrate(ctx); err == nil {
		err = d.RenewLease(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close releases the connections. No call may be in flight.
func (d *DB) Close() error { return d.engine.close() }

// Now reads the shop's clock, to the millisecond that the tables keep.
func (d *DB) Now() time.Time { return d.now().UTC().Truncate(time.Millisecond) }

// Shared reports whether other nodes may be writing to this database.
func (d *DB) Shared() bool { return d.shared }

// Write runs change in a transaction and commits it. change may run more than
// once, so it must make no network call, and must start its results afresh. It
// must use only tx: on SQLite a nested Write would wait for itself.
func (d *DB) Write(ctx context.Context, change func(context.Context, *Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var tx *Tx
	err := d.engine.write(ctx, func(ctx context.Context, c *conn) error {
		tx = &Tx{conn: c, now: d.Now(), ids: &d.ids}
		return change(ctx, tx)
	})
	if err != nil {
		return err
	}
	for _, notify := range tx.committed {
		notify()
	}
	return nil
}

// Writing is Write for a change that has a result.
func Writing[T any](ctx context.Context, d *DB, change func(context.Context, *Tx) (T, error)) (T, error) {
	var result, none T
	err := d.Write(ctx, func(ctx context.Context, tx *Tx) (err error) {
		result, err = change(ctx, tx)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Snapshot runs look on one unchanging view of the database, for as long as ctx allows.
func (d *DB) Snapshot(ctx context.Context, look func(Querier) error) error {
	return d.engine.read(ctx, func(c *conn) error {
		defer c.rollback(ctx)
		for _, begin := range d.beginSnapshot {
			if _, err := c.exec(ctx, begin); err != nil {
				return err
			}
		}
		return look(c)
	})
}

// Ping reports whether the database answers.
func (d *DB) Ping(ctx context.Context) error {
	_, err := Value[int](ctx, d, `SELECT 1`)
	return err
}

func (d *DB) each(ctx context.Context, visit func(Row) error, query string, args []any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return d.engine.read(ctx, func(c *conn) error { return c.each(ctx, visit, query, args) })
}

func unavailable(cause error) error { return fmt.Errorf("%w: %w", ErrUnavailable, cause) }
