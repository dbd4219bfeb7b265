package malltest

import (
	"context"
	"testing"

	"flashmall/internal/node"
)

// Audit fails the test unless the books balance now. Every shop is also audited when its test ends.
func (m *Mall) Audit() {
	m.T.Helper()
	Audit(m.T, m.Store)
}

// SkipFinalAudit is for a test that damages the books, or leaves the database down.
func (m *Mall) SkipFinalAudit() { m.world.unaudited = true }

// Audit fails the test unless the books in a store balance.
func Audit(t testing.TB, store node.Store) {
	t.Helper()
	report, err := store.Audit(context.Background())
	if err != nil {
		t.Errorf("audit: %v", err)
	} else if !report.Balanced {
		t.Errorf("the books do not balance:\n%s", report)
	}
}

// auditAtEnd is called before the first node starts, and so acts after the last has stopped.
func (w *world) auditAtEnd(t testing.TB) {
	t.Cleanup(func() {
		if len(w.malls) > 0 && !w.unaudited {
			Audit(t, w.malls[0].Store)
		}
	})
}
