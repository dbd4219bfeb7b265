package faults

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) {
	toxics.Register("tripwire", new(tripwire))
	testbed.Main(m)
}

// What the nodes send, by which a link knows when to fail.
var (
	commit  = regexp.MustCompile(`COMMIT`)
	reserve = regexp.MustCompile(`(?s)EVAL.*:offer:\d+\r\n\$6\r\n200000\r\n`)
	settle  = regexp.MustCompile(`(?s)EVAL.*\r\n\d{13}-\d+\r\n`)
)

// link is a toxiproxy in front of a store.
type link struct {
	t     *testing.T
	proxy *toxiproxy.Proxy
	// URL is the store's, through the link.
	URL  string
	trap atomic.Pointer[trap]
	// doomed means that the next reply is lost.
	doomed atomic.Bool
}

type trap struct {
	request *regexp.Regexp
	deliver bool
	left    atomic.Int64
	sprung  atomic.Int64
}

// links lets a toxic, which toxiproxy makes from JSON, find its link.
var links sync.Map

func newLink(t *testing.T, storeURL string) *link {
	t.Helper()
	store, err := url.Parse(storeURL)
	testbed.Check(t, err)
	address := fmt.Sprintf("127.0.0.1:%d", testbed.FreePort())
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := &link{t: t, proxy: toxiproxy.NewProxy(server, address, address, store.Host)}
	store.Host = address
	l.URL = store.String()
	links.Store(address, l)
	l.addToxic(fmt.Sprintf(`{"type": "tripwire", "stream": "upstream", "attributes": {"link": %q}}`, address))
	l.addToxic(fmt.Sprintf(`{"type": "tripwire", "name": "replies", "attributes": {"link": %q, "replies": true}}`, address))
	l.mend()
	t.Cleanup(l.cut)
	return l
}

func (l *link) addToxic(spec string) {
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(spec))
	testbed.Check(l.t, err)
}

// cut closes every connection and refuses new ones.
func (l *link) cut() { l.proxy.Stop() }

// hang keeps the connections open and lets no reply through.
func (l *link) hang() {
	l.addToxic(`{"name": "hang", "type": "timeout", "attributes": {"timeout": 0}}`)
}

func (l *link) mend() {
	l.trap.Store(nil)
	l.doomed.Store(false)
	l.proxy.Stop()
	if l.proxy.Toxics.GetToxic("hang") != nil {
		testbed.Check(l.t, l.proxy.Toxics.RemoveToxic(l.t.Context(), "hang"))
	}
	testbed.Check(l.t, l.proxy.Start())
}

// loseReplies delivers the next few matching requests, and after each closes the connection that the next reply is on.
func (l *link) loseReplies(request *regexp.Regexp, times int64) *trap {
	return l.arm(request, true, times)
}

// loseRequests is loseReplies that does not deliver them.
func (l *link) loseRequests(request *regexp.Regexp, times int64) *trap {
	return l.arm(request, false, times)
}

func (l *link) arm(request *regexp.Regexp, deliver bool, times int64) *trap {
	armed := &trap{request: request, deliver: deliver}
	armed.left.Store(times)
	l.trap.Store(armed)
	return armed
}

func (tr *trap) await(t *testing.T) {
	t.Helper()
	testbed.Eventually(t, "the link loses a message", func() bool { return tr.sprung.Load() > 0 })
}

// tripwire watches one direction of one connection.
type tripwire struct {
	Link    string
	Replies bool
}

func (w *tripwire) Pipe(stub *toxics.ToxicStub) {
	found, _ := links.Load(w.Link)
	l := found.(*link)
	// A connection's commit is of interest only if its transaction wrote a claim.
	wroteClaim := false
	passes := func(text string) bool {
		if w.Replies {
			return !l.doomed.Swap(false)
		}
		wroteClaim = wroteClaim && !strings.Contains(text, "START TRANSACTION") || strings.Contains(text, "INSERT INTO orders")
		tr := l.trap.Load()
		if tr == nil || tr.request == commit && !wroteClaim || !tr.request.MatchString(text) || tr.left.Add(-1) < 0 {
			return true
		}
		l.doomed.Store(tr.deliver)
		tr.sprung.Add(1)
		return tr.deliver
	}
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil || !passes(string(chunk.Data)) {
				stub.Close()
				return
			}
			stub.Output <- chunk
		}
	}
}
