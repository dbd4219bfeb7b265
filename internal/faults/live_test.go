package faults

import (
	"slices"
	"testing"

	"flashmall/internal/live"
	"flashmall/internal/malltest"
	"flashmall/internal/shop"
	"flashmall/internal/testbed"
)

func pulseOf(m *malltest.Mall) (p shop.Pulse) {
	m.T.Helper()
	m.Admin("GET /live", nil).Must(200).Into(&p)
	return p
}

// seesDown counts the nodes that cannot reach a store.
func seesDown(p shop.Pulse, store string) (nodes int) {
	for _, n := range p.Nodes {
		if slices.ContainsFunc(n.Stores, func(s live.Store) bool { return s.Name == store && !s.Up }) {
			nodes++
		}
	}
	return nodes
}

func TestTheLiveViewShowsTheBacklogAndOutlastsRedis(t *testing.T) {
	s := newStores(t)
	console, sale := s.withoutWriter()
	offer, buyers := console.Offer(malltest.Offer{Quota: 2}), console.Buyers(3)
	post(sale, buyers[0], offer).Must(202)
	post(sale, buyers[1], offer).Must(202)
	testbed.Eventually(t, "both nodes and the backlog show", func() bool {
		p := pulseOf(console)
		return len(p.Nodes) == 2 && p.Backlog != nil && *p.Backlog == 2 && seesDown(p, "redis") == 0
	})

	s.redis.Kill()
	console.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)
	testbed.Eventually(t, "the pause is known", func() bool { return sale.Call("", "GET /offers/"+offer.ID, nil).Text("state") == "paused" })
	post(sale, buyers[2], offer).MustRefuse(409, "paused")

	testbed.Eventually(t, "both nodes say that Redis is down", func() bool { return seesDown(pulseOf(console), "redis") == 2 })
	testbed.Eventually(t, "the other node's counts and refusals arrive", func() bool {
		return console.Admin("GET /sales/"+offer.Sale+"/live", nil).Must(200).Int("funnel.claims") == 3 &&
			console.Admin("GET /lookup?q="+buyers[2].ID, nil).Must(200).Text("buyers.0.attempts.0.code") == "paused"
	})
}

func TestTheLiveViewOutlastsSQL(t *testing.T) {
	s := newStores(t)
	toSQL := newLink(t, s.database)
	m := s.start("--database", toSQL.URL)
	m.Node("--role", "sale")
	toSQL.cut()
	defer toSQL.mend()
	testbed.Eventually(t, "both nodes say that SQL is down", func() bool { return seesDown(pulseOf(m), "mysql") == 2 })
}
