package conformance

import (
	"slices"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/mail/mailtest"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func buyerIDs(buyers []malltest.Buyer) []string {
	return db.Keys(buyers, func(b malltest.Buyer) string { return b.ID })
}

func mustWaitAt(m *malltest.Mall, buyer malltest.Buyer, offer malltest.Offer, position int) {
	m.T.Helper()
	if place := m.Place(buyer, offer).Must(200); place.Text("status") != "waiting" || place.Int("position") != position {
		m.T.Fatalf("%s, want position %d", place, position)
	}
}

// mustBeServed returns the order that the buyer's place became.
func mustBeServed(m *malltest.Mall, buyer malltest.Buyer, offer malltest.Offer, quantity int) string {
	m.T.Helper()
	order := m.Place(buyer, offer).Must(200).Text("order_id")
	if got := m.Call(buyer.Token, "GET /orders/"+order, nil); order == "" || got.Text("status") != "unpaid" || got.Int("lines.0.quantity") != quantity {
		m.T.Fatalf("%s, want an unpaid order for %d", got, quantity)
	}
	return order
}

func cancelAsOperator(m *malltest.Mall, order string) {
	m.T.Helper()
	m.Admin("POST /orders/"+order+"/cancel", nil).Must(200)
}

func addQuota(m *malltest.Mall, offer malltest.Offer, delta int) malltest.Reply {
	return m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": delta})
}

func TestAUnitThatComesBackGoesToTheFirstInLine(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Stock: 2, PayWithin: time.Minute})
		m.Join(m.Buyer(), offer, nil).MustRefuse(409, "in_stock")
		first := m.MustWin(m.Buyer(), offer)
		line := m.Line(offer, 5)
		if again := m.Join(line[1], offer, nil).Must(201); again.Int("position") != 2 {
			t.Errorf("joining again: %s", again)
		}

		m.Advance(30 * time.Second)
		cancelAsOperator(m, first)
		byCancel := mustBeServed(m, line[0], offer, 1)
		mustWaitAt(m, line[4], offer, 4)
		m.Advance(59 * time.Second)
		mustBeServed(m, line[0], offer, 1)

		m.Advance(time.Second)
		m.Pay(line[1], mustBeServed(m, line[1], offer, 1))
		mustShowState(m, offer, "sold_out", 0)
		addQuota(m, offer, 1).Must(200)
		mustBeServed(m, line[2], offer, 1)

		mustShowState(m, offer, "held", 0)
		m.MustBeRefused(m.Buyer(), offer, sale.ErrSoldOut)
		m.MustBeRefused(line[2], offer, sale.ErrLimitReached)
		if lapsed := m.Order(byCancel); lapsed.Text("reason") != "deadline" || m.Place(line[0], offer).Text("order_status") != "cancelled" {
			t.Errorf("the first order from the line is %s", lapsed)
		}
		if front := m.Admin("GET /offers/"+offer.ID+"/waitlist", nil); front.Int("waiting") != 2 || front.Text("front.0.buyer_id") != line[3].ID {
			t.Errorf("the operator sees %s", front)
		}
	})
}

func TestABuyerIsMailedWhenTheirTurnInLineComes(t *testing.T) {
	withMail(t, func(t *testing.T, m *malltest.Mall, server *mailtest.Server) {
		const email = "waiter@example.com"
		order := servedFromALine(m, mailedBuyer(m, email))
		mailMustSay(t, server.Await(email, 1), order, "2027-03-01 12:00:00")
	}, "--waitlist-pay-within", "2h")
}

