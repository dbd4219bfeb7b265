package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const idempotencyHeader = "Idempotency-Key"

// hot answers the routes that a whole crowd calls. A refusal from memory allocates nothing.
type hot struct {
	shop        *shop.Shop
	answers     *prometheus.CounterVec
	won, queued prometheus.Counter
	refusals    map[error]refusal
}

// refusal is a common fault, encoded ahead.
type refusal struct {
	*problem.Encoded
	count prometheus.Counter
}

func newHot(s *shop.Shop) *hot {
	answers := promauto.With(s.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "flashmall_claims_total", Help: "Claims, by their answer."}, []string{"answer"})
	h := &hot{
		shop: s, answers: answers, refusals: map[error]refusal{},
		won: answers.WithLabelValues(string(rush.Won)), queued: answers.WithLabelValues(string(rush.Queued)),
	}
	for _, f := range []*fault.Error{
		sale.ErrSoldOut, sale.ErrNotStarted, sale.ErrEnded, sale.ErrPaused, sale.ErrLimitReached,
		fault.ErrUnauthorized, fault.ErrNotFound, fault.ErrBusy,
	} {
		h.refusals[f] = refusal{problem.Of(f).Encode(), answers.WithLabelValues(f.Code)}
	}
	return h
}

// ServeHot answers the request if it is for a hot route, and reports whether it was.
func (a *API) ServeHot(ctx *fasthttp.RequestCtx) bool {
	path, ok := bytes.CutPrefix(ctx.Path(), []byte(prefix+"/offers/"))
	if !ok {
		return false
	}
	text, action, nested := bytes.Cut(path, []byte("/"))
	offer := id.Offer(0)
	if n, err := fasthttp.ParseUint(text); err == nil {
		offer = id.Offer(n)
	}
	switch {
	case !nested && (ctx.IsGet() || ctx.IsHead()):
		a.hot.state(ctx, offer)
	case string(action) == "claims" && ctx.IsPost():
		a.hot.claim(ctx, offer)
	default:
		return false
	}
	return true
}

func (h *hot) state(ctx *fasthttp.RequestCtx, offer id.Offer) {
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	o, err := h.shop.Rush.Offer(context.Background(), offer)
	if err != nil {
		problem.From(ctx, h.shop.Log, err).Encode().Send(ctx)
		return
	}
	now := h.shop.Now()
	text := append(make([]byte, 0, 192), `{"id":"`...)
	text = strconv.AppendInt(text, int64(o.ID), 10)
	text = append(append(text, `","state":"`...), o.State(now)...)
	text = strconv.AppendInt(append(text, `","available":`...), int64(o.Available), 10)
	text = strconv.AppendInt(append(text, `,"quota":`...), int64(o.Quota), 10)
	text = now.AppendFormat(append(text, `,"server_time":"`...), time.RFC3339Nano)
	sendJSON(ctx, http.StatusOK, append(text, `"}`...))
}

func (h *hot) claim(ctx *fasthttp.RequestCtx, offer id.Offer) {
	result, err := h.submit(ctx, offer)
	if err != nil {
		h.refuse(ctx, err)
		return
	}
	text := append(append(make([]byte, 0, 160), `{"id":"`...), result.ID...)
	if result.Status == rush.Queued {
		h.queued.Inc()
		sendJSON(ctx, http.StatusAccepted, append(text, `","status":"queued"}`...))
		return
	}
	h.won.Inc()
	text = strconv.AppendInt(append(text, `","status":"won","order_id":"`...), int64(result.Order), 10)
	sendJSON(ctx, http.StatusCreated, append(text, `"}`...))
}

func (h *hot) submit(ctx *fasthttp.RequestCtx, offer id.Offer) (rush.Result, error) {
	now := h.shop.Now()
	who := caller.Identify(h.shop, &ctx.Request.Header, now)
	if err := who.May(caller.Buyers); err != nil {
		return rush.Result{}, err
	}
	quantity, err := readQuantity(ctx.PostBody())
	if err != nil {
		return rush.Result{}, err
	}
	return h.shop.Rush.Claim(context.Background(), rush.Request{
		Offer: offer, Buyer: who.Buyer, Quantity: quantity, Key: ctx.Request.Header.Peek(idempotencyHeader), At: now,
	})
}

func readQuantity(text []byte) (int, error) {
	switch string(bytes.TrimSpace(text)) {
	case "", "{}", `{"quantity":1}`:
		return 1, nil
	}
	var in claimBody
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return 0, fault.Invalid("quantity", `must be a whole number, in a body such as {"quantity": 2}`)
	}
	return valueOr(in.Quantity, 1), nil
}

func (h *hot) refuse(ctx *fasthttp.RequestCtx, err error) {
	r, common := h.refusals[err]
	if !common {
		p := problem.From(ctx, h.shop.Log, err)
		r = refusal{p.Encode(), h.answers.WithLabelValues(p.Code)}
	}
	r.count.Inc()
	r.Send(ctx)
}

func sendJSON(ctx *fasthttp.RequestCtx, status int, text []byte) {
	ctx.SetStatusCode(status)
	ctx.SetContentType("application/json")
	ctx.SetBody(text)
}
