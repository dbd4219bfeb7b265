package conformance

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func guarded(m *malltest.Mall, guard string, offer malltest.Offer) malltest.Offer {
	offer.Terms = malltest.JSON{"guard": guard}
	return m.Offer(offer)
}

// countReplies counts replies by their code, or "ok" for those with none.
func countReplies(replies []malltest.Reply) map[string]int {
	counts := map[string]int{}
	for _, reply := range replies {
		if code := reply.Text("code"); code != "" || reply.Status/100 != 2 {
			counts[code]++
		} else {
			counts["ok"]++
		}
	}
	return counts
}

func TestATicketIsOneBuyersWayToOneOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, other := guarded(m, "ticket", malltest.Offer{}), guarded(m, "ticket", malltest.Offer{})
		buyer, thief := m.Buyer(), m.Buyer()
		m.Claim(buyer, offer, nil).MustRefuse(403, "ticket_required")
		m.Ticket(malltest.Buyer{}, offer, nil).MustRefuse(401, "unauthorized")
		m.Ticket(buyer, offer, `{"captcha": 5}`).MustRefuse(422, "invalid")
		m.Ticket(buyer, malltest.Offer{ID: "1"}, nil).MustRefuse(404, "not_found")

		ticket := m.Ticket(buyer, offer, nil).Must(201)
		m.MoveClock(time.Second)
		if again := m.Ticket(buyer, offer, nil).Must(201); again.Text("ticket") != ticket.Text("ticket") {
			t.Errorf("a second live ticket: %s", again)
		}
		url := ticket.Text("claim_url")
		m.ClaimWith(thief, ticket).MustRefuse(403, "ticket_required")
		m.Fetch(buyer.Token, "POST "+strings.Replace(url, offer.ID, other.ID, 1), nil).MustRefuse(403, "ticket_required")
		m.Fetch(buyer.Token, "POST "+url[:len(url)-1], nil).MustRefuse(403, "ticket_required")

		if won := m.ClaimWith(buyer, ticket); won.Text("status") != "won" {
			t.Errorf("%s, want a win", won)
		}
	})
}

func TestATicketIsRefusedAsAClaimWouldBe(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := guarded(m, "ticket", malltest.Offer{Quota: 2, StartsIn: time.Minute})
		winner, second, late := m.Buyer(), m.Buyer(), m.Buyer()
		m.Ticket(winner, offer, nil).MustRefuse(409, "not_started")
		m.Advance(time.Minute)
		m.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)
		m.Ticket(winner, offer, nil).MustRefuse(409, "paused")
		m.Admin("POST /offers/"+offer.ID+"/resume", nil).Must(200)

		order := m.ClaimWith(winner, m.Ticket(winner, offer, nil).Must(201)).Text("order_id")
		findsOrder := func() {
			t.Helper()
			m.Sweep()
			if reply := m.Ticket(winner, offer, nil).MustRefuse(409, "limit_reached"); reply.Text("order_id") != order {
				t.Errorf("%s, want order %s", reply, order)
			}
		}
		findsOrder()
		m.ClaimWith(second, m.Ticket(second, offer, nil).Must(201))
		findsOrder()
		m.Ticket(late, offer, nil).MustRefuse(409, "sold_out")
		m.Restart()
		findsOrder()

		m.Call(winner.Token, "POST /orders/"+order+"/cancel", nil).Must(200)
		m.Ticket(winner, offer, nil).Must(201)
		m.MoveClock(time.Hour)
		m.Ticket(late, offer, nil).MustRefuse(409, "ended")
	})
}

func TestUnusedTicketsExpireAndFreeTheGate(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyers := guarded(m, "ticket", malltest.Offer{Quota: 2}), m.Buyers(100)
		tickets := malltest.Together(100, func(i int) malltest.Reply { return m.Ticket(buyers[i], offer, nil) })
		if got := countReplies(tickets); got["ok"] != 20 || got["gate_full"] != 80 {
			t.Fatalf("the gate answered %v, want 20 tickets", got)
		}
		m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": -1}).Must(200)
		m.Ticket(m.Buyer(), offer, nil).MustRefuse(409, "gate_full")

		m.Advance(time.Minute)

		for i, ticket := range tickets {
			if ticket.Status == 201 {
				m.ClaimWith(buyers[i], ticket).MustRefuse(403, "ticket_required")
			}
		}
		tickets = malltest.Together(100, func(i int) malltest.Reply { return m.Ticket(buyers[i], offer, nil) })
		if got := countReplies(tickets); got["ok"] != 10 {
			t.Errorf("for one unit the gate answered %v", got)
		}
	})
}

