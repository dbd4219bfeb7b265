package faults

import (
	"testing"

	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestARedisThatTakesNoWritesCountsAsDown(t *testing.T) {
	for _, setting := range []string{"min-replicas-to-write", "maxmemory"} {
		t.Run(setting, func(t *testing.T) {
			s := newStores(t)
			shop, sale := s.withoutWriter()
			offer, buyers := shop.Offer(malltest.Offer{}), shop.Buyers(2)
			queued := post(sale, buyers[0], offer).Must(202)

			s.do("CONFIG", "SET", setting, "1")

			post(sale, buyers[1], offer).Must(201)
			mustEnd(sale, buyers[0], queued, "lost")
		})
	}
}

func TestWithRedisDownRecordedLossesDoNotLetTheCrowdBackIn(t *testing.T) {
	s := newStores(t)
	m := s.start()
	offer, late := m.Offer(malltest.Offer{}), m.Buyer()
	winner := m.Buyer()
	order := m.MustWin(winner, offer)
	s.redis.Kill()
	screened := func() bool {
		return m.Shop.Rush.Screen(idOf[id.Offer](t, offer.ID), idOf[id.Buyer](t, late.ID), 1, m.Now()) != nil
	}
	testbed.Eventually(t, "memory refuses strangers", screened)

	// The first is recorded, since an earlier try might be in Redis; the second replays it.
	for range 2 {
		if again := post(m, winner, offer, "Idempotency-Key", "k").MustRefuse(409, "limit_reached"); again.Text("order_id") != order {
			t.Errorf("%s does not name order %s", again, order)
		}
		if !screened() {
			t.Error("a stranger would reach SQL")
		}
	}
}

func TestCopiesFollowADatabaseThatWasRestoredToAnEarlierTime(t *testing.T) {
	m := newStores(t).start()
	offer := m.Offer(malltest.Offer{})
	tables := []string{"offers", "orders", "order_lines", "stock_moves"}
	for _, table := range tables {
		execute(m, "CREATE TABLE saved_"+table+" AS SELECT * FROM "+table)
	}
	m.MustWin(m.Buyer(), offer)
	m.Sweep()

	for _, table := range tables {
		execute(m, "DELETE FROM "+table)
		execute(m, "INSERT INTO "+table+" SELECT * FROM saved_"+table)
	}
	m.Sweep()

	mustSellExactly(m, m.Buyers(2), offer)
}

func idOf[T ~int64](t *testing.T, text string) T {
	t.Helper()
	parsed, err := id.Parse[T](text)
	testbed.Check(t, err)
	return parsed
}
