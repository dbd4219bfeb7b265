package faults

import (
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestARetryOnAnyNodeOrPathIsTheSameClaim(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{Quota: 5, Limit: 5}), shop.Buyer()
	toRedis := newLink(t, s.redis.URL())
	other := shop.Node("--role", "sale", "--redis", toRedis.URL)

	first := post(sale, buyer, offer, "Idempotency-Key", "k").Must(202)
	again := post(other, buyer, offer, "Idempotency-Key", "k").Must(202)
	toRedis.cut()
	direct := post(other, buyer, offer, "Idempotency-Key", "k").Must(201)
	shop.Node("--role", "worker")
	s.awaitDrained()
	last := post(sale, buyer, offer, "Idempotency-Key", "k").Must(201)

	for _, reply := range []malltest.Reply{again, direct, last} {
		if reply.Text("id") != first.Text("id") {
			t.Errorf("%s is not the claim %s", reply, first)
		}
	}
	if last.Text("order_id") != direct.Text("order_id") {
		t.Errorf("%s, after %s", last, direct)
	}
	mustHaveOrders(shop, 1)
	mustSellExactly(sale, shop.Buyers(5), offer)
}

func TestAnUnclearReserveMakesOneOrder(t *testing.T) {
	s := newStores(t)
	toRedis := newLink(t, s.redis.URL())
	m := s.start("--redis", toRedis.URL)
	offer := m.Offer(malltest.Offer{Quota: 4, Limit: 2})
	m.MustWin(m.Buyer(), offer)

	lost := toRedis.loseReplies(reserve, 1)
	m.MustWin(m.Buyer(), offer)

	lost.await(t)
	s.awaitDrained()
	mustHaveOrders(m, 2)
	mustSellExactly(m, m.Buyers(3), offer)
}

func TestALossAfterAnUnclearReserveStaysLost(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	toRedis := newLink(t, s.redis.URL())
	flaky := shop.Node("--role", "sale", "--redis", toRedis.URL)
	queued := post(sale, buyer, offer, "Idempotency-Key", "k").Must(202)
	shop.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)

	toRedis.loseRequests(reserve, 2)
	post(flaky, buyer, offer, "Idempotency-Key", "k").MustRefuse(409, "paused")
	shop.Admin("POST /offers/"+offer.ID+"/resume", nil).Must(200)
	shop.Node("--role", "worker")

	mustEnd(sale, buyer, queued, "paused")
	mustHaveOrders(shop, 0)
}

func TestAnUnclearCommitMakesOneOrder(t *testing.T) {
	t.Parallel()
	toSQL := newLink(t, testbed.SharedDatabase(t))
	m := malltest.Start(t, "--database", toSQL.URL, "--secret", malltest.Secret)
	offer := m.Offer(malltest.Offer{Quota: 9, Limit: 9})

	// The retry finds the order of the commit whose reply was lost.
	buyer := m.Buyer()
	lost := toSQL.loseReplies(commit, 1)
	post(m, buyer, offer).Must(201)
	lost.await(t)
	mustHaveOrders(m, 1)

	// When the retry is unclear too, the answer is "queued", and the claim gets its row unasked.
	toSQL.loseRequests(commit, 2)
	queued := post(m, buyer, offer).Must(202)
	testbed.Eventually(t, "the claim is written", func() bool { return m.Counts(offer).Held == 2 })
	mustEnd(m, buyer, queued, "won")
	mustHaveOrders(m, 2)
}

func TestAWinnerWhoRetriesAfterTheSellOutFindsTheirOrder(t *testing.T) {
	s := newStores(t)
	m := s.start()
	other := m.Node()
	offer, winner := m.Offer(malltest.Offer{}), m.Buyer()
	order := mustEnd(m, winner, post(m, winner, offer, "Idempotency-Key", "k"), "won").Text("order_id")

	for _, upset := range []func(){func() {}, func() { s.do("FLUSHALL") }, other.Restart, s.redis.Kill} {
		upset()
		for _, loser := range m.Buyers(20) {
			if reply := other.Claim(loser, offer, nil); reply.Text("code") != "sold_out" {
				t.Fatalf("a loser got %s", reply)
			}
		}
		replay := post(other, winner, offer, "Idempotency-Key", "k").Must(201)
		fresh := post(other, winner, offer).MustRefuse(409, "limit_reached")
		if replay.Text("order_id") != order || fresh.Text("order_id") != order {
			t.Fatalf("the winner of %s got %s and %s", order, replay, fresh)
		}
	}
}

func TestAQueuedBuyerIsNeverToldSoldOutOrPaused(t *testing.T) {
	shop, sale := newStores(t).withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)

	for _, code := range []string{"sold_out", "paused"} {
		for _, loser := range shop.Buyers(20) {
			post(sale, loser, offer).MustRefuse(409, code)
		}
		if again := post(sale, buyer, offer).MustRefuse(409, "limit_reached"); again.Text("claim_id") != queued.Text("id") {
			t.Errorf("%s does not name %s", again, queued)
		}
		shop.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)
		shop.Sweep()
	}
}