func TestAWinnersExpiredTicketStillFindsTheOrder(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := guarded(m, "ticket", malltest.Offer{}), m.Buyer()
		ticket := m.Ticket(buyer, offer, nil).Must(201)
		won := m.ClaimWith(buyer, ticket, "Idempotency-Key", "once")

		m.Advance(2 * time.Minute)
		m.Restart()

		replay := m.ClaimWith(buyer, ticket, "Idempotency-Key", "once").Must(201)
		retry := m.ClaimWith(buyer, ticket).MustRefuse(409, "limit_reached")
		if replay.Text("id") != won.Text("id") || replay.Text("order_id") != won.Text("order_id") || retry.Text("order_id") != won.Text("order_id") {
			t.Errorf("after %s came %s and %s", won, replay, retry)
		}
	})
}

func TestAWinnerNeverHearsSoldOutAtTheGateWhileSQLFails(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer, winner := guarded(m, "ticket", malltest.Offer{}), m.Buyer()
	m.ClaimWith(winner, m.Ticket(winner, offer, nil).Must(201)).Must(201)
	offerID, _ := strconv.ParseInt(offer.ID, 10, 64)
	buyerID, _ := strconv.ParseInt(winner.ID, 10, 64)

	// No query runs in this context.
	failing, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Shop.Ticket(failing, id.Offer(offerID), id.Buyer(buyerID), "", m.Shop.Now()); !errors.Is(err, fault.ErrBusy) {
		t.Errorf("the winner heard %v, want busy", err)
	}
	if reply := m.Ticket(winner, offer, nil); reply.Text("code") != "busy" && reply.Text("code") != "limit_reached" {
		t.Errorf("the next try met %s", reply)
	}
}

func TestATicketGotInTimeIsRefusedAfterTheEnd(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := guarded(m, "ticket", malltest.Offer{Lasts: 10 * time.Second}), m.Buyer()
		ticket := m.Ticket(buyer, offer, nil).Must(201)
		m.MoveClock(10 * time.Second)
		if reply := m.ClaimWith(buyer, ticket); reply.Text("code") != "ended" {
			t.Errorf("%s, want ended", reply)
		}
	})
}

func TestTwoNodesShareOneGate(t *testing.T) {
	t.Parallel()
	a := malltest.Cluster(t)
	nodes := []*malltest.Mall{a, a.Node()}
	offer, buyers := guarded(a, "ticket", malltest.Offer{Quota: 3}), a.Buyers(100)
	ask := func(shift int) []malltest.Reply {
		return malltest.Together(100, func(i int) malltest.Reply { return nodes[(i+shift)%2].Ticket(buyers[i], offer, nil) })
	}
	first, second := ask(0), ask(1)
	if got := countReplies(first); got["ok"] != 30 || got["gate_full"] != 70 {
		t.Fatalf("two nodes answered %v, want 30 tickets", got)
	}
	won := 0
	for i := range buyers {
		if first[i].Text("ticket") != second[i].Text("ticket") {
			t.Errorf("one node said %s, the other %s", first[i], second[i])
		}
		if first[i].Status == 201 && a.ClaimWith(buyers[i], first[i]).Text("status") == "won" {
			won++
		}
	}
	if won != 3 {
		t.Errorf("%d won, want 3", won)
	}
}

func TestWithoutRedisEachNodeKeepsItsOwnGate(t *testing.T) {
	t.Parallel()
	redis, err := testbed.StartRedis(t.TempDir())
	testbed.Check(t, err)
	t.Cleanup(redis.Kill)
	m := malltest.Start(t, "--database", testbed.SharedDatabase(t), "--redis", redis.URL(), "--secret", malltest.Secret, "--tickets-per-unit", "2")
	offer, buyers := guarded(m, "captcha", malltest.Offer{}), m.Buyers(3)
	early := m.Captcha(buyers[0], offer, "")
	m.Ticket(buyers[0], offer, early.Solution(0)).Must(201)
	second, third := m.Captcha(buyers[1], offer, ""), m.Captcha(buyers[2], offer, "")

	redis.Kill()

	m.Ticket(buyers[0], offer, early.Solution(0)).MustRefuse(403, "captcha_required")
	ticket := m.Ticket(buyers[1], offer, second.Solution(0)).Must(201)
	m.Ticket(buyers[2], offer, third.Solution(0)).MustRefuse(409, "gate_full")
	if won := m.ClaimWith(buyers[1], ticket); won.Text("status") != "won" {
		t.Errorf("%s, want a win", won)
	}
}
