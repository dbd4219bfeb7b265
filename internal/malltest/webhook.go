package malltest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"flashmall/internal/testbed"
)

// LoopbackWebhooks is the flag that lets a shop reach a Webhook.
const LoopbackWebhooks = "--webhook-networks=127.0.0.1/32"

// Webhook is a receiver on loopback. A request that is not signed with its secret fails the test.
type Webhook struct {
	ID, URL, Secret string

	client *Client
	mu     sync.Mutex
	answer func(w http.ResponseWriter, event string) bool
	events map[string]Reply
	taken  int
}

// Webhook starts a receiver and adds it to the shop, for these types of event or else for all.
func (c *Client) Webhook(types ...string) *Webhook {
	c.T.Helper()
	h := &Webhook{client: c, events: map[string]Reply{}}
	server := httptest.NewServer(h)
	c.T.Cleanup(server.Close)
	body := JSON{"url": server.URL + "/hook"}
	if types != nil {
		body["types"] = types
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	added := c.Admin("POST /receivers", body).Must(http.StatusCreated)
	h.ID, h.URL, h.Secret = added.Text("id"), added.Text("url"), added.Text("secret")
	return h
}

func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	h.mu.Lock()
	answer, secret := h.answer, h.Secret
	h.mu.Unlock()
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify(body, r.Header)
	}
	if err != nil {
		h.client.T.Errorf("a webhook's signature: %v", err)
	}
	event := r.Header.Get("webhook-id")
	if answer != nil && answer(w, event) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events[event], h.taken = Reply{Header: r.Header, Body: body, t: h.client.T, request: event}, h.taken+1
}

// Refuse has answer see each event first. When it reports that it has answered, the event is not taken. nil takes all.
func (h *Webhook) Refuse(answer func(w http.ResponseWriter, event string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = answer
}

// Fail has the receiver answer every event with a status.
func (h *Webhook) Fail(status int) {
	h.Refuse(func(w http.ResponseWriter, _ string) bool {
		w.WriteHeader(status)
		return true
	})
}

// Rekey has the receiver verify with another secret.
func (h *Webhook) Rekey(secret string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.Secret = secret
}

// Events are the events taken so far, by id.
func (h *Webhook) Events() map[string]Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.events)
}

// Taken counts the events taken so far, and then the same with repeats.
func (h *Webhook) Taken() (distinct, all int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.events), h.taken
}

// Await waits for an event.
func (h *Webhook) Await(event string) Reply {
	h.client.T.Helper()
	testbed.Eventually(h.client.T, "the webhook has "+event, func() bool { return h.Events()[event].Body != nil })
	return h.Events()[event]
}

// Receiver is how a receiver stands.
type Receiver struct {
	ID, Kind          string
	Paused            bool
	Failures, Backlog int
	GivenUp           int    `json:"given_up"`
	LastError         string `json:"last_error"`
}

// Receiver reads the receiver with an id, or the first of a kind.
func (c *Client) Receiver(idOrKind string) Receiver {
	c.T.Helper()
	var list struct{ Items []Receiver }
	c.Admin("GET /receivers", nil).Must(http.StatusOK).Into(&list)
	for _, r := range list.Items {
		if r.ID == idOrKind || r.Kind == idOrKind {
			return r
		}
	}
	c.T.Fatalf("there is no receiver %s", idOrKind)
	return Receiver{}
}

// AwaitReceiver waits until a receiver stands as wanted.
func (c *Client) AwaitReceiver(idOrKind, what string, wanted func(Receiver) bool) (r Receiver) {
	c.T.Helper()
	happened := false
	defer func() {
		if !happened {
			c.T.Logf("the receiver is %+v", r)
		}
	}()
	testbed.Eventually(c.T, "receiver "+idOrKind+" "+what, func() bool {
		r = c.Receiver(idOrKind)
		happened = wanted(r)
		return happened
	})
	return r
}

// Drained is true of a receiver for which nothing waits.
func Drained(r Receiver) bool { return r.Backlog == 0 }

// Failing is true of a receiver whose last try came to nothing.
func Failing(r Receiver) bool { return r.Failures > 0 }
