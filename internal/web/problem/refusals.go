package problem

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
)

// Refusals sends and counts the refusals of a route that a crowd calls. The common ones allocate nothing.
type Refusals struct {
	log    *slog.Logger
	counts *prometheus.CounterVec
	common map[*fault.Error]counted
}

type counted struct {
	*Encoded
	count prometheus.Counter
}

// NewRefusals encodes the common faults ahead. counts has one label, which takes the code.
func NewRefusals(log *slog.Logger, counts *prometheus.CounterVec, common ...*fault.Error) *Refusals {
	r := &Refusals{log: log, counts: counts, common: map[*fault.Error]counted{}}
	for _, f := range common {
		r.common[f] = counted{Of(f).Encode(), counts.WithLabelValues(f.Code)}
	}
	return r
}

// Send answers with err, unless it is nil.
func (r *Refusals) Send(ctx *fasthttp.RequestCtx, err error) {
	if err == nil {
		return
	}
	refusal, found := r.common[fault.As(err)]
	if !found {
		p := From(ctx, r.log, err)
		refusal = counted{p.Encode(), r.counts.WithLabelValues(p.Code)}
	}
	refusal.count.Inc()
	refusal.Send(ctx)
}
