package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"flashmall/internal/cores"
)

var errDiskFull = errors.New("the disk is full")

func sqliteDialect() *dialect {
	return &dialect{
		goose: goose.DialectSQLite3,
		ddl: template.FuncMap{
			"key":       constant("INTEGER PRIMARY KEY"),
			"exact":     func(int) string { return "TEXT" },
			"document":  constant("TEXT"),
			"blob":      constant("BLOB"),
			"table":     constant(""),
			"clustered": constant("WITHOUT ROWID"),
		},
		beginSnapshot: []string{"BEGIN"},
		useIndex:      " INDEXED BY %s ",
		// To undo just the one statement, SQLite would first copy each page that it changes.
		insert:     "INSERT OR FAIL INTO ",
		onConflict: func(assignments string) string { return " ON CONFLICT DO UPDATE SET " + assignments },
		classify:   classifySQLite,
	}
}

func classifySQLite(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
			return unavailable(err)
		}
		return err
	}
	switch failure.Code() {
	case sqlite3.SQLITE_CONSTRAINT_UNIQUE, sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY:
		return fmt.Errorf("%w: %w", ErrDuplicate, err)
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		return unavailable(errDiskFull)
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT:
		return unavailable(err)
	}
	return err
}

// sqliteEngine is one writer and a pool of readers on a file in WAL mode.
type sqliteEngine struct {
	pool    *sql.DB
	readers chan *conn
	writer  *groupWriter
}

func openSQLite(ctx context.Context, path string, readOnly bool, dialect *dialect) (engine, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); readOnly && err != nil {
		return nil, err
	}
	file := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=temp_store(MEMORY)",
	}
	pool, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, err
	}
	e := &sqliteEngine{pool: pool, readers: make(chan *conn, max(8, 2*cores.Count()))}
	if err := e.connect(ctx, readOnly, dialect); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *sqliteEngine) connect(ctx context.Context, readOnly bool, dialect *dialect) error {
	open := func(pragmas string) (*conn, error) {
		raw, err := e.pool.Conn(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := raw.ExecContext(ctx, pragmas); err != nil {
			return nil, errors.Join(err, raw.Close())
		}
		return &conn{raw: raw, dialect: dialect}, nil
	}
	if !readOnly {
		// A rush rewrites the same index pages over and over, so a long log
		// (40 MB) makes each checkpoint copy a page once for many commits. A commit
		// may walk the whole cache, so a larger one is slower.
		writer, err := open(`
			PRAGMA journal_mode = WAL; PRAGMA cache_size = -16384;
			PRAGMA wal_autocheckpoint = 10000; PRAGMA journal_size_limit = 67108864`)
		if err != nil {
			return err
		}
		e.writer = startGroupWriter(writer)
	}
	for range cap(e.readers) {
		reader, err := open(`PRAGMA query_only = 1; PRAGMA cache_size = -8192`)
		if err != nil {
			return err
		}
		e.readers <- reader
	}
	return nil
}

func (e *sqliteEngine) read(ctx context.Context, use func(*conn) error) error {
	select {
	case reader := <-e.readers:
		defer func() { e.readers <- reader }()
		return use(reader)
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

func (e *sqliteEngine) write(ctx context.Context, use func(context.Context, *conn) error) error {
	if e.writer == nil {
		return errors.New("the database is open read-only")
	}
	return e.writer.submit(ctx, use)
}

// exclusively needs no lock: the data folder admits one server.
func (e *sqliteEngine) exclusively(_ context.Context, use func(*sql.DB) error) error {
	return use(e.pool)
}

func (e *sqliteEngine) close() error {
	var err error
	for len(e.readers) > 0 {
		err = errors.Join(err, (<-e.readers).close())
	}
	if e.writer != nil {
		err = errors.Join(err, e.writer.stop())
	}
	return errors.Join(err, e.pool.Close())
}
