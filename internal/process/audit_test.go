package process

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flashmall/internal/audit"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestAuditSaysWhetherTheBooksBalanceBesideARunningServer(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s shop) {
		offer, buyer := s.Offer(malltest.Offer{}), s.Buyer()
		order := s.MustWin(buyer, offer)
		s.Pay(buyer, order)
		mustExit := func(code int, saying string) {
			t.Helper()
			command := append([]string{"audit"}, flagsOf(s.store)...)
			if got := run(t, command...); got.code != code || !strings.Contains(got.stdout, saying) {
				t.Errorf("%+v, want exit code %d and %q", got, code, saying)
			}
			var report audit.Report
			got := run(t, append(command, "--json")...)
			if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != code || report.Balanced != (code == 0) || len(report.Checks) == 0 {
				t.Errorf("with --json: %+v (%v), want exit code %d", got, err, code)
			}
		}
		mustExit(0, "The books balance.")

		// With the server gone, its last commits are only in SQLite's log.
		s.server.Kill()
		mustExit(0, "The books balance.")

		database, err := db.Open(t.Context(), db.Options{Path: filepath.Join(s.store.Data, "flashmall.db"), URL: s.store.Database})
		testbed.Check(t, err)
		testbed.Check(t, database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error { return tx.Exec(ctx, "DELETE FROM orders") }))
		testbed.Check(t, database.Close())
		s.startAgain()
		mustExit(1, order)
	})
}

func TestAuditExitsWith2WhenItCannotCheck(t *testing.T) {
	t.Parallel()
	mustNotCheck := func(t *testing.T, flags ...string) {
		t.Helper()
		if got := run(t, append([]string{"audit"}, flags...)...); got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, "could not check") {
			t.Errorf("audit %q: %+v", flags, got)
		}
	}
	t.Run("embedded", func(t *testing.T) {
		data := t.TempDir()
		mustNotCheck(t, "--data", data)
		if made, _ := os.ReadDir(data); len(made) > 0 {
			t.Errorf("the audit made %v", made)
		}
		for _, content := range []string{"", strings.Repeat("not a database ", 1000)} {
			testbed.Check(t, os.WriteFile(filepath.Join(data, "flashmall.db"), []byte(content), 0o600))
			mustNotCheck(t, "--data", data)
		}
	})
	t.Run("cluster", func(t *testing.T) {
		empty := testbed.SharedDatabase(t)
		mustNotCheck(t, "--database", empty)
		mustNotCheck(t, "--database", empty+"_missing")
	})
}
