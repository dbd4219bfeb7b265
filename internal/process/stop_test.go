//go:build unix

package process

import (
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// interruptedRush sends the server a signal once it has accepted 300 of the
// buyers' claims. It returns their first replies and the server's exit code.
func (s shop) interruptedRush(buyers []malltest.Buyer, offer malltest.Offer, signal os.Signal) (replies []malltest.Reply, code int) {
	s.T.Helper()
	var count atomic.Int64
	replies = malltest.Together(len(buyers), func(i int) malltest.Reply {
		reply := s.Call(buyers[i].Token, "POST /offers/"+offer.ID+"/claims", nil, "Idempotency-Key", "k")
		if accepted(reply) && count.Add(1) == 300 {
			code = s.server.Signal(signal)
		}
		return reply
	})
	if n := int(count.Load()); n < 300 || n == len(buyers) {
		s.T.Fatalf("%d claims were accepted, so the rush was not interrupted; the last heard %s", n, replies[len(replies)-1])
	}
	return replies, code
}

func accepted(reply malltest.Reply) bool { return reply.Status == 201 || reply.Status == 202 }

// mustHaveOrders checks that each accepted claim ends as its buyer's order, and returns how many there were.
func (s shop) mustHaveOrders(buyers []malltest.Buyer, offer malltest.Offer, replies []malltest.Reply) (wins int) {
	s.T.Helper()
	ends := malltest.Together(len(buyers), func(i int) malltest.Reply { return s.Follow(buyers[i], replies[i]) })
	orders := s.BuyersByOrder(offer)
	for i, end := range ends {
		if !accepted(replies[i]) {
			continue
		}
		if wins++; orders[end.Text("order_id")] != buyers[i].ID {
			s.T.Fatalf("%s ended as %s, and has no order", replies[i], end)
		}
	}
	return wins
}

func TestAKillMidRushKeepsEveryWinAndTheRestStillSells(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s shop) {
		const quota, crowd = 2500, 3000
		offer, buyers := s.Offer(malltest.Offer{Quota: quota}), s.Buyers(crowd)

		before, _ := s.interruptedRush(buyers, offer, os.Kill)
		s.startAgain()

		s.mustHaveOrders(buyers, offer, before)
		retries := malltest.Together(crowd, func(i int) malltest.Reply { return s.Claim(buyers[i], offer, nil, "Idempotency-Key", "k") })
		s.MustAnswer(retries, malltest.Answers{"won": quota, "sold_out": crowd - quota})
		for i, first := range before {
			if accepted(first) && (retries[i].Answer() != "won" || retries[i].Text("id") != first.Text("id")) {
				t.Fatalf("%s became %s", first, retries[i])
			}
		}
		s.MustCount(offer, malltest.Counts{Quota: quota, Held: quota})
		malltest.Audit(t, s.store)
	})
}

func TestAShutdownAnswersEveryClaimThatItTook(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s shop) {
		const crowd = 10_000
		offer, buyers := s.Offer(malltest.Offer{Quota: crowd}), s.Buyers(crowd)

		replies, code := s.interruptedRush(buyers, offer, syscall.SIGTERM)
		if code != 0 {
			t.Errorf("the exit code is %d", code)
		}
		s.startAgain()

		// No more are held than were answered, so nobody won without hearing of it.
		wins := s.mustHaveOrders(buyers, offer, replies)
		s.MustCount(offer, malltest.Counts{Quota: crowd, Available: crowd - wins, Held: wins})
		malltest.Audit(t, s.store)
	})
}

func TestAnOrderLapsesThoughTheServerWasDownAtItsDeadline(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s shop) {
		const payWithin = time.Second
		offer := s.Offer(malltest.Offer{PayWithin: payWithin})
		mustLapse := func(order string) {
			testbed.Eventually(t, "the order lapses", func() bool { return s.Order(order).Text("reason") == "deadline" })
			s.MustCount(offer, malltest.Counts{Quota: 1, Available: 1})
			testbed.Eventually(t, "the offer reopens", func() bool { return s.Call("", "GET /offers/"+offer.ID, nil).Text("state") == "open" })
		}
		order := s.MustWin(s.Buyer(), offer)

		s.server.Kill()
		time.Sleep(payWithin)
		s.startAgain()

		mustLapse(order)
		mustLapse(s.MustWin(s.Buyer(), offer))
		malltest.Audit(t, s.store)
	})
}
