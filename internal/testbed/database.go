package testbed

import (
	"path/filepath"
	"testing"

	"flashmall/internal/db"
)

// OnEveryEngine runs a test with the options of a new database on SQLite, and then on MySQL.
func OnEveryEngine(t *testing.T, test func(*testing.T, db.Options)) {
	t.Helper()
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, db.Options{Path: filepath.Join(t.TempDir(), "flashmall.db")}) })
	t.Run("mysql", func(t *testing.T) { test(t, db.Options{URL: SharedDatabase(t)}) })
}

// OpenDB opens a database until the test ends.
func OpenDB(t testing.TB, options db.Options) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), options)
	Check(t, err)
	t.Cleanup(func() { Check(t, database.Close()) })
	return database
}
