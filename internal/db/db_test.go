package db_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"flashmall/internal/db"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var errRefused = errors.New("refused")

func exec(t *testing.T, database *db.DB, statement string) {
	t.Helper()
	testbed.Check(t, database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error { return tx.Exec(ctx, statement) }))
}

// openNumbers opens a database with one more table, to play with.
func openNumbers(t *testing.T, options db.Options) *db.DB {
	t.Helper()
	database := testbed.OpenDB(t, options)
	exec(t, database, "CREATE TABLE numbers (id BIGINT PRIMARY KEY, n BIGINT NOT NULL)")
	return database
}

func mustRead(t *testing.T, q db.Querier, want []int, query string, args ...any) {
	t.Helper()
	if got, err := db.Values[int](t.Context(), q, query, args...); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s gives %v (%v), want %v", query, got, err, want)
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		database := openNumbers(t, options)
		exec(t, database, "INSERT INTO numbers VALUES (1, 0)")

		err := database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
			tx.AfterCommit(func() { t.Error("a write that failed was announced") })
			return errors.Join(tx.Insert(ctx, "numbers (id, n)", 2, 0), tx.Insert(ctx, "numbers (id, n)", 1, 0))
		})

		if !errors.Is(err, db.ErrDuplicate) {
			t.Errorf("the error is %v, want a duplicate", err)
		}
		mustRead(t, database, []int{1}, "SELECT id FROM numbers")
	})
}

func TestConcurrentWritesStandOrFallAloneAndLoseNoUpdate(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		database := openNumbers(t, options)
		exec(t, database, "INSERT INTO numbers VALUES (0, 0)")

		var kept []int
		var writing sync.WaitGroup
		for i := 1; i <= 90; i++ {
			var want error
			if i%3 == 0 {
				want = errRefused
			} else {
				kept = append(kept, i)
			}
			writing.Go(func() {
				err := database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
					count, err := db.Value[int](ctx, tx, "SELECT n FROM numbers WHERE id = 0"+tx.ForUpdate())
					if err != nil {
						return err
					}
					return errors.Join(tx.Overwrite(ctx, "numbers", []string{"n"}, count+1, 0), tx.Insert(ctx, "numbers (id, n)", i, 0), want)
				})
				if !errors.Is(err, want) {
					t.Errorf("write %d gives %v, want %v", i, err, want)
				}
			})
		}
		writing.Wait()

		mustRead(t, database, kept, "SELECT id FROM numbers WHERE id > 0 ORDER BY id")
		mustRead(t, database, []int{len(kept)}, "SELECT n FROM numbers WHERE id = 0")
	})
}

func TestAPanicInOneWriteDoesNotStopSQLitesWriter(t *testing.T) {
	t.Parallel()
	database := openNumbers(t, db.Options{Path: t.TempDir() + "/shop.db"})

	err := database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
		panic(fmt.Sprint("boom ", tx.Insert(ctx, "numbers (id, n)", 1, 0)))
	})
	exec(t, database, "INSERT INTO numbers VALUES (2, 0)")

	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("the error is %v", err)
	}
	mustRead(t, database, []int{2}, "SELECT id FROM numbers")
}

func TestASnapshotDoesNotSeeLaterWrites(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		database := openNumbers(t, options)

		testbed.Check(t, database.Snapshot(t.Context(), func(q db.Querier) error {
			mustRead(t, q, nil, "SELECT id FROM numbers")
			exec(t, database, "INSERT INTO numbers VALUES (1, 0)")
			mustRead(t, q, nil, "SELECT id FROM numbers")
			return nil
		}))

		mustRead(t, database, []int{1}, "SELECT id FROM numbers")
	})
}

func TestManyRowsAreWrittenWhateverTheirNumber(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		database := openNumbers(t, options)
		for _, count := range []int{0, 1, 3, 65, 1025} {
			var ids, doubles []int
			var rows, changes []any
			for i := range count {
				ids, doubles = append(ids, i), append(doubles, 2*i)
				rows, changes = append(rows, i, -1), append(changes, 2*i, i)
			}

			testbed.Check(t, database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
				return errors.Join(tx.Exec(ctx, "DELETE FROM numbers"), tx.Insert(ctx, "numbers (id, n)", rows...),
					tx.Overwrite(ctx, "numbers", []string{"n"}, changes...))
			}))

			mustRead(t, database, doubles, "SELECT n FROM numbers WHERE id IN (?) AND n >= ? ORDER BY id", db.In(ids), 0)
		}
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		exec(t, testbed.OpenDB(t, options), "INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, 1)")

		for _, options.ReadOnly = range []bool{false, true} {
			if _, err := db.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), "upgrade flashmall") {
				t.Errorf("with %+v, the error is %v", options, err)
			}
		}
	})
}
