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
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const idempotencyHeader = "Idempotency-Key"

// hot answers the routes that a whole crowd calls. A refusal from memory allocates nothing.
type hot struct {
	shop *shop.Shop
	fair hotFair

	claimRefusals, ticketRefusals, captchaRefusals *problem.Refusals
	won, queued, ticketsIssued, captchasIssued     prometheus.Counter
}

func newHot(s *shop.Shop) *hot {
	stage := func(name, help string) (*prometheus.CounterVec, *problem.Refusals) {
		answers := promauto.With(s.Metrics).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"answer"})
		return answers, problem.NewRefusals(s.Log, answers,
			sale.ErrSoldOut, sale.ErrNotStarted, sale.ErrEnded, sale.ErrPaused, sale.ErrLimitReached,
			guard.ErrGateFull, guard.ErrTicketRequired, guard.ErrCaptchaRequired, guard.ErrBlocked, s.Guard.Limits.ErrShutOut,
			fault.ErrUnauthorized, fault.ErrNotFound, fault.ErrBusy, fault.ErrRateLimited)
	}
	claims, claimRefusals := stage("flashmall_claims_total", "Claims, by their answer.")
	tickets, ticketRefusals := stage("flashmall_tickets_total", "Requests for a ticket, by their answer.")
	captchas, captchaRefusals := stage("flashmall_captchas_total", "Requests for a captcha, by their answer.")
	return &hot{
		shop: s, fair: newHotFair(s), claimRefusals: claimRefusals, ticketRefusals: ticketRefusals, captchaRefusals: captchaRefusals,
		won: claims.WithLabelValues(string(rush.Won)), queued: claims.WithLabelValues(string(rush.Queued)),
		ticketsIssued: tickets.WithLabelValues("issued"), captchasIssued: captchas.WithLabelValues("issued"),
	}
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
	action, ticket, ticketed := bytes.Cut(action, []byte("/"))
	switch h := a.hot; {
	case offer.Rehearsed() && !h.rehearses(ctx, action):
		problem.Of(fault.ErrNotFound).Encode().Send(ctx)
	case !nested && (ctx.IsGet() || ctx.IsHead()):
		h.state(ctx, offer)
	case !ctx.IsPost():
		return !ticketed && h.serveFair(ctx, offer, action)
	case string(action) == "claims":
		h.claimRefusals.Send(ctx, h.claim(ctx, offer, ticket))
	case string(action) == "tickets" && !ticketed:
		h.ticketRefusals.Send(ctx, h.ticket(ctx, offer))
	case string(action) == "captchas" && !ticketed:
		h.captchaRefusals.Send(ctx, h.captcha(ctx, offer))
	default:
		return !ticketed && h.serveFair(ctx, offer, action)
	}
	return true
}

func (h *hot) state(ctx *fasthttp.RequestCtx, offer id.Offer) {
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	o, err := h.shop.Rush.Offer(offer)
	if err != nil {
		problem.From(ctx, h.shop.Log, err).Encode().Send(ctx)
		return
	}
	now := h.shop.Now()
	h.shop.Live.CountView(offer, now)
	if !offer.Rehearsed() && h.shop.ReadOffer(o, now) {
		caller.Share(ctx.Response.Header.Set)
	}
	text := append(make([]byte, 0, 192), `{"id":"`...)
	text = strconv.AppendInt(text, int64(o.ID), 10)
	text = append(append(text, `","state":"`...), o.State(now)...)
	text = strconv.AppendInt(append(text, `","available":`...), int64(o.Free()), 10)
	text = strconv.AppendInt(append(text, `,"quota":`...), int64(o.Quota), 10)
	text = now.AppendFormat(append(text, `,"server_time":"`...), time.RFC3339Nano)
	sendJSON(ctx, http.StatusOK, append(text, `"}`...))
}

func (h *hot) claim(ctx *fasthttp.RequestCtx, offer id.Offer, ticket []byte) (err error) {
	buyer, now, err := h.admit(ctx)
	defer func() { h.shop.Live.Count(live.Claim, offer, buyer, err, now, ctx.Time()) }()
	if err != nil {
		return err
	}
	quantity, err := readQuantity(ctx.PostBody())
	if err != nil {
		return err
	}
	result, err := h.shop.Claim(context.Background(), rush.Request{
		Offer: offer, Buyer: buyer, Quantity: quantity, Key: ctx.Request.Header.Peek(idempotencyHeader), At: now,
	}, ticket)
	if err != nil {
		return err
	}
	text := append(append(make([]byte, 0, 160), `{"id":"`...), result.ID...)
	if result.Status == rush.Queued {
		h.queued.Inc()
		sendJSON(ctx, http.StatusAccepted, append(text, `","status":"queued"}`...))
		return nil
	}
	h.won.Inc()
	text = strconv.AppendInt(append(text, `","status":"won","order_id":"`...), int64(result.Order), 10)
	sendJSON(ctx, http.StatusCreated, append(text, `"}`...))
	return nil
}

// admit returns the buyer who sent a request, if blocks and limits let them in, and the time.
func (h *hot) admit(ctx *fasthttp.RequestCtx) (id.Buyer, time.Time, error) {
	now := h.shop.Now()
	who := caller.Identify(h.shop, &ctx.Request.Header, now)
	if strays(ctx, who.Buyer) {
		return who.Buyer, now, fault.ErrForbidden
	}
	err := who.May(caller.Buyers)
	if err == nil {
		err = h.shop.Guard.Buyer(who.Buyer)
	}
	return who.Buyer, now, err
}

func readQuantity(text []byte) (int, error) {
	switch string(bytes.TrimSpace(text)) {
	case "", "{}", `{"quantity":1}`:
		return 1, nil
	}
	var in claimBody
	if !decodeWhole(text, &in) {
		return 0, fault.Invalid("quantity", `must be a whole number, in a body such as {"quantity": 2}`)
	}
	return valueOr(in.Quantity, 1), nil
}

// decodeWhole reports whether text is one JSON value with only the members that into has.
func decodeWhole(text []byte, into any) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil && len(bytes.TrimSpace(text[decoder.InputOffset():])) == 0
}

func sendJSON(ctx *fasthttp.RequestCtx, status int, text []byte) {
	ctx.SetStatusCode(status)
	ctx.SetContentType("application/json")
	ctx.SetBody(text)
}
