package payment

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/payment/alipay"
)

const (
	// maxCalls is the share of the gateway's connections that each of trades, refunds and buyers' checks gets.
	maxCalls = alipay.MaxCalls / 3
	// callTimeout bounds one try. It ends before the next is due, so two workers never hold one row.
	callTimeout  = 10 * time.Second
	firstBackoff = 15 * time.Second
	maxBackoff   = time.Hour
	// patience is how many tries fail before a person is told.
	patience = 4
	// lookEvery is how often a sweep that is waiting for slow calls looks for new work.
	lookEvery = 250 * time.Millisecond
)

// sweep tries each row of a table that is due, several at once, until none is due or under way.
// A slow call holds only its own slot. A try that fails comes due again, so only the first failure is logged.
func sweep[K ~int64](ctx context.Context, database *db.DB, log *slog.Logger, table string, try func(context.Context, K) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	var logged sync.Once
	finished := make(chan struct{}, maxCalls)
	for busy := 0; ; {
		due, err := db.Values[K](ctx, database, `SELECT id FROM `+table+` WHERE due_at <= ? ORDER BY due_at LIMIT ?`, database.Now(), maxCalls-busy)
		if err == nil && len(due) > 0 {
			due, err = take(ctx, database, table, due)
		}
		if busy += len(due); err != nil || busy == 0 {
			return err
		}
		for _, row := range due {
			running.Go(func() {
				if err := try(ctx, row); err != nil && ctx.Err() == nil {
					logged.Do(func() {
						log.WarnContext(ctx, "a call to a payment provider will be tried again", "of", table, "id", row, "error", err)
					})
				}
				finished <- struct{}{}
			})
		}
		select {
		case <-finished:
			for busy--; len(finished) > 0; busy-- {
				<-finished
			}
		case <-time.After(lookEvery):
		}
	}
}

// take counts an attempt on those of the rows that are still due, and returns them. Until
// the next attempt is due they are the caller's alone, and if it dies, that one follows.
func take[K ~int64](ctx context.Context, database *db.DB, table string, ids []K) ([]K, error) {
	type row struct {
		id       K
		attempts int
	}
	return db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) ([]K, error) {
		rows, err := db.All(ctx, tx, func(r *row) []any { return []any{&r.id, &r.attempts} },
			`SELECT id, attempts FROM `+table+` WHERE id IN (?) AND due_at <= ?`+tx.SkipLocked(), db.In(ids), tx.Now())
		if err != nil {
			return nil, err
		}
		var values []any
		for _, r := range rows {
			values = append(values, r.attempts+1, tx.Now().Add(min(firstBackoff<<min(r.attempts, 16), maxBackoff)), r.id)
		}
		return db.Keys(rows, func(r row) K { return r.id }), tx.Overwrite(ctx, table, []string{"attempts", "due_at"}, values...)
	})
}
