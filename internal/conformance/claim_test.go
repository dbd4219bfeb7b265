package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func TestOneKeyIsOneClaim(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{Quota: 10, Limit: 10}), m.Buyer()
		claim := func(who malltest.Buyer, what malltest.Offer, key string) malltest.Reply {
			return m.Claim(who, what, nil, "Idempotency-Key", key)
		}

		replies := malltest.Together(10, func(int) malltest.Reply { return claim(buyer, offer, "first") })
		m.Restart()
		replies = append(replies, claim(buyer, offer, "first"), m.Call(buyer.Token, "GET /claims/"+replies[0].Text("id"), nil))

		m.MustAnswer(replies, malltest.Answers{"won": 12})
		for _, reply := range replies {
			if reply.Text("id") != replies[0].Text("id") || reply.Text("order_id") != replies[0].Text("order_id") {
				t.Fatalf("%s is not %s", reply, replies[0])
			}
		}
		m.MustCount(offer, malltest.Counts{Quota: 10, Available: 9, Held: 1})

		// Another key, buyer or offer is another claim.
		other := m.Offer(malltest.Offer{})
		m.MustAnswer([]malltest.Reply{claim(buyer, offer, "First"), claim(m.Buyer(), offer, "first"), claim(buyer, other, "first")},
			malltest.Answers{"won": 3})
		m.MustCount(offer, malltest.Counts{Quota: 10, Available: 7, Held: 3})
		m.MustCount(other, malltest.Counts{Quota: 1, Held: 1})
	})
}

func TestAReplayDoesNotBuyAgainAfterACancellation(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
		order := m.Claim(buyer, offer, nil, "Idempotency-Key", "k").Text("order_id")
		m.Call(buyer.Token, "POST /orders/"+order+"/cancel", nil).Must(200)

		if again := m.Claim(buyer, offer, nil, "Idempotency-Key", "k"); again.Text("order_id") != order {
			t.Errorf("%s, want order %s", again, order)
		}
		m.MustCount(offer, malltest.Counts{Quota: 1, Available: 1})
		m.MustWin(buyer, offer)
	})
}

func TestAnswersComeAsReplayLimitWindowPauseStock(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, winner := m.Offer(malltest.Offer{StartsIn: time.Minute, Lasts: time.Minute}), m.Buyer()
		operate := func(action string) { m.Admin("POST /offers/"+offer.ID+"/"+action, nil).Must(200) }
		operate("pause")
		m.MustBeRefused(winner, offer, sale.ErrNotStarted)
		m.Advance(time.Minute)
		m.MustBeRefused(winner, offer, sale.ErrPaused)
		operate("resume")
		order := m.Claim(winner, offer, nil, "Idempotency-Key", "k").Text("order_id")

		for _, stage := range []struct {
			name, strangersHear string
			reach               func()
		}{
			{"sold out", "sold_out", func() {}},
			{"restarted", "sold_out", m.Restart},
			{"paused", "paused", func() { operate("pause") }},
			{"ended", "ended", func() { m.Advance(time.Minute) }},
			{"closed", "ended", func() { m.Advance(time.Minute) }},
		} {
			stage.reach()
			// These also bring the node to refuse from memory, which must not catch the winner.
			for range 3 {
				m.MustAnswer(m.ClaimTogether(m.Buyers(20), offer), malltest.Answers{stage.strangersHear: 20})
			}
			if replay := m.Claim(winner, offer, nil, "Idempotency-Key", "k"); replay.Answer() != "won" || replay.Text("order_id") != order {
				t.Errorf("%s: %s, want order %s", stage.name, replay, order)
			}
			if retry := m.Claim(winner, offer, nil); retry.Answer() != "limit_reached" || retry.Text("order_id") != order {
				t.Errorf("%s: %s, want limit_reached naming order %s", stage.name, retry, order)
			}
		}
	})
}

func TestAClaimWinsItsWholeQuantityOrNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyers := m.Offer(malltest.Offer{Quota: 4, Limit: 3}), m.Buyers(2)
		for i, step := range []struct {
			buyer, quantity int
			want            string
		}{{0, 4, "limit_reached"}, {0, 2, "won"}, {0, 2, "limit_reached"}, {1, 3, "sold_out"}, {1, 2, "won"}, {0, 1, "sold_out"}} {
			reply := m.Claim(buyers[step.buyer], offer, malltest.JSON{"quantity": step.quantity})
			if reply.Answer() != step.want {
				t.Fatalf("step %d: %s, want %s", i, reply, step.want)
			}
			if step.want == "won" && m.Order(reply.Text("order_id")).Int("total") != step.quantity*offer.Price {
				t.Errorf("step %d: %s", i, m.Order(reply.Text("order_id")))
			}
		}
	})
}

func TestARefusalWritesNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		gone, early := m.Offer(malltest.Offer{}), m.Offer(malltest.Offer{StartsIn: time.Hour})
		paused, late := m.Offer(malltest.Offer{}), m.Offer(malltest.Offer{StartsIn: -2 * time.Hour})
		winner, buyers := m.Buyer(), m.Buyers(30)
		m.MustWin(winner, gone)
		m.Admin("POST /offers/"+paused.ID+"/pause", nil).Must(200)
		m.Sweep()
		written := func() []int64 {
			counts, err := db.Values[int64](t.Context(), m.Shop.DB, `
				SELECT COUNT(*) FROM orders UNION ALL SELECT COUNT(*) FROM lost_claims UNION ALL
				SELECT COUNT(*) FROM stock_moves UNION ALL SELECT version FROM offers`)
			if err != nil {
				t.Fatal(err)
			}
			slices.Sort(counts)
			return counts
		}
		before := written()

		for want, offer := range map[string]malltest.Offer{"sold_out": gone, "not_started": early, "paused": paused, "ended": late} {
			m.MustAnswer(m.ClaimTogether(buyers, offer), malltest.Answers{want: len(buyers)})
		}
		m.MustBeRefused(winner, gone, sale.ErrLimitReached)

		if after := written(); !slices.Equal(before, after) {
			t.Errorf("rows and versions went from %v to %v", before, after)
		}
	})
}

func TestABadClaimChangesNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{Quota: 5, Limit: 5}), m.Buyer()
		for _, quantity := range []string{"-5", "0", "1.5", "9223372036854775807", "9223372036854775808", `"2"`, "[1]", `1,"price":1`, "1}{", ""} {
			m.Claim(buyer, offer, `{"quantity":`+quantity+`}`).MustRefuse(422, "invalid")
		}
		m.Claim(buyer, offer, nil, "Idempotency-Key", strings.Repeat("k", 256)).MustRefuse(422, "invalid")
		m.Claim(malltest.Buyer{}, offer, nil).MustRefuse(401, "unauthorized")
		m.Claim(malltest.Buyer{Token: malltest.AdminKey}, offer, nil).MustRefuse(403, "forbidden")
		m.Claim(buyer, malltest.Offer{ID: "12345"}, nil).MustRefuse(404, "not_found")

		m.MustCount(offer, malltest.Counts{Quota: 5, Available: 5})
	})
}
