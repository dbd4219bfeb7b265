package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

const maxAttempts = 4

var (
	errRetry  = errors.New("the transaction lost a lock")
	errExists = errors.New("already created")
)

func mysqlDialect() *dialect {
	const table = "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin"
	excluded := regexp.MustCompile(`excluded\.(\w+)`)
	return &dialect{
		goose: goose.DialectMySQL,
		ddl: template.FuncMap{
			"key": constant("BIGINT PRIMARY KEY"),
			// Even utf8mb4_bin ignores trailing spaces; bytes compare as SQLite's text does.
			"exact":     func(characters int) string { return fmt.Sprintf("VARBINARY(%d)", 4*characters) },
			"document":  constant("MEDIUMTEXT"),
			"blob":      constant("MEDIUMBLOB"),
			"table":     constant(table),
			"clustered": constant(table),
		},
		beginSnapshot: []string{
			"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
			"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
		},
		forUpdate:  " FOR UPDATE",
		skipLocked: " FOR UPDATE SKIP LOCKED",
		insert:     "INSERT INTO ",
		useIndex:   " FORCE INDEX (%s) ",
		onConflict: func(assignments string) string {
			return " ON DUPLICATE KEY UPDATE " + excluded.ReplaceAllString(assignments, "VALUES($1)")
		},
		shared:   true,
		classify: classifyMySQL,
	}
}

// errUnreachable marks the failures that count against the circuit breaker.
var errUnreachable = errors.New("no answer from the database")

func classifyMySQL(err error) error {
	if errors.Is(err, context.Canceled) {
		return unavailable(err)
	}
	answer, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return unavailable(fmt.Errorf("%w: %w", errUnreachable, err))
	}
	switch answer.Number {
	case 1062:
		return fmt.Errorf("%w: %w", ErrDuplicate, err)
	case 1205, 1213: // Lock wait timeout, deadlock.
		return unavailable(fmt.Errorf("%w: %w", errRetry, err))
	case 1050, 1060, 1061: // Table, column or index exists.
		return fmt.Errorf("%w: %w", errExists, err)
	case 1021, 1030, 1114, // Disk full, storage failure.
		1040, 1203, // Too many connections.
		1053, 1317, 1927, 4031, // Shutting down, or the session was ended.
		1158, 1159, 1160, 1161, // The link broke mid-packet.
		1180, 1290, 1836: // Commit failed; read-only after a failover.
		return unavailable(err)
	}
	return err
}

// joinedUpdate is Overwrite's statement for many rows in one round trip.
func joinedUpdate(table string, columns []string, rows int) string {
	assignments := Keys(columns, func(column string) string { return "t." + column + " = v." + column })
	return "UPDATE (SELECT ? AS " + strings.Join(columns, ", ? AS ") + ", ? AS id" +
		strings.Repeat(" UNION ALL SELECT "+repeat("?", len(columns)+1), rows-1) +
		") v STRAIGHT_JOIN " + table + " t FORCE INDEX (PRIMARY) ON t.id = v.id SET " + strings.Join(assignments, ", ")
}

type mysqlEngine struct {
	pool    *sql.DB
	dialect *dialect
	// breaker turns a dead server's slow timeouts into quick refusals.
	breaker circuitbreaker.CircuitBreaker[any]
}

func openMySQL(ctx context.Context, address string, dialect *dialect) (engine, error) {
	pool, err := mysqlPool(address)
	if err != nil {
		return nil, err
	}
	if err := pool.PingContext(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	breaker := circuitbreaker.NewBuilder[any]().WithFailureThreshold(5).WithDelay(500 * time.Millisecond).Build()
	return &mysqlEngine{pool: pool, dialect: dialect, breaker: breaker}, nil
}

func (e *mysqlEngine) read(ctx context.Context, use func(*conn) error) (err error) {
	if !e.breaker.TryAcquirePermit() {
		return unavailable(errUnreachable)
	}
	defer func() {
		if errors.Is(err, errUnreachable) {
			e.breaker.RecordFailure()
		} else {
			e.breaker.RecordSuccess()
		}
	}()
	raw, err := e.pool.Conn(ctx)
	if err != nil {
		return unavailable(classifyMySQL(err))
	}
	defer raw.Close()
	return use(&conn{raw: raw, dialect: e.dialect})
}

func (e *mysqlEngine) write(ctx context.Context, use func(context.Context, *conn) error) error {
	for attempt := 1; ; attempt++ {
		err := e.read(ctx, func(c *conn) error { return transact(ctx, c, use) })
		if !errors.Is(err, errRetry) || attempt == maxAttempts {
			return err
		}
		time.Sleep(rand.N(time.Duration(attempt) * 5 * time.Millisecond))
	}
}

func transact(ctx context.Context, c *conn, use func(context.Context, *conn) error) error {
	committed := false
	defer func() {
		if !committed {
			c.rollback(ctx)
		}
	}()
	if _, err := c.exec(ctx, "START TRANSACTION"); err != nil {
		return err
	}
	if err := use(ctx, c); err != nil {
		return err
	}
	if _, err := c.exec(ctx, "COMMIT"); err != nil {
		return fmt.Errorf("%w: %w", ErrUnclear, err)
	}
	committed = true
	return nil
}

func (e *mysqlEngine) exclusively(ctx context.Context, use func(*sql.DB) error) error {
	return e.read(ctx, func(c *conn) error {
		// The lock is the session's, and must outlast a long migration.
		if _, err := c.exec(ctx, "SET SESSION wait_timeout = 86400"); err != nil {
			return err
		}
		defer c.discard()
		got, err := Value[int](ctx, c, `SELECT COALESCE(GET_LOCK(SHA2(CONCAT('flashmall.', DATABASE()), 224), 3600), 0)`)
		if err != nil {
			return err
		}
		if got != 1 {
			return errors.New("another node has been migrating for an hour")
		}
		return use(e.pool)
	})
}

func (e *mysqlEngine) close() error { return e.pool.Close() }
