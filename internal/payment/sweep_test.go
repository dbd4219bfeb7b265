package payment

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

func TestACallThatHangsHoldsUpNoRowThatComesDueLater(t *testing.T) {
	frozen := time.Now()
	database, err := db.Open(t.Context(), db.Options{Path: filepath.Join(t.TempDir(), "shop.db"), Now: func() time.Time { return frozen }})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	owe := func() (Refund, error) {
		return db.Writing(t.Context(), database, func(ctx context.Context, tx *db.Tx) (Refund, error) { return Owe(ctx, tx, Payment{}, 1, Late) })
	}
	hanging, err := owe()
	if err != nil {
		t.Fatal(err)
	}

	later, outcome := make(chan struct{}), errors.New("the first refund was not tried")
	err = sweep(t.Context(), database, slog.Default(), "refunds", func(_ context.Context, refund id.Refund) error {
		if refund != hanging.ID {
			close(later)
			return nil
		}
		_, outcome = owe()
		select {
		case <-later:
		case <-time.After(time.Minute):
			outcome = errors.New("the second refund waited for the first")
		}
		return nil
	})

	if err := errors.Join(err, outcome); err != nil {
		t.Error(err)
	}
}
