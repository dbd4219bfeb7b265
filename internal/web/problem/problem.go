// Package problem is the one place where an error becomes an HTTP reply (RFC 9457).
package problem

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"strconv"

	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
)

// MediaType is the content type of every refusal.
const MediaType = "application/problem+json"

// Problem is a refusal. It may carry more members, such as order_id or field.
type Problem struct {
	_      struct{} `additionalProperties:"true"`
	Status int      `json:"status"`
	Title  string   `json:"title"`
	Code   string   `json:"code" doc:"Stable; programs should act on this."`
	Detail string   `json:"detail" doc:"For people; its wording may change."`

	more       map[string]any
	retryAfter string
}

// From turns an error into a problem. One that is not a fault is logged, and its text is kept back.
func From(ctx context.Context, log *slog.Logger, err error) *Problem {
	f := fault.As(err)
	if f == nil {
		log.ErrorContext(ctx, "a request failed", "error", err)
		return New(http.StatusInternalServerError, "internal", "something went wrong; it has been logged")
	}
	return Of(f)
}

// Of turns a fault into a problem.
func Of(f *fault.Error) *Problem {
	p := New(statusOf(f.Kind), f.Code, f.Message)
	p.more = f.Details
	if f.RetryAfter > 0 {
		p.retryAfter = strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds())))
	}
	return p
}

// New is for the refusals that belong to HTTP itself, and so have no fault.
func New(status int, code, detail string) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Code: code, Detail: detail}
}

func statusOf(kind fault.Kind) int {
	return [...]int{
		fault.KindInvalid:      http.StatusUnprocessableEntity,
		fault.KindUnauthorized: http.StatusUnauthorized,
		fault.KindForbidden:    http.StatusForbidden,
		fault.KindNotFound:     http.StatusNotFound,
		fault.KindConflict:     http.StatusConflict,
		fault.KindTooLarge:     http.StatusRequestEntityTooLarge,
		fault.KindRateLimited:  http.StatusTooManyRequests,
		fault.KindBusy:         http.StatusServiceUnavailable,
	}[kind]
}

func (p *Problem) Error() string { return p.Detail }

// MarshalJSON puts the extra members beside the standard ones.
func (p *Problem) MarshalJSON() ([]byte, error) {
	members := map[string]any{}
	maps.Copy(members, p.more)
	members["status"], members["title"], members["code"], members["detail"] = p.Status, p.Title, p.Code, p.Detail
	return json.Marshal(members)
}

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (p *Problem) ContentType(string) string { return MediaType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	headers := http.Header{}
	if p.retryAfter != "" {
		headers.Set("Retry-After", p.retryAfter)
	}
	if p.Status == http.StatusUnauthorized {
		headers.Set("WWW-Authenticate", "Bearer")
	}
	return headers
}

// Write sends the problem through net/http.
func (p *Problem) Write(w http.ResponseWriter) {
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", MediaType)
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The reply is a buffer, which cannot fail.
}

// Encoded is a problem that can be sent any number of times with no allocation.
type Encoded struct {
	status  int
	headers [][2]string
	body    []byte
}

// Encode prepares the problem for Send.
func (p *Problem) Encode() *Encoded {
	body, _ := p.MarshalJSON() // Details are ids, numbers and strings.
	e := &Encoded{status: p.Status, body: body}
	for name, values := range p.GetHeaders() {
		e.headers = append(e.headers, [2]string{name, values[0]})
	}
	return e
}

// Send sends the problem through fasthttp.
func (e *Encoded) Send(ctx *fasthttp.RequestCtx) {
	ctx.SetStatusCode(e.status)
	ctx.SetContentType(MediaType)
	for _, header := range e.headers {
		ctx.Response.Header.Set(header[0], header[1])
	}
	ctx.Response.SetBodyRaw(e.body)
}
