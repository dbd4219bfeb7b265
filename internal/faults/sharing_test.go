package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func awaitState(m *malltest.Mall, offer malltest.Offer, want string) {
	m.T.Helper()
	testbed.Eventually(m.T, "the offer is "+want, func() bool { return m.Call("", "GET /offers/"+offer.ID, nil).Text("state") == want })
}

// The changes are made on a node that cannot reach Redis and stops at once, so that every publish is lost.
func TestChangesReachOtherNodesThoughTheirPublishIsLost(t *testing.T) {
	s := newStores(t)
	m := s.start()
	offer, buyers := m.Offer(malltest.Offer{Stock: 2}), m.Buyers(4)
	order := m.MustWin(buyers[0], offer)
	elsewhere := func(change func(*malltest.Mall) malltest.Reply) {
		deaf := m.Node("--redis", fmt.Sprintf("redis://127.0.0.1:%d", testbed.FreePort()))
		if reply := change(deaf); reply.Status/100 != 2 {
			t.Fatal(reply)
		}
		deaf.Stop()
	}
	admin := func(route string, body any) {
		elsewhere(func(n *malltest.Mall) malltest.Reply { return n.Admin(route, body) })
	}

	post(m, buyers[1], offer).MustRefuse(409, "sold_out")
	admin("POST /orders/"+order+"/cancel", nil)
	awaitState(m, offer, "open")
	mustEnd(m, buyers[1], post(m, buyers[1], offer).Must(202), "won")

	admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": 1})
	admin("POST /offers/"+offer.ID+"/pause", nil)
	awaitState(m, offer, "paused")
	post(m, buyers[2], offer).MustRefuse(409, "paused")
	admin("POST /offers/"+offer.ID+"/resume", nil)
	awaitState(m, offer, "open")
	mustSellExactly(m, buyers[2:], offer)

	elsewhere(func(n *malltest.Mall) malltest.Reply { return n.Call(buyers[0].Token, "POST /logout", nil) })
	testbed.Eventually(t, "the token is dead", func() bool {
		_, alive := m.Shop.Accounts.Check([]byte(buyers[0].Token), m.Now())
		return !alive
	})
}

func TestAChangeThatThePollMissedHealsByItself(t *testing.T) {
	m := newStores(t).start()
	offer := m.Offer(malltest.Offer{})
	awaitState(m, offer, "open")

	// As from a node whose clock is far behind.
	execute(m, `UPDATE offers SET paused = 1, version = version + 1, changed_at = 1`)

	awaitState(m, offer, "paused")
}

func TestOffersAreLoadedAheadAndRebuiltUnasked(t *testing.T) {
	s := newStores(t)
	m := s.start()
	soon, far := m.Offer(malltest.Offer{StartsIn: 47 * time.Hour}), m.Offer(malltest.Offer{StartsIn: 72 * time.Hour})
	m.Advance(time.Minute)

	s.do("FLUSHALL")

	loaded := func(offer malltest.Offer) bool { return len(s.do("KEYS", "*:offer:"+offer.ID).([]any)) == 1 }
	testbed.Eventually(t, "the coming offer is back", func() bool { return loaded(soon) })
	if loaded(far) {
		t.Error("an offer three days away was loaded")
	}
}

func TestARebuiltCopyKnowsEveryEarlierClaimant(t *testing.T) {
	s := newStores(t)
	m := s.start()
	offer, buyers := m.Offer(malltest.Offer{Quota: 2502}), m.Buyers(2500)
	malltest.Together(len(buyers), func(i int) malltest.Reply { return post(m, buyers[i], offer) })
	s.awaitDrained()

	s.do("FLUSHALL")
	m.Sweep()

	for _, i := range []int{0, 1250, 2499} {
		post(m, buyers[i], offer).MustRefuse(409, "limit_reached")
	}
	mustSellExactly(m, m.Buyers(3), offer)
}

func TestEachRoleServesItsOwnPaths(t *testing.T) {
	shop, sale := newStores(t).withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	worker := shop.Node("--role", "worker")

	for name, c := range map[string]struct {
		node          *malltest.Mall
		offers, other int
	}{"shop": {shop, 404, 200}, "sale": {sale, 200, 404}, "worker": {worker, 404, 404}} {
		c.node.Fetch("", "GET /readyz", nil).Must(200)
		offers, other := c.node.Call("", "GET /offers/"+offer.ID, nil), c.node.Call(buyer.Token, "GET /orders", nil)
		if offers.Status != c.offers || other.Status != c.other {
			t.Errorf("a %s node answers %s and %s", name, offers, other)
		}
	}
}

