package api

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/guard/puzzle"
	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

// captchaReply is what hot.captcha writes by hand.
type captchaReply struct {
	ID string `json:"id" doc:"Good for one try, by this buyer at this offer, within two minutes."`
	puzzle.Question
}

type ticketBody struct {
	Captcha string `json:"captcha,omitempty" doc:"A captcha's id, a colon, and its answer."`
}

// ticketReply is what hot.ticket writes by hand.
type ticketReply struct {
	Ticket    string    `json:"ticket"`
	ClaimURL  string    `json:"claim_url" doc:"A path on this host, for this buyer alone."`
	ExpiresAt time.Time `json:"expires_at"`
}

func (h *hot) captcha(ctx *fasthttp.RequestCtx, offer id.Offer) (err error) {
	buyer, now, err := h.admit(ctx)
	defer func() { h.shop.Live.Count(live.Captcha, offer, buyer, err, now, ctx.Time()) }()
	if err != nil {
		return err
	}
	query := ctx.QueryArgs()
	captcha, err := h.shop.Captcha(context.Background(), offer, buyer, string(query.Peek("for")) == "waitlist", string(query.Peek("audio")), now)
	if err != nil {
		return err
	}
	h.captchasIssued.Inc()
	h.prompt(ctx, buyer, captcha)
	sendJSON(ctx, http.StatusCreated, nil)
	// The picture is streamed from the pool, or every connection would keep a buffer of its size.
	parts := [][]byte{[]byte(`{"id":"` + captcha.ID + `",`), captcha.Members, []byte("}")}
	ctx.SetBodyStream((*net.Buffers)(&parts), len(parts[0])+len(parts[1])+len(parts[2]))
	return nil
}

func (h *hot) ticket(ctx *fasthttp.RequestCtx, offer id.Offer) (err error) {
	buyer, now, err := h.admit(ctx)
	defer func() { h.shop.Live.Count(live.Ticket, offer, buyer, err, now, ctx.Time()) }()
	if err != nil {
		return err
	}
	solution, err := readSolution(ctx.PostBody())
	if err != nil {
		return err
	}
	ticket, err := h.shop.Ticket(context.Background(), offer, buyer, solution, now)
	if err != nil {
		return err
	}
	h.ticketsIssued.Inc()
	text := append(append(make([]byte, 0, 256), `{"ticket":"`...), ticket.Token...)
	text = strconv.AppendInt(append(text, `","claim_url":"`+prefix+"/offers/"...), int64(offer), 10)
	text = append(append(text, "/claims/"...), ticket.Token...)
	text = ticket.ExpiresAt.AppendFormat(append(text, `","expires_at":"`...), time.RFC3339Nano)
	sendJSON(ctx, http.StatusCreated, append(text, `"}`...))
	return nil
}

func readSolution(text []byte) (string, error) {
	if text = bytes.TrimSpace(text); len(text) == 0 || string(text) == "{}" {
		return "", nil
	}
	var in ticketBody
	if !decodeWhole(text, &in) {
		return "", fault.Invalid("captcha", `must be a string, in a body such as {"captcha": "ID:ANSWER"}`)
	}
	return in.Captcha, nil
}

func (a *API) guardRoutes() {
	a.describeGate()
	operators, blocks := a.as(caller.Operators, "Blocks"), a.shop.Guard.Blocks
	route(operators, "POST /blocks", http.StatusCreated, "Block a buyer or a range of addresses, on every node",
		func(ctx context.Context, in *body[newBlock]) (guard.Block, error) {
			b := in.Body
			return blocks.Add(ctx, guard.Block{Buyer: b.Buyer, Range: b.Range, Reason: b.Reason}, valueOr(b.Seconds, guard.MaxBlockSeconds))
		})
	route(operators, "GET /blocks", http.StatusOK, "List the blocks in force",
		func(ctx context.Context, in *Paging) (List[guard.Block], error) {
			return listed(blocks.List(ctx, in.page()))
		})
	action(operators, "DELETE /blocks/{id}", "Lift a block",
		func(ctx context.Context, in *Ref[guard.BlockID]) error { return blocks.Lift(ctx, in.ID()) })
}

type newBlock struct {
	Buyer   id.Buyer `json:"buyer_id,omitempty"`
	Range   string   `json:"range,omitempty" example:"203.0.113.0/24" doc:"An address or a CIDR range. Give this or buyer_id."`
	Reason  string   `json:"reason,omitempty"`
	Seconds *int64   `json:"seconds,omitempty" doc:"By default, until it is lifted."`
}

// describeGate documents the guard's routes, which never reach huma.
func (a *API) describeGate() {
	buyers := a.as(caller.Buyers, "Claims")
	responses := func(reply any) map[string]*huma.Response {
		return map[string]*huma.Response{
			"201": {Description: "Created", Content: a.content("application/json", reply)},
			"409": {Description: "As a claim would be refused, or gate_full.", Content: a.content(problem.MediaType, problem.Problem{})},
		}
	}
	captcha := buyers.operation("POST /offers/{id}/captchas", http.StatusCreated, "Get a slider puzzle, or spoken digits")
	captcha.Parameters = []*huma.Param{{
		Name: "audio", In: "query", Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{"zh", "en"}},
		Description: "Ask for digits spoken in this language, instead of a picture.",
	}, {
		Name: "for", In: "query", Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{"waitlist"}},
		Description: "Ask for a puzzle to join the line with, which is put also when nothing is free.",
	}}
	captcha.Responses = responses(captchaReply{})
	a.describe(captcha)

	ticket := buyers.operation("POST /offers/{id}/tickets", http.StatusCreated, "Get a ticket, and with it the URL to claim at")
	ticket.RequestBody = &huma.RequestBody{Content: a.content("application/json", ticketBody{})}
	ticket.Responses = responses(ticketReply{})
	a.describe(ticket)
}
