package conformance

import (
	"fmt"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

const forwardedFor = "X-Forwarded-For"

func TestOnlyTheFlooderBehindACampusAddressIsLimited(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, flooder, campus := m.Offer(malltest.Offer{Quota: 201}), m.Buyer(), m.Buyers(200)
		var flood malltest.Reply
		for i := 0; i < 20_000 && flood.Header.Get("Retry-After") != "60"; i++ {
			flood = m.Call(flooder.Token, "POST /offers/"+offer.ID+"/claims", nil, forwardedFor, fmt.Sprintf("198.51.%d.%d", i/256, i%256))
		}
		if flood.MustRefuse(429, "rate_limited").Header.Get("Retry-After") != "60" {
			t.Errorf("the flooder was never shut out: %s", flood)
		}
		m.Call(flooder.Token, "GET /me", nil).MustRefuse(429, "rate_limited")

		if got := countReplies(malltest.Together(200, func(i int) malltest.Reply { return m.Claim(campus[i], offer, nil) })); got["ok"] != 200 {
			t.Errorf("the campus met %v", got)
		}
	})
}

func TestFiftyClicksAreNoOffence(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
		clicks := malltest.Together(50, func(int) malltest.Reply { return m.Claim(buyer, offer, nil, "Idempotency-Key", "one") })
		if got := countReplies(clicks); got["ok"] != 50 {
			t.Fatalf("fifty clicks met %v", got)
		}
		m.Pay(buyer, clicks[0].Text("order_id"))
	})
}

func TestForwardedForCountsOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	// The sign-ups are malformed, so that they reach the limit without hashing anything.
	signUps := func(m *malltest.Mall, header string) map[string]int {
		return countReplies(malltest.Together(200, func(i int) malltest.Reply {
			return m.Call("", "POST /accounts", "{}", forwardedFor, fmt.Sprintf(header, i))
		}))
	}
	direct := malltest.Embedded(t, "--address-rate", "1")
	proxied := malltest.Embedded(t, "--address-rate", "1", "--trusted-proxies", "127.0.0.1,10.0.0.0/8")
	for _, c := range []struct {
		name, header string
		mall         *malltest.Mall
		limited      bool
	}{
		{"no proxy is trusted", "198.51.100.%d", direct, true},
		{"many clients", "198.51.100.%d, 10.1.2.3", proxied, false},
		{"many clients with ports", "[2001:db8:%x::1]:4000", proxied, false},
		{"one client who invents hops", "198.51.100.%d, 203.0.113.9, 10.1.2.3", proxied, true},
		{"one IPv6 network", "2001:db8:ffff::%x", proxied, true},
		{"nonsense", "client-%d", proxied, true},
	} {
		if got := signUps(c.mall, c.header); (got["rate_limited"] > 0) != c.limited || got["rate_limited"]+got["invalid"] != 200 {
			t.Errorf("%s: %v", c.name, got)
		}
	}
	direct.Call(direct.Buyer().Token, "GET /me", nil).Must(200)
	if got := signUps(malltest.Embedded(t), "198.51.100.%d"); got["invalid"] != 200 {
		t.Errorf("by default, 200 sign-ups from one address met %v", got)
	}
}

func TestATokenDoesNotLiftTheLimitOnAnAddress(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t, "--address-rate", "1")
	buyers := m.Buyers(200)
	for _, route := range []string{"POST /accounts", "POST /login"} {
		got := countReplies(malltest.Together(200, func(i int) malltest.Reply { return m.Call(buyers[i].Token, route, "{}") }))
		if got["rate_limited"] == 0 {
			t.Errorf("%s met %v", route, got)
		}
	}
}

func TestGuessingIsSlowedAndTheOwnerStillGetsIn(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t, "--trusted-proxies", "127.0.0.1")
	owner := malltest.JSON{"email": "owner@example.com", "password": "the right password"}
	m.Call("", "POST /accounts", owner).Must(201)
	guess := malltest.JSON{"email": " Owner@example.com", "password": "a wrong password"}

	guesses := malltest.Together(40, func(int) malltest.Reply { return m.Call("", "POST /login", guess, forwardedFor, "198.51.100.1") })
	if got := countReplies(guesses); got["unauthorized"] == 0 || got["rate_limited"] < 25 {
		t.Errorf("forty guesses met %v", got)
	}
	m.Call("", "POST /login", owner, forwardedFor, "203.0.113.9").Must(200)
}

func TestOperatorsBlockBuyersAndRanges(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, scalper, buyer := m.Offer(malltest.Offer{Quota: 2}), m.Buyer(), m.Buyer()
		for _, bad := range []malltest.JSON{{}, {"range": "nowhere"}, {"range": "::1", "buyer_id": buyer.ID}, {"range": "::1", "seconds": 0}} {
			m.Admin("POST /blocks", bad).MustRefuse(422, "invalid")
		}
		m.Call(buyer.Token, "POST /admin/blocks", malltest.JSON{"buyer_id": scalper.ID}).MustRefuse(403, "forbidden")
		block := m.Admin("POST /blocks", malltest.JSON{"buyer_id": scalper.ID, "reason": "黄牛"}).Must(201).Text("id")
		m.Claim(scalper, offer, nil).MustRefuse(403, "blocked")
		m.Call(scalper.Token, "GET /me", nil).MustRefuse(403, "blocked")
		m.Call(buyer.Token, "GET /me", nil).Must(200)

		m.Admin("POST /blocks", malltest.JSON{"range": "127.0.0.9/24", "seconds": 60}).Must(201)
		m.Restart()
		m.Claim(buyer, offer, nil).MustRefuse(403, "blocked")
		m.Call("", "GET /offers/"+offer.ID, nil, forwardedFor, "203.0.113.9").MustRefuse(403, "blocked")
		m.Fetch("", "GET /readyz", nil).Must(200)
		if list := m.Admin("GET /blocks", nil).Must(200); list.Text("items.0.range") != "127.0.0.0/24" || list.Text("items.1.reason") != "黄牛" {
			t.Errorf("the blocks are %s", list)
		}

		m.MoveClock(time.Minute)
		m.MustWin(buyer, offer)
		m.Admin("DELETE /blocks/"+block, nil).Must(204)
		m.Admin("DELETE /blocks/"+block, nil).MustRefuse(404, "not_found")
		m.MustWin(scalper, offer)
	})
}

func TestABlockReachesEveryNode(t *testing.T) {
	t.Parallel()
	a := malltest.Cluster(t, "--buyer-rate", "1000")
	b, buyer := a.Node(), a.Buyer()
	block := a.Admin("POST /blocks", malltest.JSON{"buyer_id": buyer.ID}).Must(201).Text("id")
	testbed.Eventually(t, "the other node blocks", func() bool { return b.Call(buyer.Token, "GET /me", nil).Status == 403 })
	b.Admin("DELETE /blocks/"+block, nil).Must(204)
	testbed.Eventually(t, "the first node lets in", func() bool { return a.Call(buyer.Token, "GET /me", nil).Status == 200 })
}

func TestAnOverloadedNodeShedsBrowsingAndStillSells(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t, "--node-rate", "10")
	offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
	var browsed malltest.Reply
	for i := 0; i < 2000 && browsed.Status != 503; i++ {
		browsed = m.Fetch("", "GET /openapi.json", nil)
	}
	if browsed.MustRefuse(503, "busy").Header.Get("Retry-After") == "" {
		t.Errorf("%s has no Retry-After", browsed)
	}
	m.Pay(buyer, m.MustWin(buyer, offer))
	m.Fetch("", "GET /healthz", nil).Must(200)
}
