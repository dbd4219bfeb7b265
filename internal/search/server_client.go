package search

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"

	"flashmall/internal/db"
)

const (
	writeTimeout = 30 * time.Second
	maxReply     = 128 << 20
	maxSearches  = 64
)

// object is a piece of a request's JSON.
type object = map[string]any

// server is an Elasticsearch or OpenSearch server, spoken to in the plain JSON that both take.
type server struct {
	base *url.URL
	http *http.Client
	// alias is what searches name. A generation's index is alias-NUMBER.
	alias   string
	breaker circuitbreaker.CircuitBreaker[any]
}

func openServer(ctx context.Context, address string, database *db.DB) (*server, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery != "" {
		return nil, errors.New("--search must be a URL such as http://USER:PASS@HOST:9200")
	}
	// Shops that share a server must not share an index.
	alias, err := database.Fact(ctx, "name in search", "flashmall-"+strings.ToLower(rand.Text()[:10]))
	return &server{
		base: base, alias: alias,
		http: &http.Client{Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxConnsPerHost: maxSearches, MaxIdleConnsPerHost: maxSearches, IdleConnTimeout: time.Minute,
		}},
		breaker: circuitbreaker.NewBuilder[any]().WithFailureThreshold(3).WithDelay(time.Second).Build(),
	}, err
}

func (s *server) close() error {
	s.http.CloseIdleConnections()
	return nil
}

// refusal is the server's error, for a request or for one item of a bulk.
type refusal struct {
	status int
	Type   string `json:"type"`
	Reason string `json:"reason"`
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the search server answered %d %s: %.300s", r.status, r.Type, r.Reason)
}

// Is makes a missing index errLost.
func (r *refusal) Is(target error) bool {
	return target == errLost && r.Type == "index_not_found_exception"
}

// refused reports whether err is the server's answer with this status.
func refused(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

// call sends "METHOD /path?query". A body of bytes is lines of JSON. reply may be nil.
func (s *server) call(ctx context.Context, route string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	content, lines := body.([]byte)
	mediaType := "application/x-ndjson"
	if !lines && body != nil {
		content, _ = json.Marshal(body) // It holds only maps, lists, strings and numbers.
		mediaType = "application/json"
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(s.base.String(), "/")+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", mediaType)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		failure := struct{ Error *refusal }{&refusal{status: response.StatusCode}}
		cause := failure.Error
		_ = json.Unmarshal(answer, &failure) // A proxy's page, or a missing document, has only its status.
		return cause
	case reply == nil:
		return nil
	}
	return json.Unmarshal(answer, reply)
}