func TestNodesThatStartTogetherMigrateOnceAndMakeDistinctIDs(t *testing.T) {
	t.Parallel()
	url := testbed.SharedDatabase(t)
	moment := time.Now()
	ids := malltest.Together(6, func(int) int64 {
		database, err := db.Open(t.Context(), db.Options{URL: url, Now: func() time.Time { return moment }})
		if err != nil {
			t.Error(err)
			return 0
		}
		defer database.Close()
		made, err := db.Writing(t.Context(), database, func(_ context.Context, tx *db.Tx) (int64, error) { return tx.NewID(), nil })
		if err != nil {
			t.Error(err)
		}
		return made
	})
	if slices.Sort(ids); len(slices.Compact(slices.Clone(ids))) != 6 {
		t.Errorf("six nodes made the ids %v in one millisecond", ids)
	}
}

func TestAMigrationThatWasCutShortRunsAgain(t *testing.T) {
	m := newStores(t).start()
	offer := m.Offer(malltest.Offer{})
	execute(m, `DELETE FROM schema_versions WHERE version_id > 1`)

	m.Restart()

	m.MustWin(m.Buyer(), offer)
}

// This test has a server of its own, whose count of deadlocks nobody else moves.
func TestTransactionsThatCrossDoNotDeadlock(t *testing.T) {
	t.Parallel()
	server, url := ownMySQL(t)
	testbed.Check(t, server.Exec(`SET GLOBAL innodb_monitor_enable = 'lock_deadlocks'`))
	first := malltest.Start(t, "--database", url, "--secret", malltest.Secret)
	nodes := []*malltest.Mall{first, first.Node()}
	skus := []string{first.SKU(1000, 10_000), first.SKU(1000, 10_000)}
	var offers []malltest.Offer
	for i := range 6 {
		offers = append(offers, first.Offer(malltest.Offer{
			SKU: skus[i%2], Quota: 1000, PayWithin: time.Second, Terms: malltest.JSON{"resell": i%3 == 0},
		}))
	}
	buyers := first.Buyers(600)

	failures := malltest.Together(len(buyers), func(i int) (failed []malltest.Reply) {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		m, offer := nodes[i%2], offers[random.IntN(len(offers))]
		replies := []malltest.Reply{post(m, buyers[i], offer)}
		switch random.IntN(4) {
		case 0:
			replies = append(replies, m.Admin("POST /orders/"+replies[0].Text("order_id")+"/cancel", nil))
		case 1:
			replies = append(replies, m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": 1}))
		case 2:
			m.MoveClock(100 * time.Millisecond)
		}
		return slices.DeleteFunc(replies, func(r malltest.Reply) bool { return r.Status/100 == 2 || r.Status == 503 || r.Status == 404 })
	})
	first.Advance(2 * time.Hour)

	if failed := slices.Concat(failures...); len(failed) > 0 {
		t.Errorf("%d calls failed, such as %s", len(failed), failed[0])
	}
	if n := number(first, "SELECT `COUNT` FROM information_schema.INNODB_METRICS WHERE NAME = 'lock_deadlocks'"); n != 0 {
		t.Errorf("there were %d deadlocks", n)
	}
	if got := first.Available(skus[0]) + first.Available(skus[1]); got != 20_000 {
		t.Errorf("the SKUs ended with %d units", got)
	}
}

func ownMySQL(t *testing.T) (*testbed.MySQL, string) {
	t.Helper()
	server, err := testbed.StartMySQL(t.TempDir(), "--innodb-file-per-table=0")
	testbed.Check(t, err)
	t.Cleanup(server.Kill)
	url, err := server.NewDatabase()
	testbed.Check(t, err)
	return server, url
}

func TestAMassLapseLeavesSQLitesWriterFreeBetweenChunks(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer, buyers := m.Offer(malltest.Offer{Quota: 2000, PayWithin: time.Minute}), m.Buyers(2000)
	malltest.Together(len(buyers), func(i int) malltest.Reply { return post(m, buyers[i], offer) })

	m.Advance(time.Minute)

	// The ledger has one entry for each transaction.
	const cancelled = ` FROM stock_moves WHERE reason = 'cancelled'`
	if all, most := number(m, `SELECT SUM(quantity)`+cancelled), number(m, `SELECT MAX(quantity)`+cancelled); all != 2000 || most > 512 {
		t.Errorf("%d orders lapsed, up to %d in one transaction", all, most)
	}
}
