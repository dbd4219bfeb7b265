package conformance

import (
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func mustStandAt(m *malltest.Mall, order, status string, refunded int) {
	m.T.Helper()
	if o := m.Order(order); o.Text("status") != status || o.Int("refunded") != refunded {
		m.T.Fatalf("%s, want %s with %d refunded", o, status, refunded)
	}
}

func TestALatePaymentIsRefundedOnceAndTheNextBuyerKeepsTheUnit(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, slow := m.Offer(malltest.Offer{PayWithin: time.Minute}), m.Buyer()
		lapsed := m.MustWin(slow, offer)
		pay := m.StartPayment(slow, lapsed)
		m.Advance(time.Minute)
		kept := m.MustWin(m.Buyer(), offer)

		m.MustAnswer(malltest.Together(2, func(int) malltest.Reply { return m.Fetch("", pay, nil) }), malltest.Answers{"200": 2})
		m.Sweep()
		m.Fetch("", pay, nil).Must(200)

		mustStandAt(m, lapsed, "cancelled", offer.Price)
		mustStandAt(m, kept, "unpaid", 0)
		m.MustCount(offer, malltest.Counts{Quota: 1, Held: 1})
		if seen := m.Call(slow.Token, "GET /orders/"+lapsed, nil); seen.Text("refunds.0.reason") != "late" || seen.At("refunds.1") != nil {
			t.Errorf("the buyer sees %s", seen)
		}
	})
}

func TestTwentyCopiesOfAPaymentAreOne(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{Quota: 2}), m.Buyer()
		order := m.MustWin(buyer, offer)
		pay := m.StartPayment(buyer, order)

		m.MustAnswer(malltest.Together(20, func(int) malltest.Reply { return m.Fetch("", pay, nil) }), malltest.Answers{"200": 20})
		m.Sweep()

		mustStandAt(m, order, "paid", 0)
		m.MustCount(offer, malltest.Counts{Quota: 2, Available: 1, Sold: 1})
		if sku := m.Admin("GET /skus/"+offer.SKU, nil); sku.Int("units_sold") != 1 {
			t.Errorf("%s, want one unit sold", sku)
		}
	})
}

func TestTheSecondOfTwoPaidAttemptsIsRefunded(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
		order := m.MustWin(buyer, offer)
		attempts := []string{m.StartPayment(buyer, order), m.StartPayment(buyer, order)}

		m.MustAnswer(malltest.Together(8, func(i int) malltest.Reply { return m.Fetch("", attempts[i%2], nil) }), malltest.Answers{"200": 8})
		m.Sweep()

		mustStandAt(m, order, "paid", offer.Price)
		m.MustCount(offer, malltest.Counts{Quota: 1, Sold: 1})
	})
}

func TestAPaymentRacingACancellationEndsOneWayOrTheOther(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		const count = 30
		offer, buyers := m.Offer(malltest.Offer{Quota: count}), m.Buyers(count)
		var orders, payments []string
		for i, win := range m.ClaimTogether(buyers, offer) {
			orders = append(orders, win.Text("order_id"))
			payments = append(payments, m.StartPayment(buyers[i], orders[i]))
		}

		replies := malltest.Together(2*count, func(i int) malltest.Reply {
			if i%2 == 0 {
				return m.Fetch("", payments[i/2], nil)
			}
			return m.Call(buyers[i/2].Token, "POST /orders/"+orders[i/2]+"/cancel", nil)
		})
		m.Sweep()

		sold := 0
		for i, order := range orders {
			replies[2*i].Must(200)
			if cancellation := replies[2*i+1]; cancellation.Status == 200 {
				mustStandAt(m, order, "cancelled", offer.Price)
			} else {
				cancellation.MustRefuse(409, "not_unpaid")
				mustStandAt(m, order, "paid", 0)
				sold++
			}
		}
		m.MustCount(offer, malltest.Counts{Quota: count, Available: count - sold, Sold: sold})
	})
}

func TestOnlyAnUnpaidOrderWithAnAddressCanBePaid(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{Quota: 2, Limit: 2, PayWithin: time.Minute}), m.Buyer()
		start := func(order, provider string) malltest.Reply {
			return m.Call(buyer.Token, "POST /orders/"+order+"/payments", malltest.JSON{"provider": provider})
		}
		paid, lapsed := m.MustWin(buyer, offer), m.MustWin(buyer, offer)

		start(paid, "sandbox").MustRefuse(409, "address_required")
		start(paid, "cash").MustRefuse(422, "invalid")
		pay := m.StartPayment(buyer, paid)
		m.Fetch("", pay[:len(pay)-4], nil).MustRefuse(404, "not_found")
		mustStandAt(m, paid, "unpaid", 0)
		m.Fetch("", pay, nil).Must(200)
		m.Advance(time.Minute)

		start(paid, "sandbox").MustRefuse(409, "not_unpaid")
		start(lapsed, "sandbox").MustRefuse(409, "not_unpaid")
		mustStandAt(m, paid, "paid", 0)
	})
}

func TestAnOrderKeepsItsCopyOfAnAddress(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		buyer := m.Buyer()
		order := m.MustWin(buyer, m.Offer(malltest.Offer{}))
		place := malltest.JSON{"recipient": `=1+1 <b>'"\ 🎁`, "phone": "007", "region": "上海市", "street": "100% ? 路"}
		address := m.Call(buyer.Token, "POST /addresses", place).Must(201).Text("id")
		m.Call(buyer.Token, "PUT /orders/"+order+"/address", malltest.JSON{"address_id": address}).Must(200)

		m.Call(buyer.Token, "DELETE /addresses/"+address, nil).Must(204)

		for field, want := range place {
			if got := m.Order(order).Text("address." + field); got != want {
				t.Errorf("%s is %q, want %q", field, got, want)
			}
		}
	})
}
