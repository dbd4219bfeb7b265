package rush

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/sale"
)

// writer takes batches of claims to SQL, for every kind of queue.
type writer struct {
	db        *db.DB
	board     *board
	log       *slog.Logger
	sizes     prometheus.Histogram
	durations prometheus.Histogram
}

func newWriter(options Options, b *board) *writer {
	metrics := promauto.With(options.Metrics)
	return &writer{
		db: options.DB, board: b, log: options.Log,
		sizes: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "flashmall_claim_batch_size", Help: "Claims decided in one transaction.",
			Buckets: prometheus.ExponentialBuckets(1, 4, 7),
		}),
		durations: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "flashmall_claim_batch_seconds", Help: "Time to decide and commit one batch.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2, 14),
		}),
	}
}

// write decides claims, and returns an outcome for each and the offers that
// changed. With an error, some claims may have been decided all the same: those
// are the ones whose outcome is not zero.
func (w *writer) write(ctx context.Context, claims []checkout.Claim) ([]checkout.Outcome, []sale.Offer, error) {
	outcomes, changed, err := w.commit(ctx, claims)
	if err == nil || errors.Is(err, db.ErrUnavailable) || errors.Is(err, db.ErrUnclear) {
		return outcomes, changed, err
	}

	// SQL is up and rejects the batch, so one claim may be at fault: halve until it stands alone.
	if len(claims) == 1 {
		w.log.ErrorContext(ctx, "a claim cannot be written", "offer", claims[0].Offer, "buyer", claims[0].Buyer, "error", err)
		return w.commit(ctx, []checkout.Claim{{Identity: claims[0].Identity, Abandoned: true}})
	}
	half := len(claims) / 2
	outcomes, changed, err = w.write(ctx, claims[:half])
	rest, changedByRest, restErr := w.write(ctx, claims[half:])
	return append(outcomes, rest...), append(changed, changedByRest...), errors.Join(err, restErr)
}

func (w *writer) commit(ctx context.Context, claims []checkout.Claim) (outcomes []checkout.Outcome, changed []sale.Offer, err error) {
	began := time.Now()
	err = w.db.Write(ctx, func(ctx context.Context, tx *db.Tx) (err error) {
		outcomes, changed, err = checkout.Decide(ctx, tx, claims)
		return err
	})
	if err != nil {
		return make([]checkout.Outcome, len(claims)), nil, err
	}
	w.board.show(changed)
	w.sizes.Observe(float64(len(claims)))
	w.durations.Observe(time.Since(began).Seconds())
	return outcomes, changed, nil
}

func decided(outcome checkout.Outcome) bool { return outcome != checkout.Outcome{} }
