package faults

import (
	"errors"
	"strings"
	"testing"
	"time"

	"flashmall/internal/kv"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestAClaimThatRedisLostEndsAsLostForGood(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)
	stream := s.stream()
	saved := s.do("DUMP", stream).(string)

	s.do("FLUSHALL")
	mustEnd(sale, buyer, queued, "lost")

	// The entry turns up after all, as it would from an old disk.
	s.do("RESTORE", stream, "0", saved, "REPLACE")
	shop.Node("--role", "worker")
	s.awaitDrained()
	mustEnd(sale, buyer, poll(sale, buyer, queued), "lost")
	mustHaveOrders(shop, 0)
	sale.MustWin(buyer, offer)
}

func TestAnEvictedStreamStrandsNoStock(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)

	s.do("DEL", s.stream())
	shop.Node("--role", "worker")

	mustSellExactly(sale, shop.Buyers(2), offer)
	mustEnd(sale, buyer, queued, "lost")
}

func TestAClaimEndsEvenIfRedisNeverReturns(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)

	s.redis.Kill()

	mustEnd(sale, buyer, queued, "lost")
	post(sale, buyer, offer).Must(201)
}

func TestTwoWritersSettleOneEntryOnce(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{Quota: 3}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)
	stream := s.stream()
	entry, err := s.redis.Do("XRANGE", stream, "-", "+")
	testbed.Check(t, err)
	entries, err := entry.AsXRange()
	testbed.Check(t, err)

	// One writer commits and cannot settle; another takes over; then the same claims come once more.
	toRedis := newLink(t, s.redis.URL())
	lost := toRedis.loseRequests(settle, 1000)
	slow := shop.Node("--role", "worker", "--redis", toRedis.URL)
	lost.await(t)
	second := shop.Node("--role", "worker")
	toRedis.mend()
	s.awaitDrained()
	s.do("XADD", stream, "*", "claims", entries[0].FieldValues["claims"])
	s.awaitDrained()
	mustEnd(sale, buyer, queued, "won")
	mustHaveOrders(shop, 1)

	// With no writer left, only Redis's own count of what waits can refuse the third.
	slow.Stop()
	second.Stop()
	others := shop.Buyers(3)
	post(sale, others[0], offer).Must(202)
	post(sale, others[1], offer).Must(202)
	post(sale, others[2], offer).MustRefuse(409, "sold_out")
}

func TestABadEntryHoldsUpNoOther(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter()
	offer, buyers := shop.Offer(malltest.Offer{Quota: 5}), shop.Buyers(5)
	execute(shop, `ALTER TABLE orders ADD CHECK (buyer_id <> `+buyers[2].ID+`)`)
	var queued []malltest.Reply
	for _, buyer := range buyers {
		queued = append(queued, post(sale, buyer, offer).Must(202))
		s.do("XADD", s.stream(), "*", "claims", "not claims")
	}
	s.do("XADD", s.stream(), "*", "claims", strings.Repeat("\x01", 37))

	shop.Node("--role", "worker")

	for i, want := range []string{"won", "won", "lost", "won", "won"} {
		mustEnd(sale, buyers[i], queued[i], want)
	}
	s.awaitDrained()
	mustSellExactly(sale, shop.Buyers(2), offer)
}

func TestWithSQLDownClaimsQueueAndPollsAreAnswered(t *testing.T) {
	s := newStores(t)
	toSQL := newLink(t, s.database)
	m := s.start("--database", toSQL.URL)
	offer, buyers := m.Offer(malltest.Offer{Quota: 2}), m.Buyers(3)
	early := mustEnd(m, buyers[0], post(m, buyers[0], offer), "won")

	toSQL.cut()

	m.Fetch("", "GET /readyz", nil).Must(200)
	queued := post(m, buyers[1], offer).Must(202)
	post(m, buyers[2], offer).MustRefuse(409, "sold_out")
	mustEnd(m, buyers[0], poll(m, buyers[0], early), "won")
	// The writer fails many times meanwhile, and that never counts against the claim.
	if reply := m.Call(buyers[1].Token, "GET /claims/"+queued.Text("id")+"?wait=3", nil); reply.Text("status") != "queued" {
		t.Fatalf("with SQL down, %s", reply)
	}
	if reply := m.Call(buyers[0].Token, "GET /orders", nil).MustRefuse(503, "busy"); reply.Header.Get("Retry-After") == "" {
		t.Errorf("%s has no Retry-After", reply)
	}

	toSQL.mend()

	mustEnd(m, buyers[1], queued, "won")
}

func TestWithBothStoresDownClaimsAreRefusedAsBusy(t *testing.T) {
	s := newStores(t)
	toSQL := newLink(t, s.database)
	m := s.start("--database", toSQL.URL)
	offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
	toSQL.cut()
	s.redis.Kill()
	testbed.Eventually(t, "the node knows", func() bool { return errors.Is(m.Shop.Redis.Ping(t.Context()), kv.ErrDown) })

	m.Fetch("", "GET /readyz", nil).MustRefuse(503, "busy")
	post(m, buyer, offer).MustRefuse(503, "busy")

	toSQL.mend()
	testbed.Eventually(t, "the node is ready", func() bool { return m.Fetch("", "GET /readyz", nil).Status == 200 })
	m.MustWin(buyer, offer)
}

func TestABacklogPastItsBoundIsRefusedAsBusy(t *testing.T) {
	s := newStores(t)
	shop, sale := s.withoutWriter("--claim-backlog", "3")
	offer, buyers := shop.Offer(malltest.Offer{Quota: 10}), shop.Buyers(4)
	for _, buyer := range buyers[:3] {
		post(sale, buyer, offer).Must(202)
	}
	post(sale, buyers[3], offer).MustRefuse(503, "busy")

	shop.Node("--role", "worker")
	s.awaitDrained()

	sale.MustWin(buyers[3], offer)
}

func TestAClaimAcceptedInTimeWinsAfterTheEnd(t *testing.T) {
	shop, sale := newStores(t).withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{Quota: 3, Lasts: time.Minute, PayWithin: 20 * time.Second}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)

	shop.MoveClock(90 * time.Second)
	post(sale, shop.Buyer(), offer).MustRefuse(409, "ended")
	_, err := shop.Shop.SweepEnded(t.Context())
	testbed.Check(t, err)
	if shop.Available(offer.SKU) != 0 {
		t.Fatal("the offer was closed before its stream drained")
	}

	shop.Node("--role", "worker")
	order := mustEnd(sale, buyer, queued, "won").Text("order_id")
	shop.Advance(19 * time.Second)
	if got := shop.Order(order).Text("status"); got != "unpaid" || shop.Available(offer.SKU) != 2 {
		t.Fatalf("before its deadline the order is %s, and the SKU has %d", got, shop.Available(offer.SKU))
	}
	shop.Advance(time.Second)
	if got := shop.Available(offer.SKU); got != 3 {
		t.Errorf("after the lapse the SKU has %d", got)
	}
}

func TestAnOfferWhoseStreamNeverDrainsClosesAfterAMinute(t *testing.T) {
	shop, sale := newStores(t).withoutWriter()
	offer, buyer := shop.Offer(malltest.Offer{Quota: 3, Lasts: time.Minute}), shop.Buyer()
	queued := post(sale, buyer, offer).Must(202)

	shop.MoveClock(2 * time.Minute)
	_, err := shop.Shop.SweepEnded(t.Context())
	testbed.Check(t, err)

	if got := shop.Available(offer.SKU); got != 3 {
		t.Errorf("the SKU has %d", got)
	}
	shop.Node("--role", "worker")
	mustEnd(sale, buyer, queued, "ended")
}
