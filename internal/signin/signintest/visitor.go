// Package signintest has the other parties of a login, for tests: a browser
// with no pages, and a server that speaks for Weibo, GitHub and OpenID Connect.
package signintest

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// PublicURL is the --public-url of a shop under test. Nothing is ever sent to that host.
const PublicURL = "https://shop.test"

// Front stands where a balancer would. It hands the requests for PublicURL to each node in turn.
type Front struct {
	nodes []*malltest.Mall
	turn  atomic.Int64
}

// NewFront serves a shop, to which it adds a second node if it is a cluster.
func NewFront(m *malltest.Mall) *Front {
	f := &Front{nodes: []*malltest.Mall{m}}
	if m.Shop.Redis != nil {
		f.nodes = append(f.nodes, m.Node())
	}
	return f
}

// RoundTrip implements http.RoundTripper.
func (f *Front) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Close = true
	if strings.HasPrefix(r.URL.String(), PublicURL+"/") {
		r.URL.Scheme, r.URL.Host = "http", strings.TrimPrefix(f.next().URL, "http://")
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (f *Front) next() *malltest.Mall { return f.nodes[f.turn.Add(1)%int64(len(f.nodes))] }

// Visitor keeps the shop's cookies, and follows no redirect.
type Visitor struct {
	front *Front
	jar   http.CookieJar
}

// Visitor returns a stranger.
func (f *Front) Visitor() *Visitor {
	jar, _ := cookiejar.New(nil) // It fails for no options.
	return &Visitor{front: f, jar: jar}
}

// Fetch is malltest's, with cookies. The path may start with PublicURL.
func (v *Visitor) Fetch(route string, body any, headers ...string) malltest.Reply {
	shop, _ := url.Parse(PublicURL)
	var cookies []string
	for _, cookie := range v.jar.Cookies(shop) {
		cookies = append(cookies, cookie.String())
	}
	reply := v.front.next().Fetch("", strings.Replace(route, " "+PublicURL, " ", 1), body, append(headers, "Cookie", strings.Join(cookies, "; "))...)
	v.jar.SetCookies(shop, (&http.Response{Header: reply.Header}).Cookies())
	return reply
}

// Call is Fetch under /api/v1.
func (v *Visitor) Call(route string, body any) malltest.Reply {
	return v.Fetch(strings.Replace(route, " ", " /api/v1", 1), body)
}

// ID is the buyer who is logged in, or "".
func (v *Visitor) ID() string { return v.Call("GET /me", nil).Text("id") }

// Password is that of the accounts that SignUp makes.
const Password = "a long enough password"

// SignUp makes an account, and returns its id.
func (v *Visitor) SignUp(email string) string {
	return v.Call("POST /accounts", malltest.JSON{"email": email, "password": Password}).Must(http.StatusCreated).Text("buyer_id")
}

// Depart begins a trip at a route, is somebody at the provider, and returns the URL to which that sends the browser back.
func (v *Visitor) Depart(route string, who Person) string {
	t := v.front.nodes[0].T
	t.Helper()
	address := v.Call("POST "+route, malltest.JSON{"return_to": "/en/back?x=1"}).Must(http.StatusOK).Text("url")
	as, _ := json.Marshal(who) // It is plain data.
	request, err := http.NewRequest(http.MethodGet, address+"&as="+url.QueryEscape(string(as)), nil)
	testbed.Check(t, err)
	response, err := v.front.RoundTrip(request)
	testbed.Check(t, err)
	defer response.Body.Close()
	return response.Header.Get("Location")
}

// Return goes to the URL to which a provider sent the browser, and returns the outcome.
func (v *Visitor) Return(callback string) string {
	_, outcome, _ := strings.Cut(v.Fetch("GET "+callback, nil).Must(http.StatusSeeOther).Header.Get("Location"), "#outcome=")
	return outcome
}

// MustTravel makes a whole trip, and ends the test unless it has this outcome.
func (v *Visitor) MustTravel(route string, who Person, outcome string) {
	t := v.front.nodes[0].T
	t.Helper()
	if got := v.Return(v.Depart(route, who)); got != outcome {
		t.Fatalf("%s as %+v ended in %q, want %q", route, who, got, outcome)
	}
}