func TestBuyersLeaveTheLineAndJoinItAgainAtTheEnd(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{})
		order := m.MustWin(m.Buyer(), offer)
		line := m.Line(offer, 4)
		for _, leaver := range []malltest.Buyer{line[0], line[2], line[2], m.Buyer()} {
			m.Call(leaver.Token, "DELETE /offers/"+offer.ID+"/waitlist", nil).Must(204)
		}
		m.Place(line[0], offer).MustRefuse(404, "not_found")
		mustWaitAt(m, line[3], offer, 2)
		if again := m.Join(line[0], offer, nil).Must(201); again.Int("position") != 3 {
			t.Errorf("joining again: %s", again)
		}

		m.Restart()
		for _, next := range []malltest.Buyer{line[1], line[3], line[0]} {
			cancelAsOperator(m, order)
			order = mustBeServed(m, next, offer, 1)
		}

		// With the line empty the unit is anyone's, also of one who came to join just too late.
		cancelAsOperator(m, order)
		mustShowState(m, offer, "open", 1)
		if late := m.Join(line[1], offer, nil).Must(201); late.Int("position") != 1 || late.Text("order_id") != mustBeServed(m, line[1], offer, 1) {
			t.Errorf("joining with a unit free: %s", late)
		}
	})
}

func TestTheQuantityInLineMeansUpToAndLimitsHold(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyers := m.Offer(malltest.Offer{Quota: 4, Limit: 3, Stock: 20}), m.Buyers(4)
		full := m.Claim(buyers[0], offer, malltest.JSON{"quantity": 3}).Text("order_id")
		m.MustWin(buyers[1], offer)

		if refused := m.Join(buyers[0], offer, nil).MustRefuse(409, "limit_reached"); refused.Text("order_id") != full {
			t.Errorf("%s does not name the order", refused)
		}
		m.Join(buyers[1], offer, malltest.JSON{"quantity": 3}).MustRefuse(409, "limit_reached")
		for _, bad := range []string{`{"quantity":0}`, `{"quantity":-5}`, `{"quantity":1.5}`, `{"quantity":9223372036854775808}`, `{"other":1}`, `[`} {
			m.Join(buyers[2], offer, bad).MustRefuse(422, "invalid")
		}
		for _, buyer := range buyers[1:] {
			m.Join(buyer, offer, malltest.JSON{"quantity": 2}).Must(201)
		}

		cancelAsOperator(m, full)

		mustBeServed(m, buyers[1], offer, 2)
		mustBeServed(m, buyers[2], offer, 1)
		mustWaitAt(m, buyers[3], offer, 1)
	})
}

func TestAPausedLineKeepsItsUnitsAndItsOrder(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{})
		order := m.MustWin(m.Buyer(), offer)
		line := m.Line(offer, 2)
		m.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)

		cancelAsOperator(m, order)
		m.Sweep()
		m.Join(m.Buyer(), offer, nil).MustRefuse(409, "paused")
		mustWaitAt(m, line[0], offer, 1)
		mustShowState(m, offer, "paused", 0)

		m.Admin("POST /offers/"+offer.ID+"/resume", nil).Must(200)
		mustBeServed(m, line[0], offer, 1)
	})
}

func TestWithoutResellOnlyAddedQuotaServesTheLine(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{PayWithin: time.Minute, Terms: malltest.JSON{"resell": false}})
		m.MustWin(m.Buyer(), offer)
		waiter := m.Line(offer, 1)[0]
		mustShowState(m, offer, "sold_out", 0)

		m.Advance(time.Minute)
		mustHaveAvailable(m, offer.SKU, 1)
		mustWaitAt(m, waiter, offer, 1)

		addQuota(m, offer, 1).Must(200)
		mustBeServed(m, waiter, offer, 1)
	})
}

func TestTheLineOpensAndClosesWithTheSale(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{StartsIn: time.Minute, Lasts: time.Minute, PayWithin: time.Minute})
		m.Join(m.Buyer(), offer, nil).MustRefuse(409, "not_started")
		m.Advance(time.Minute)
		m.MustWin(m.Buyer(), offer)
		waiter := m.Line(offer, 1)[0]

		// The order lapses at the very moment that the sale ends.
		m.Advance(time.Minute)
		m.Join(m.Buyer(), offer, nil).MustRefuse(409, "ended")
		m.Advance(time.Minute)

		mustHaveAvailable(m, offer.SKU, 1)
		if place := m.Place(waiter, offer); place.Text("status") != "closed" {
			t.Errorf("after the sale: %s", place)
		}
	})
}

