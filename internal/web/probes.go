package web

import (
	"context"
	"io"
	"net/http"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

func (s *Server) addProbes() {
	ok := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, "ok\n")
	}
	s.mux.HandleFunc("GET /healthz", ok)

	s.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if s.stopping.Load() || s.shop.Ready(ctx) != nil {
			problem.Of(fault.ErrBusy.Saying("this node cannot take orders")).Write(w)
			return
		}
		ok(w, r)
	})

	metrics := s.metricsHandler()
	s.mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if err := caller.From(r.Context()).May(caller.Operators); err != nil {
			problem.From(r.Context(), s.shop.Log, err).Write(w)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}
