package rehearse

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	timeout = 30 * time.Second
	// noAnswer is the code of a request that got none.
	noAnswer = "no_answer"
)

// client calls one shop, and follows no redirect.
type client struct {
	base, key string
	http      *fasthttp.Client
}

func newClient(o Options) *client {
	const maxReply = 16 << 20
	return &client{base: strings.TrimSuffix(o.URL, "/") + "/api/v1", key: o.AdminKey, http: &fasthttp.Client{
		// A double click takes a second connection, and the operator a few.
		Name: "flashmall-rehearse", MaxConnsPerHost: 2*o.Connections + 8, MaxConnWaitTimeout: timeout,
		DialDualStack: true, MaxResponseBodySize: maxReply,
	}}
}

func (c *client) close() { c.http.CloseIdleConnections() }

// request is a call under /api/v1. key is its idempotency key, if it has one.
type request struct{ method, path, token, key, body string }

// do lends the answer to read, if one comes.
func (c *client) do(r request, read func(*fasthttp.Response)) error {
	req, resp := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(req)
	defer fasthttp.ReleaseResponse(resp)
	req.Header.SetMethod(r.method)
	req.SetRequestURI(c.base + r.path)
	req.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+r.token)
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	if r.body != "" {
		req.Header.SetContentType("application/json")
		req.SetBodyString(r.body)
	}
	err := c.http.DoTimeout(req, resp, timeout)
	if err == nil {
		read(resp)
	}
	return err
}

// refusal is an answer other than success.
type refusal struct {
	Status int `json:"-"`
	Detail string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the shop answered %d: %.200q", r.Status, cmp.Or(r.Detail, http.StatusText(r.Status)))
}

// passing reports whether the same request may do better later.
func passing(status int) bool {
	return status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// admin calls an operator's route, and decodes its answer unless into is nil.
func (c *client) admin(ctx context.Context, method, path, body string, into any) error {
	return c.insist(ctx, request{method: method, path: "/admin" + path, token: c.key, body: body}, into)
}

// insist tries a few times while the shop is busy.
func (c *client) insist(ctx context.Context, r request, into any) error {
	const maxTries = 4
	for tries := 1; ; tries++ {
		var status int
		var failure error
		err := c.do(r, func(resp *fasthttp.Response) {
			if status = resp.StatusCode(); status >= http.StatusMultipleChoices {
				refused := &refusal{Status: status}
				_ = json.Unmarshal(resp.Body(), refused) // A proxy refuses in HTML.
				failure = refused
			} else if into != nil {
				failure = json.Unmarshal(resp.Body(), into)
			}
		})
		if !passing(status) || tries == maxTries || !sleep(ctx, time.Duration(tries)*250*time.Millisecond) {
			return cmp.Or(err, failure)
		}
	}
}
