package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/audit"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale"
)

// auditLease is how long one worker has for an audit, before another may try.
const auditLease = 10 * time.Minute

// Verdict is what the audit of the whole shop's books last said, for one sale's report.
type Verdict struct {
	Pending   bool      `json:"pending" doc:"An audit has been asked for. Read the report again shortly."`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	Balanced  *bool     `json:"balanced" doc:"Null until there has been an audit."`
	Failed    []string  `json:"failed" doc:"The checks that failed; flashmall audit lists their rows."`
}

// Verdict reads a sale's verdict.
func (m *Monitor) Verdict(ctx context.Context, s sale.Sale) (Verdict, error) {
	v, err := db.One(ctx, m.DB, func(v *Verdict) []any { return []any{db.JSON(&v.Failed), &v.CheckedAt, &v.Pending} },
		`SELECT failed, checked_at, due_at IS NOT NULL FROM sale_audits WHERE id = ?`, s.ID)
	if errors.Is(err, fault.ErrNotFound) {
		return Verdict{Failed: []string{}}, nil
	}
	if !v.CheckedAt.IsZero() {
		v.Balanced = new(len(v.Failed) == 0)
	}
	return v, err
}

// AskForAudit has a worker audit the books for a sale's report. That reads every order, so no request waits for it.
func (m *Monitor) AskForAudit(ctx context.Context, s sale.Sale) (Verdict, error) {
	err := m.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Upsert(ctx, "sale_audits (id, failed, due_at)", "due_at = COALESCE(due_at, excluded.due_at)", s.ID, "[]", tx.Now())
	})
	if err != nil {
		return Verdict{}, fmt.Errorf("ask for an audit: %w", err)
	}
	return m.Verdict(ctx, s)
}

// SweepAudits runs one audit for all the reports that wait for one.
func (m *Monitor) SweepAudits(ctx context.Context) error {
	due, err := db.Values[id.Sale](ctx, m.DB, `SELECT id FROM sale_audits WHERE due_at <= ? LIMIT 512`, m.DB.Now())
	if err != nil || len(due) == 0 {
		return err
	}
	taken, err := db.Writing(ctx, m.DB, func(ctx context.Context, tx *db.Tx) (int64, error) {
		return tx.Update(ctx, `UPDATE sale_audits SET due_at = ? WHERE id IN (?) AND due_at <= ?`, tx.Now().Add(auditLease), db.In(due), tx.Now())
	})
	if err != nil || taken == 0 {
		return err
	}
	began := m.DB.Now()
	report, err := audit.Run(ctx, m.DB)
	if err != nil {
		return err
	}
	failed := []string{}
	for _, check := range report.Checks {
		if check.Faults > 0 {
			failed = append(failed, check.Name)
		}
	}
	return m.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE sale_audits SET failed = ?, checked_at = ?, due_at = NULL WHERE id IN (?)`, db.JSON(failed), began, db.In(due))
	})
}
