package malltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Client drives a node over HTTP, whether it runs in the test or as a process.
type Client struct {
	T   testing.TB
	URL string
	// Now is the shop's clock.
	Now func() time.Time

	http *http.Client
}

// NewClient returns a client of the node at url.
func NewClient(t testing.TB, url string) *Client {
	c := &Client{T: t, URL: url, Now: time.Now, http: &http.Client{
		Timeout:       time.Minute,
		Transport:     &http.Transport{MaxIdleConnsPerHost: 256},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	t.Cleanup(c.http.CloseIdleConnections)
	return c
}

// JSON is a request body.
type JSON = map[string]any

// Reply is an answer. Status is 0 when none came, and Body then says why.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t       testing.TB
	request string
}

// Call sends "METHOD /path" under /api/v1 with a bearer token, which may be empty.
// A body that is a string or bytes goes as it is, and any other as JSON.
// headers are names and values in turn. It is safe on any goroutine.
func (c *Client) Call(token, route string, body any, headers ...string) Reply {
	method, path, _ := strings.Cut(route, " ")
	return c.Fetch(token, method+" /api/v1"+path, body, headers...)
}

// Admin is Call under /api/v1/admin, as the operator.
func (c *Client) Admin(route string, body any, headers ...string) Reply {
	method, path, _ := strings.Cut(route, " ")
	return c.Call(AdminKey, method+" /admin"+path, body, headers...)
}

// Fetch is Call for a path from the root.
func (c *Client) Fetch(token, route string, body any, headers ...string) Reply {
	reply := Reply{t: c.T, request: route}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(encode(body)))
	if err != nil {
		panic(err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply.Body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		reply.Body = []byte(err.Error())
		return reply
	}
	reply.Status, reply.Header = response.StatusCode, response.Header
	return reply
}

func encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	text, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return text
}

func (r Reply) String() string { return fmt.Sprintf("%s: %d %.500s", r.request, r.Status, r.Body) }

// Must ends the test unless the reply has this status.
func (r Reply) Must(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s, want %d", r, status)
	}
	return r
}

// MustRefuse ends the test unless the reply is a problem with this status and code.
func (r Reply) MustRefuse(status int, code string) Reply {
	r.t.Helper()
	if r.Status != status || r.Text("code") != code || r.Header.Get("Content-Type") != "application/problem+json" {
		r.t.Fatalf("%s (%s), want the problem %d %s", r, r.Header.Get("Content-Type"), status, code)
	}
	return r
}

// At returns the JSON value at a path such as "skus.0.id", or nil.
func (r Reply) At(path string) any {
	var value any
	_ = json.Unmarshal(r.Body, &value) // What is not JSON has no values.
	for step := range strings.SplitSeq(path, ".") {
		items, _ := value.([]any)
		members, _ := value.(JSON)
		if index, err := strconv.Atoi(step); err == nil && index < len(items) {
			value = items[index]
		} else {
			value = members[step]
		}
	}
	return value
}

// Text returns the string at a path, or "".
func (r Reply) Text(path string) string {
	text, _ := r.At(path).(string)
	return text
}

// Int returns the number at a path, which must be there.
func (r Reply) Int(path string) int {
	r.t.Helper()
	number, ok := r.At(path).(float64)
	if !ok {
		r.t.Errorf("%s has no number at %s", r, path)
	}
	return int(number)
}

// Into decodes the body.
func (r Reply) Into(value any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, value); err != nil {
		r.t.Fatalf("%s: %v", r, err)
	}
}
