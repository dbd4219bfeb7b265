package api

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

// longRecord is the size from which a draw's record counts against its reader's address.
const longRecord = 64 << 10

// hotFair counts the answers of the waitlist's and the draw's hot routes.
type hotFair struct {
	joinRefusals, entryRefusals *problem.Refusals
	joined, entered             prometheus.Counter
}

func newHotFair(s *shop.Shop) (h hotFair) {
	count := func(name, help, success string) (prometheus.Counter, *problem.Refusals) {
		answers := promauto.With(s.Metrics).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"answer"})
		return answers.WithLabelValues(success), problem.NewRefusals(s.Log, answers,
			sale.ErrNotStarted, sale.ErrEnded, sale.ErrPaused, guard.ErrCaptchaRequired, fault.ErrBusy, fault.ErrRateLimited)
	}
	h.joined, h.joinRefusals = count("flashmall_waitlist_joins_total", "Requests for a place in a line, by their answer.", "joined")
	h.entered, h.entryRefusals = count("flashmall_entries_total", "Requests to enter a draw, by their answer.", "entered")
	return h
}

// serveFair is ServeHot for the waitlist and the draw.
func (h *hot) serveFair(ctx *fasthttp.RequestCtx, offer id.Offer, action []byte) bool {
	switch {
	case string(action) == "draw" && (ctx.IsGet() || ctx.IsHead()):
		if err := h.record(ctx, offer); err != nil {
			ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
			problem.From(ctx, h.shop.Log, err).Encode().Send(ctx)
		}
	case string(action) == "entries" && ctx.IsPost():
		h.fair.entryRefusals.Send(ctx, h.enter(ctx, offer))
	case string(action) == "waitlist" && ctx.IsPost():
		h.fair.joinRefusals.Send(ctx, h.join(ctx, offer))
	default:
		return false
	}
	return true
}

func (h *hot) record(ctx *fasthttp.RequestCtx, offer id.Offer) error {
	lists := string(ctx.QueryArgs().Peek("lists"))
	if lists != "" && lists != "true" && lists != "false" {
		return fault.Invalid("lists", "must be true or false")
	}
	text, err := h.shop.DrawRecord(context.Background(), offer, lists != "false")
	if err == nil && len(text) >= longRecord {
		err = h.shop.Guard.Limits.Address(caller.Address(h.shop, ctx))
	}
	if err != nil {
		return err
	}
	caller.Share(ctx.Response.Header.Set)
	sendJSON(ctx, http.StatusOK, nil)
	ctx.Response.SetBodyRaw(text)
	return nil
}

func (h *hot) enter(ctx *fasthttp.RequestCtx, offer id.Offer) error {
	buyer, now, err := h.admit(ctx)
	if err != nil {
		return err
	}
	solution, err := readSolution(ctx.PostBody())
	if err != nil {
		return err
	}
	entry, err := h.shop.Enter(context.Background(), rush.Request{Offer: offer, Buyer: buyer, At: now}, solution)
	if err != nil {
		return err
	}
	h.fair.entered.Inc()
	sendJSON(ctx, http.StatusCreated, append(hex.AppendEncode(append(make([]byte, 0, 48), `{"entry":"`...), entry[:]), `"}`...))
	return nil
}

func (h *hot) join(ctx *fasthttp.RequestCtx, offer id.Offer) error {
	buyer, now, err := h.admit(ctx)
	if err != nil {
		return err
	}
	var in joinBody
	if text := bytes.TrimSpace(ctx.PostBody()); len(text) > 0 && !decodeWhole(text, &in) {
		return fault.Invalid("body", `must be such as {"quantity": 2, "captcha": "ID:ANSWER"}, where both are optional`)
	}
	place, err := h.shop.Join(context.Background(), rush.Request{Offer: offer, Buyer: buyer, Quantity: valueOr(in.Quantity, 1), At: now}, in.Captcha)
	if err != nil {
		return err
	}
	h.fair.joined.Inc()
	text, err := json.Marshal(place)
	sendJSON(ctx, http.StatusCreated, text)
	return err
}