func TestTheLineIsBehindTheCaptcha(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyers := m.Offer(malltest.Offer{Terms: malltest.JSON{"guard": "captcha"}}), m.Buyers(2)
		m.ClaimWith(buyers[0], m.Ticket(buyers[0], offer, m.Captcha(buyers[0], offer, "").Solution(0)).Must(201))

		m.Join(malltest.Buyer{}, offer, nil).MustRefuse(401, "unauthorized")
		m.Join(buyers[1], offer, nil).MustRefuse(403, "captcha_required")
		m.Join(buyers[1], offer, m.Captcha(buyers[1], offer, "?for=waitlist").Solution(50)).MustRefuse(403, "captcha_required")
		m.Join(buyers[1], offer, m.Captcha(buyers[1], offer, "?for=waitlist").Solution(0)).Must(201)
	})
}

func TestUnitsThatWaitForALongLineAreHiddenFromClaims(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		// This is more than one transaction serves.
		const units = 600
		offer, line, pollers := m.Offer(malltest.Offer{Stock: units + 1}), m.Buyers(units+1), m.Buyers(20)
		want := []string{pollers[0].ID}
		m.MustWin(pollers[0], offer)
		want = append(want, make([]string, len(line))...)
		for i, joined := range malltest.Together(len(line), func(i int) malltest.Reply { return m.Join(line[i], offer, nil) }) {
			want[joined.Must(201).Int("position")] = line[i].ID
		}

		addQuota(m, offer, units).Must(200)
		mustShowState(m, offer, "held", 0)
		m.MustAnswer(m.ClaimTogether(pollers[1:], offer), malltest.Answers{"sold_out": len(pollers) - 1})
		m.Sweep()

		if got := m.BuyersInTurn(offer); !slices.Equal(got, want[:units+1]) {
			t.Errorf("%d orders, which are not those of the first %d in line", len(got), units)
		}
	})
}

func TestReturnedUnitsGoStrictlyInLineOrderOnTwoNodes(t *testing.T) {
	t.Parallel()
	const steps, units = 10, 40
	m := malltest.Cluster(t)
	nodes := []*malltest.Mall{m, m.Node()}
	offer, pollers := m.Offer(malltest.Offer{Quota: units, PayWithin: time.Minute}), m.Buyers(16)
	var orders []string
	for _, buyer := range m.Buyers(units) {
		orders = append(orders, m.MustWin(buyer, offer))
		m.MoveClock(time.Second)
	}
	line := m.Line(offer, 2*units+5)
	// From here on, one of the older orders falls due with each second.
	m.Advance(time.Minute - (units+1)*time.Second)
	lapse := func(node *malltest.Mall, after time.Duration) {
		m.MoveClock(after)
		if _, err := node.Shop.Checkout.SweepLapsed(t.Context()); err != nil {
			t.Error(err)
		}
	}
	mustHaveServed := func(count int, claims []malltest.Reply) {
		t.Helper()
		m.MustAnswer(claims, malltest.Answers{"sold_out": len(claims)})
		m.Sweep()
		if served := m.BuyersInTurn(offer)[units:]; !slices.Equal(served, buyerIDs(line)[:count]) {
			t.Fatalf("the units went to\n%v, and the line is\n%v", served, buyerIDs(line))
		}
	}

	// On each node one caller lapses the older orders and one cancels the newer. Each
	// claims the moment that its unit is back, and the other callers claim all along.
	mustHaveServed(units, slices.Concat(malltest.Together(len(pollers), func(i int) (claims []malltest.Reply) {
		node := nodes[i%2]
		for step := range steps {
			switch i {
			case 0, 1:
				lapse(node, time.Second)
			case 2, 3:
				node.Admin("POST /orders/"+orders[units/2+2*step+i%2]+"/cancel", nil)
			}
			claims = append(claims, node.Claim(pollers[i], offer, nil))
		}
		return claims
	})...))

	// Then all the line's own orders lapse together.
	m.MoveClock(time.Minute)
	mustHaveServed(2*units, malltest.Together(len(pollers), func(i int) malltest.Reply {
		lapse(nodes[i%2], 0)
		return nodes[i%2].Claim(pollers[i], offer, nil)
	}))
}
