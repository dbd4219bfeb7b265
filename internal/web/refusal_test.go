// The race detector makes sync.Pool drop items, and so allocate.
//go:build !race

package web_test

import (
	"net"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
	"flashmall/internal/web"
)

// soldOut returns a function that sends the next buyer's request to a sold-out
// offer, through a trusted proxy and past some blocks, and wants a 409.
func soldOut(t testing.TB, guard, action string, buyers int) func() {
	m := malltest.Embedded(t, "--trusted-proxies", "127.0.0.1", "--buyer-rate", "1000000")
	offer, winner := m.Offer(malltest.Offer{Terms: malltest.JSON{"guard": guard}}), m.Buyer()
	var solution any
	if guard == "captcha" {
		solution = m.Captcha(winner, offer, "").Solution(0)
	}
	m.ClaimWith(winner, m.Ticket(winner, offer, solution).Must(201)).Must(201)
	m.Admin("POST /blocks", malltest.JSON{"buyer_id": winner.ID}).Must(201)
	m.Admin("POST /blocks", malltest.JSON{"range": "198.51.100.0/24"}).Must(201)

	// A second server of the same shop needs a registry of its own.
	shop := *m.Shop
	shop.Metrics = prometheus.NewRegistry()
	server, err := web.New(&shop, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	var tokens []string
	for _, buyer := range m.Buyers(buyers) {
		tokens = append(tokens, "Bearer "+buyer.Token)
	}
	var ctx fasthttp.RequestCtx
	ctx.Init(new(fasthttp.Request), &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, nil)
	ctx.Request.Header.SetMethod(fasthttp.MethodPost)
	ctx.Request.SetRequestURI("/api/v1/offers/" + offer.ID + "/" + action)
	ctx.Request.Header.Set(fasthttp.HeaderXForwardedFor, "203.0.113.9")
	next := 0
	return func() {
		ctx.Request.Header.Set(fasthttp.HeaderAuthorization, tokens[next%buyers])
		next++
		if server.Handle(&ctx); ctx.Response.StatusCode() != fasthttp.StatusConflict {
			t.Fatal(ctx.Response.String())
		}
	}
}

func TestTheCrowdIsRefusedWithNoAllocation(t *testing.T) {
	for action, guard := range map[string]string{"claims": "none", "tickets": "ticket", "captchas": "captcha"} {
		t.Run(action, func(t *testing.T) {
			refuse := soldOut(t, guard, action, 100)
			// The node must first learn the offer's claimants.
			testbed.Eventually(t, "a refusal allocates nothing", func() bool { return testing.AllocsPerRun(1000, refuse) == 0 })
		})
	}
}

func BenchmarkSoldOut(b *testing.B) {
	refuse := soldOut(b, "none", "claims", 150_000)
	for b.Loop() {
		refuse()
	}
}
