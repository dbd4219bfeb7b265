// Package worker runs a node's recurring jobs.
//
// A job keeps no state: deadlines are columns, so after any downtime the next
// sweep finds all that came due, and any number of nodes may sweep at once.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"flashmall/internal/order"
	"flashmall/internal/shop"
)

// Job is work done in short steps. A step reports whether more is waiting.
type Job struct {
	Name  string
	Every time.Duration
	Step  func(context.Context) (bool, error)
}

// Upkeep are the jobs that keep one node's memory current.
func Upkeep(s *shop.Shop) []Job {
	return slices.Concat(guardUpkeep(s.Guard), searchUpkeep(s), liveUpkeep(s.Live), []Job{
		{"refresh offers", 250 * time.Millisecond, Whole(s.Rush.Refresh)},
		{"reload offers", 5 * time.Second, Whole(s.Rush.Reload)},
		{"settle owed claims", 250 * time.Millisecond, Whole(s.Rush.SettleOwed)},
		{"poll revoked tokens", 250 * time.Millisecond, Whole(s.Accounts.PollRevocations)},
		{"reload revoked tokens", 5 * time.Minute, Whole(s.Accounts.ReloadRevocations)},
		{"refresh the staff", 250 * time.Millisecond, Whole(s.Staff.Refresh)},
		{"refresh the shop's profile", 250 * time.Millisecond, Whole(s.RefreshProfile)},
		{"poll invalidations", 250 * time.Millisecond, Whole(s.Caches.Poll)},
		{"survey hot keys", 500 * time.Millisecond, Whole(s.Caches.Survey)},
		{"feature sale items", time.Second, Whole(s.FeatureSaleItems)},
		{"renew the node number", time.Minute, Whole(s.DB.RenewLease)},
	})
}

// Sweeps are the jobs that act on the whole shop.
func Sweeps(s *shop.Shop) []Job {
	return slices.Concat(eventSweeps(s.Events), signInSweeps(s), []Job{
		{"ask about payments", 250 * time.Millisecond, Whole(s.Checkout.SweepTrades)},
		{"lapse unpaid orders", 250 * time.Millisecond, s.Checkout.SweepLapsed},
		{"file a rush's orders", 250 * time.Millisecond, func(ctx context.Context) (bool, error) { return order.File(ctx, s.DB) }},
		{"receive shipped orders", 5 * time.Second, s.Checkout.SweepReceived},
		{"end interrupted imports", time.Second, s.Bulk.Sweep},
		{"prune guest carts", 10 * time.Minute, s.Checkout.Carts.Prune},
		{"make draws", 500 * time.Millisecond, s.Checkout.SweepDraws},
		{"serve waitlists", 250 * time.Millisecond, s.Checkout.SweepLines},
		{"close spent draws", 500 * time.Millisecond, s.Checkout.SweepSpentDraws},
		{"close ended offers", 500 * time.Millisecond, s.SweepEnded},
		{"send refunds", time.Second, Whole(s.Checkout.SweepRefunds)},
		{"relay the outbox", 200 * time.Millisecond, s.Outbox.Sweep},
		{"prune invalidations", 10 * time.Second, s.Caches.Prune},
		{"remove rehearsals", 500 * time.Millisecond, s.SweepRehearsals},
		{"audit for reports", time.Second, Whole(s.Live.SweepAudits)},
		{"prune nodes' readings", time.Minute, s.Live.Prune},
		{"prune the change log", time.Hour, s.Staff.PruneChanges},
		{"prune revoked tokens", time.Hour, s.Accounts.PruneRevocations},
	})
}

// Whole is the step of a job that does all its work at once.
func Whole(do func(context.Context) error) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) { return false, do(ctx) }
}

// Run repeats each job on a goroutine of its own, until ctx ends.
func Run(ctx context.Context, log *slog.Logger, metrics prometheus.Registerer, jobs []Job) {
	failures := promauto.With(metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "flashmall_job_failures_total", Help: "Runs of a recurring job that failed."}, []string{"name"})
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job.repeat(ctx, log, failures.WithLabelValues(job.Name)) })
	}
	running.Wait()
}

// Once runs each job until it has nothing left to do.
func Once(ctx context.Context, jobs []Job) error {
	var failures error
	for _, job := range jobs {
		if err := job.drain(ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", job.Name, err))
		}
	}
	return failures
}

func (j Job) drain(ctx context.Context) error {
	for {
		if more, err := j.Step(ctx); err != nil || !more {
			return err
		}
	}
}

// repeat logs a failure at most once a minute, so that an outage does not flood the log.
func (j Job) repeat(ctx context.Context, log *slog.Logger, failures prometheus.Counter) {
	ticker := time.NewTicker(j.Every)
	defer ticker.Stop()
	var reportedAt time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := j.drain(ctx)
		if err != nil {
			failures.Inc()
		}
		switch {
		case ctx.Err() != nil:
		case err != nil && time.Since(reportedAt) > time.Minute:
			log.ErrorContext(ctx, "a job is failing", "job", j.Name, "error", err)
			reportedAt = time.Now()
		case err == nil && !reportedAt.IsZero():
			log.InfoContext(ctx, "a job has recovered", "job", j.Name)
			reportedAt = time.Time{}
		}
	}
}
