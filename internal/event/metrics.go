package event

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	sent, failed, givenUp *prometheus.CounterVec
	backlog, age          *prometheus.GaugeVec

	mu sync.Mutex
	// measured are the labels of the receivers that the gauges show.
	measured map[[2]string]bool
}

func (r Receiver) labels() []string { return []string{r.ID.String(), string(r.Kind)} }

func newMetrics(registry prometheus.Registerer) *metrics {
	with, labels := promauto.With(registry), []string{"receiver", "kind"}
	counter := func(name, help string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		sent:    counter("flashmall_events_sent_total", "Events that a receiver took from this node."),
		failed:  counter("flashmall_event_failures_total", "Tries at sending an event that failed on this node."),
		givenUp: counter("flashmall_events_given_up_total", "Events whose delivery this node ended as failed."),
		backlog: gauge("flashmall_event_backlog", "Events that wait for a receiver, in the whole shop."),
		age:     gauge("flashmall_event_backlog_age_seconds", "How long ago the oldest of them was queued."),
	}
}

// Measure brings the gauges up to date, so that a scrape costs no query.
func (s *Service) Measure(ctx context.Context) error {
	m := s.metrics
	m.mu.Lock()
	defer m.mu.Unlock()
	standings, err := s.Receivers(ctx)
	if err != nil {
		return err
	}
	present := map[[2]string]bool{}
	for _, r := range standings {
		labels, age := r.labels(), 0.0
		if !r.OldestAt.IsZero() {
			age = s.DB.Now().Sub(r.OldestAt).Seconds()
		}
		m.backlog.WithLabelValues(labels...).Set(float64(r.Backlog))
		m.age.WithLabelValues(labels...).Set(age)
		// An alert on a rise needs the zero before it.
		m.givenUp.WithLabelValues(labels...)
		present[[2]string(labels)] = true
	}
	for labels := range m.measured {
		if present[labels] {
			continue
		}
		for _, family := range []*prometheus.MetricVec{m.sent.MetricVec, m.failed.MetricVec, m.givenUp.MetricVec, m.backlog.MetricVec, m.age.MetricVec} {
			family.DeleteLabelValues(labels[:]...)
		}
	}
	m.measured = present
	return nil
}
