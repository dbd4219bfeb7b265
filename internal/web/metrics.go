package web

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type requestMetrics struct{ durations *prometheus.HistogramVec }

func newRequestMetrics(registry prometheus.Registerer) *requestMetrics {
	return &requestMetrics{promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "flashmall_http_request_seconds", Help: "Time to answer a request, leaving out the hot routes.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 7),
	}, []string{"route", "status"})}
}

func (m *requestMetrics) observe(route string, status int, took time.Duration) {
	m.durations.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

func (s *Server) metricsHandler() http.Handler {
	return promhttp.HandlerFor(s.shop.Metrics, promhttp.HandlerOpts{})
}

// Diagnostics serves metrics and Go's profiles with no authentication, for a private address.
func (s *Server) Diagnostics() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.metricsHandler())
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}
