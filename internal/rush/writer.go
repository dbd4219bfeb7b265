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
)

// writer takes batches of claims to SQL, for every kind of queue.
type writer struct {
	db        *db.DB
	rules     *checkout.Hoarding
	board     *board
	log       *slog.Logger
	sizes     prometheus.Histogram
	durations prometheus.Histogram
}

func newWriter(options Options, b *board) *writer {
	metrics := promauto.With(options.Metrics)
	return &writer{
		db: options.DB, rules: options.Rules, board: b, log: options.Log,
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

// write decides claims; the caller puts the offers on the board. With an error,
// some may have been decided all the same: those whose outcome is not zero.
func (w *writer) write(ctx context.Context, claims []checkout.Claim) (checkout.Decision, error) {
	d, err := w.commit(ctx, claims)
	if err == nil || errors.Is(err, db.ErrUnavailable) || errors.Is(err, db.ErrUnclear) {
		return d, err
	}

	// SQL is up and rejects the batch, so one claim may be at fault: halve until it stands alone.
	if len(claims) == 1 {
		w.log.ErrorContext(ctx, "a claim cannot be written", "offer", claims[0].Offer, "buyer", claims[0].Buyer, "error", err)
		return w.commit(ctx, []checkout.Claim{{Identity: claims[0].Identity, Abandoned: true}})
	}
	half := len(claims) / 2
	d, err = w.write(ctx, claims[:half])
	rest, restErr := w.write(ctx, claims[half:])
	return checkout.Decision{
		Outcomes: append(d.Outcomes, rest.Outcomes...), Offers: append(d.Offers, rest.Offers...), Since: append(d.Since, rest.Since...),
	}, errors.Join(err, restErr)
}

func (w *writer) commit(ctx context.Context, claims []checkout.Claim) (checkout.Decision, error) {
	if len(claims) == 0 {
		return checkout.Decision{}, nil
	}
	began := time.Now()
	d, err := db.Writing(ctx, w.db, func(ctx context.Context, tx *db.Tx) (checkout.Decision, error) {
		return checkout.Decide(ctx, tx, w.rules, claims, w.board.claimantsOf)
	})
	if err != nil {
		return checkout.Decision{Outcomes: make([]checkout.Outcome, len(claims))}, err
	}
	w.board.remember(d)
	w.sizes.Observe(float64(len(claims)))
	w.durations.Observe(time.Since(began).Seconds())
	return d, nil
}

func decided(outcome checkout.Outcome) bool { return outcome != checkout.Outcome{} }
