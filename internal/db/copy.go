package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// KindFact names the fact that says what a database holds. It is Unfinished while a copy is being made into it.
const (
	KindFact   = "kind"
	Unfinished = "unfinished copy"
)

const (
	copyWriters = 4
	// copyBytes keeps a statement well below the server's max_allowed_packet.
	copyBytes = 1 << 20
)

// Copy is an SQLite shop on its way into MySQL. Until Finish, no server starts
// on the target, and a new Copy takes it for empty.
type Copy struct {
	// To is the caller's to close.
	To *DB
	// Rows is how many there are to copy.
	Rows int

	from   *DB
	tables []string
	counts map[string]int
}

// StartCopy creates the tables in the empty database at url. Nothing may write to from until the copy is finished.
func StartCopy(ctx context.Context, from *DB, url string) (*Copy, error) {
	tables, err := Values[string](ctx, from, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	if err := checkEmpty(ctx, url, tables); err != nil {
		return nil, err
	}
	c := &Copy{from: from, tables: slices.DeleteFunc(tables, func(table string) bool { return table == versionTable })}
	if c.counts, err = c.count(ctx, from); err != nil {
		return nil, err
	}
	for _, count := range c.counts {
		c.Rows += count
	}
	if c.To, err = Open(ctx, Options{URL: url}); err != nil {
		return nil, err
	}
	kind, err := c.To.Fact(ctx, KindFact, Unfinished)
	if err == nil && kind != Unfinished {
		err = errHoldsShop
	}
	if err != nil {
		return nil, errors.Join(err, c.To.Close())
	}
	return c, nil
}

var errHoldsShop = errors.New("the database already holds a shop; create an empty one")

// checkEmpty looks before the migrations would write anything.
func checkEmpty(ctx context.Context, url string, ours []string) error {
	dialect := mysqlDialect()
	engine, err := openMySQL(ctx, url, dialect)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	target := &DB{engine: engine, dialect: dialect}
	defer target.Close()
	theirs, err := Values[string](ctx, target, `SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()`)
	for _, table := range theirs {
		if !slices.Contains(ours, table) || !slices.Contains(theirs, versionTable) {
			return fmt.Errorf("the database is not empty: it has the table %s", table)
		}
	}
	if err != nil || !slices.Contains(theirs, "facts") {
		return err
	}
	kinds, err := Values[string](ctx, target, `SELECT content FROM facts WHERE name = ? AND content <> ?`, KindFact, Unfinished)
	if len(kinds) > 0 {
		return errHoldsShop
	}
	return err
}

// copied names a table's rows, apart from the one that Finish writes.
func copied(table string) string {
	if table == "facts" {
		return "facts WHERE name <> '" + KindFact + "'"
	}
	return "`" + table + "`"
}

func (c *Copy) count(ctx context.Context, d *DB) (map[string]int, error) {
	counts := map[string]int{}
	return counts, d.Snapshot(ctx, func(q Querier) (err error) {
		for _, table := range c.tables {
			if counts[table], err = Value[int](ctx, q, `SELECT COUNT(*) FROM `+copied(table)); err != nil {
				return fmt.Errorf("count %s: %w", table, err)
			}
		}
		return nil
	})
}

// Tables copies every table and compares the counts. wrote hears of each batch, one call at a time.
func (c *Copy) Tables(ctx context.Context, wrote func(rows int)) error {
	for _, table := range c.tables {
		if err := c.table(ctx, table, wrote); err != nil {
			return fmt.Errorf("copy %s: %w", table, err)
		}
	}
	arrived, err := c.count(ctx, c.To)
	for _, table := range c.tables {
		if err == nil && arrived[table] != c.counts[table] {
			err = fmt.Errorf("%s has %d rows, and its copy %d", table, c.counts[table], arrived[table])
		}
	}
	return err
}

func (c *Copy) table(ctx context.Context, table string, wrote func(rows int)) error {
	// The migrations put rows into some tables, and so may an earlier attempt have.
	empty := "TRUNCATE TABLE "
	if table == "facts" {
		empty = "DELETE FROM "
	}
	if err := c.To.engine.read(ctx, func(to *conn) error { _, err := to.exec(ctx, empty+copied(table)); return err }); err != nil {
		return err
	}
	columns, err := Values[string](ctx, c.from, `SELECT name FROM pragma_table_info(?)`, table)
	if err != nil {
		return err
	}
	list := "`" + strings.Join(columns, "`, `") + "`"

	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(copyWriters)
	var reporting sync.Mutex
	var batch []any
	var size int
	send := func() {
		values := batch
		batch, size = nil, 0
		writers.Go(func() error {
			err := c.To.Write(writing, func(ctx context.Context, tx *Tx) error { return tx.Insert(ctx, "`"+table+"` ("+list+")", values...) })
			if err == nil {
				reporting.Lock()
				defer reporting.Unlock()
				wrote(len(values) / len(columns))
			}
			return err
		})
	}
	err = c.from.Snapshot(writing, func(q Querier) error {
		places := make([]any, len(columns))
		return Each(writing, q, func(row Row) error {
			batch = append(batch, make([]any, len(columns))...)
			values := batch[len(batch)-len(columns):]
			for i := range values {
				places[i] = &values[i]
			}
			err := row.Scan(places...)
			for i, value := range values {
				switch value := value.(type) {
				case string:
					size += len(value)
				case []byte:
					// An empty blob is read as nil, which would be written as NULL.
					size, values[i] = size+len(value), append([]byte{}, value...)
				}
			}
			if size >= copyBytes || len(batch) == 2*maxSentRows*len(columns) {
				send()
			}
			return err
		}, "SELECT "+list+" FROM "+copied(table))
	})
	if err == nil && len(batch) > 0 {
		send()
	}
	if failed := writers.Wait(); failed != nil {
		return failed
	}
	return err
}

// Finish lets servers start on the copy.
func (c *Copy) Finish(ctx context.Context) error {
	kind, err := Value[string](ctx, c.from, `SELECT content FROM facts WHERE name = ?`, KindFact)
	if err != nil {
		return fmt.Errorf("read the shop's kind: %w", err)
	}
	return c.To.Write(ctx, func(ctx context.Context, tx *Tx) error {
		return tx.UpdateOne(ctx, `UPDATE facts SET content = ? WHERE name = ?`, kind, KindFact)
	})
}
