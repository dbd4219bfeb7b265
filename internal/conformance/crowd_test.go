package conformance

import (
	"maps"
	"slices"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func TestACrowdWinsExactlyTheQuota(t *testing.T) {
	for name, size := range map[string]struct{ quota, buyers int }{"small": {10, 200}, "large": {1000, 20_000}} {
		t.Run(name, func(t *testing.T) {
			malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
				offer, buyers := m.Offer(malltest.Offer{Quota: size.quota}), m.Buyers(size.buyers)

				replies := m.ClaimTogether(buyers, offer)

				m.MustAnswer(replies, malltest.Answers{"won": size.quota, "sold_out": size.buyers - size.quota})
				m.MustCount(offer, malltest.Counts{Quota: size.quota, Held: size.quota})
				winners := map[string]string{}
				for i, reply := range replies {
					if order := reply.Text("order_id"); order != "" {
						winners[order] = buyers[i].ID
					}
				}
				if orders := m.BuyersByOrder(offer); len(orders) != size.quota || !maps.Equal(orders, winners) {
					t.Errorf("the %d orders are not those of the %d winners", len(orders), len(winners))
				}
			})
		})
	}
}

func TestFiftyClicksTakeOneUnit(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 10})

		clicks := m.ClaimTogether(slices.Repeat(m.Buyers(1), 50), offer)

		m.MustAnswer(clicks, malltest.Answers{"won": 1, "limit_reached": 49})
		m.MustAnswer(m.ClaimTogether(m.Buyers(9), offer), malltest.Answers{"won": 9})
	})
}

func TestTheLimitHoldsUnderConcurrentClaims(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 100, Limit: 3})

		replies := m.ClaimTogether(slices.Repeat(m.Buyers(20), 10), offer)

		m.MustAnswer(replies, malltest.Answers{"won": 60, "limit_reached": 140})
	})
}

func TestBuyerOperatorAndDeadlineCancelOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		const count = 40
		offer, buyers := m.Offer(malltest.Offer{Quota: count, PayWithin: time.Minute}), m.Buyers(count)
		wins := m.ClaimTogether(buyers, offer)
		m.MoveClock(time.Minute)

		replies := malltest.Together(4*count, func(i int) malltest.Reply {
			cancel := "POST /orders/" + wins[i/4].Text("order_id") + "/cancel"
			if i == 2*count {
				if _, err := m.Shop.Checkout.SweepLapsed(m.T.Context()); err != nil {
					m.T.Error(err)
				}
			}
			if i%2 == 0 {
				return m.Admin(cancel, nil)
			}
			return m.Call(buyers[i/4].Token, cancel, nil)
		})

		m.MustAnswer(replies, malltest.Answers{"cancelled": 4 * count})
		m.MustCount(offer, malltest.Counts{Quota: count, Available: count})
	})
}

func TestClaimsCancellationsAndQuotaChangesRaceSafely(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const quota, added = 100, 30
		offer, buyers := m.Offer(malltest.Offer{Quota: quota, Stock: quota + added}), m.Buyers(10*added)

		// Of each ten buyers, one brings the operator along, and the odd ones cancel what they win.
		answers := malltest.Together(len(buyers), func(i int) string {
			if i%10 == 0 {
				if reply := m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": 1}); reply.Status != 200 {
					return reply.String()
				}
			}
			reply := m.Claim(buyers[i], offer, nil)
			if reply.Answer() == "won" && i%2 == 1 {
				reply = m.Call(buyers[i].Token, "POST /orders/"+reply.Text("order_id")+"/cancel", nil)
			}
			return reply.Answer()
		})

		kept := 0
		for _, answer := range answers {
			if answer == "won" {
				kept++
			} else if answer != "cancelled" && answer != "sold_out" {
				t.Errorf("a buyer heard %s", answer)
			}
		}
		m.MustCount(offer, malltest.Counts{Quota: quota + added, Available: quota + added - kept, Held: kept})
	})
}
