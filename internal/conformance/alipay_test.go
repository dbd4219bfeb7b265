package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/alipaytest"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// alipayOrder is a won order whose buyer is at Alipay's page.
type alipayOrder struct {
	*alipaytest.Trade
	id    string
	buyer malltest.Buyer
}

func winAndOpen(m *malltest.Mall, g *alipaytest.Gateway, offer malltest.Offer) alipayOrder {
	m.T.Helper()
	buyer := m.Buyer()
	order := m.MustWin(buyer, offer)
	return alipayOrder{m.StartAlipay(g, buyer, order), order, buyer}
}

// mustComeTo waits, because a call to the gateway may be in the hands of the node's own jobs.
func mustComeTo(m *malltest.Mall, order, status string, refunded int) {
	m.T.Helper()
	testbed.Eventually(m.T, "the order is "+status+" with its refunds made", func() bool {
		o := m.Order(order)
		return o.Text("status") == status && o.Int("refunded") == refunded
	})
}

// passHours moves the clock past every backoff until something has happened.
func passHours(m *malltest.Mall, what string, happened func() bool) {
	m.T.Helper()
	testbed.Eventually(m.T, what, func() bool {
		if happened() {
			return true
		}
		m.MoveClock(time.Hour)
		if err := errors.Join(m.Shop.Checkout.SweepTrades(m.T.Context()), m.Shop.Checkout.SweepRefunds(m.T.Context())); err != nil {
			m.T.Fatal(err)
		}
		return false
	})
}

func TestAnAlipayPageFitsTheDeviceAndAnyTitle(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		const title = "手机 8+128 & 100%棉/黑"
		product := malltest.JSON{"title": title, "skus": []malltest.JSON{{"code": rand.Text(), "price": 200000, "stock": 1}}}
		offer := m.Offer(malltest.Offer{Price: 129905, SKU: m.Admin("POST /products", product).Must(201).Text("skus.0.id")})
		desktop := winAndOpen(m, g, offer)
		phone := m.StartAlipay(g, desktop.buyer, desktop.id, "User-Agent", "Mozilla/5.0 (iPhone) Mobile/15E148")
		chosen := m.Call(desktop.buyer.Token, "POST /orders/"+desktop.id+"/payments", malltest.JSON{"provider": "alipay", "device": "mobile"}).Must(201)

		for field, want := range (alipaytest.Fields{
			"method": "alipay.trade.page.pay", "subject": "手机 8＋128 ＆ 100％棉／黑", "total_amount": "1299.05",
			"timestamp": "2027-03-01 10:00:00", "time_expire": "2027-03-01 10:15:00",
			"notify_url": "https://shop.example/payments/alipay/notify", "return_url": "https://shop.example/orders/" + desktop.id,
		}) {
			if got := desktop.Request[field]; got != want {
				t.Errorf("%s is %q, want %q", field, got, want)
			}
		}
		for _, mobile := range []*alipaytest.Trade{phone, g.Open(chosen.Text("url"))} {
			if mobile.Request["method"] != "alipay.trade.wap.pay" || mobile.Request["quit_url"] != desktop.Request["return_url"] {
				t.Errorf("a phone is sent to %v", mobile.Request)
			}
		}
		m.MustAcknowledge(desktop.Pay().Notification("subject", title, "body", ""))
		mustStandAt(m, desktop.id, "paid", 0)
	}, "--timezone", "UTC")
}

func TestTwentyNotificationsAndTheReturnAreOnePayment(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{})
		o := winAndOpen(m, g, offer)
		form := o.Pay().Notification()

		malltest.Together(21, func(i int) bool {
			if i > 0 {
				m.MustAcknowledge(form)
			} else if back := m.Call(o.buyer.Token, "POST /payments/"+o.Name+"/check", nil); back.Text("status") != "paid" {
				t.Errorf("the buyer comes back to %s", back)
			}
			return true
		})

		m.Restart()
		mustStandAt(m, o.id, "paid", 0)
		m.MustCount(offer, malltest.Counts{Quota: 1, Sold: 1})
		if me := m.Call(o.buyer.Token, "GET /me", nil); me.Int("points") != 9 || m.Order(o.id).At("refunds") != nil {
			t.Errorf("%s, want 9 points and no refund", me)
		}
	})
}

func TestACrowdsNotificationsEachPayTheirOwnOrder(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offers := []malltest.Offer{m.Offer(malltest.Offer{Quota: 10, Price: 300}), m.Offer(malltest.Offer{Quota: 10, Price: 700})}
		var orders []alipayOrder
		var forms []string
		for i := range 20 {
			orders = append(orders, winAndOpen(m, g, offers[i%2]))
			forms = append(forms, orders[i].Pay().Notification())
		}

		m.MustAnswer(malltest.Together(40, func(i int) malltest.Reply { return m.Notify(forms[i%20]) }), malltest.Answers{"200": 40})

		for i, o := range orders {
			if got := m.Order(o.id); got.Text("status") != "paid" || got.Int("points_earned") != offers[i%2].Price/100 {
				t.Errorf("%s", got)
			}
		}
		mustHaveIncidents(m)
	})
}

func TestTheBrowsersReturnProvesNothing(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{}))
		check := func() string {
			return m.Call(o.buyer.Token, "POST /payments/"+o.Name+"/check", nil).Must(200).Text("status")
		}
		o.Scan()

		m.Notify(o.Return()).MustRefuse(422, "invalid")
		m.Call(m.Buyer().Token, "POST /payments/"+o.Name+"/check", nil).MustRefuse(404, "not_found")
		if first, second := check(), check(); first != "unpaid" || second != "unpaid" || !slices.Equal(o.Calls(), []string{"query"}) {
			t.Fatalf("two checks at once made the calls %v", o.Calls())
		}
		o.Misbehave(alipaytest.Impostor)
		if m.MoveClock(5 * time.Second); check() != "unpaid" || len(o.Calls()) != 2 {
			t.Fatal("a reply that Alipay did not sign was believed")
		}
		o.Misbehave(alipaytest.Healthy).Pay()
		if m.MoveClock(5 * time.Second); check() != "paid" {
			t.Fatal("the gateway's word was not taken")
		}
	})
}

func TestANotificationThatAlipayDidNotSignIsRefused(t *testing.T) {
	malltest.WithAlipay(t, func(_ *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{}))
		unpaid := o.Scan().Notification("trade_status", "WAIT_BUYER_PAY")

		m.Notify(strings.Replace(unpaid, "WAIT_BUYER_PAY", "TRADE_SUCCESS", 1)).MustRefuse(422, "invalid")
		m.Notify("trade_status=TRADE_SUCCESS&"+unpaid).MustRefuse(422, "invalid")
		m.Notify(unpaid+strings.Repeat("&", 40<<10)).MustRefuse(413, "too_large")
		m.MustAcknowledge(unpaid)

		mustStandAt(m, o.id, "unpaid", 0)
		mustHaveIncidents(m)
	})
}

func TestALateAlipayPaymentIsRefundedOnceAndTheNextBuyerKeepsTheUnit(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{PayWithin: time.Minute})
		slow := winAndOpen(m, g, offer)
		m.MoveClock(time.Minute)
		mustComeTo(m, slow.id, "cancelled", 0)
		m.Sweep()
		kept := m.MustWin(m.Buyer(), offer)

		form := slow.Pay().Notification()
		m.MustAnswer(malltest.Together(2, func(int) malltest.Reply { return m.Notify(form) }), malltest.Answers{"200": 2})
		mustComeTo(m, slow.id, "cancelled", offer.Price)
		m.MustAcknowledge(form)

		mustStandAt(m, kept, "unpaid", 0)
		seen := m.Call(slow.buyer.Token, "GET /orders/"+slow.id, nil)
		if seen.Text("refunds.0.reason") != "late" || seen.At("refunds.1") != nil || slow.Refunded() != offer.Price {
			t.Errorf("the buyer got %d back and sees %s", slow.Refunded(), seen)
		}
	})
}

func TestOldNewsOfATradeChangesNothing(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{})
		o := winAndOpen(m, g, offer)
		m.MustAcknowledge(o.Pay().Notification())
		tellAll := func() {
			t.Helper()
			before := m.Order(o.id)
			for _, status := range []string{"WAIT_BUYER_PAY", "TRADE_CLOSED", "TRADE_SUCCESS", "TRADE_FINISHED"} {
				m.MustAcknowledge(o.Notification("trade_status", status))
			}
			if m.Sweep(); string(m.Order(o.id).Body) != string(before.Body) {
				t.Errorf("%s became %s", before, m.Order(o.id))
			}
		}

		tellAll()
		m.Admin("POST /orders/"+o.id+"/refunds", malltest.JSON{}).Must(201)
		mustComeTo(m, o.id, "refunded", offer.Price)
		tellAll()

		if o.Refunded() != offer.Price {
			t.Errorf("the buyer got %d back", o.Refunded())
		}
		mustHaveIncidents(m)
	})
}

func TestTheSecondOfTwoPaidTradesIsRefundedAndAThirdIsClosed(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{})
		o := winAndOpen(m, g, offer)
		both, third := []*alipaytest.Trade{o.Pay(), m.StartAlipay(g, o.buyer, o.id).Pay()}, m.StartAlipay(g, o.buyer, o.id).Scan()

		m.MustAnswer(malltest.Together(8, func(i int) malltest.Reply { return m.Notify(both[i%2].Notification()) }), malltest.Answers{"200": 8})

		mustComeTo(m, o.id, "paid", offer.Price)
		m.MustCount(offer, malltest.Counts{Quota: 1, Sold: 1})
		if back := both[0].Refunded() + both[1].Refunded(); back != offer.Price || m.Order(o.id).Text("refunds.0.reason") != "repeated" {
			t.Errorf("the buyer got %d back: %s", back, m.Order(o.id))
		}
		testbed.Eventually(t, "the third trade is closed", func() bool { return third.Status() == "TRADE_CLOSED" })
	})
}

func TestTheGatewayIsAskedBeforeAnOrderLapses(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{Quota: 5, PayWithin: time.Minute})
		paid, scanned, racing, idle, gone := winAndOpen(m, g, offer), winAndOpen(m, g, offer), winAndOpen(m, g, offer), winAndOpen(m, g, offer), winAndOpen(m, g, offer)
		m.StartAlipay(g, paid.buyer, paid.id).Pay()
		scanned.Scan()
		racing.Scan().Misbehave(alipaytest.PaidWhileClosing)
		gone.Scan()
		m.Call(gone.buyer.Token, "POST /orders/"+gone.id+"/cancel", nil).Must(200)
		testbed.Eventually(t, "a cancelled order's trade is closed", func() bool { return gone.Status() == "TRADE_CLOSED" })

		m.MoveClock(time.Minute)

		mustComeTo(m, paid.id, "paid", 0)
		mustComeTo(m, racing.id, "paid", 0)
		mustComeTo(m, scanned.id, "cancelled", 0)
		mustComeTo(m, idle.id, "cancelled", 0)
		if !slices.Equal(scanned.Calls(), []string{"query", "close"}) || scanned.Status() != "TRADE_CLOSED" {
			t.Errorf("the calls %v left the trade %s", scanned.Calls(), scanned.Status())
		}

		// Its page could not be closed, and still takes money, of which no notification comes.
		idle.Pay()
		m.MoveClock(2 * time.Minute)
		mustComeTo(m, idle.id, "cancelled", offer.Price)
		m.MustCount(offer, malltest.Counts{Quota: 5, Available: 3, Sold: 2})
	})
}

func TestAPaymentMadeWhileTheShopWasDownStillBuysItsOrder(t *testing.T) {
	malltest.WithAlipay(t, func(_ *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{}))
		m.Stop()
		o.Pay()
		m.MoveClock(6 * time.Hour)

		m.Restart()

		mustComeTo(m, o.id, "paid", 0)
	})
}

func TestASilentGatewayDelaysOnlyItsOwnOrdersAndNotForEver(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		// The sale outlasts the hours that pass below, or it would take its free units back.
		offer := m.Offer(malltest.Offer{Quota: 4, PayWithin: time.Minute, Lasts: 360 * 24 * time.Hour})
		silent, brief, answered, plain := winAndOpen(m, g, offer), winAndOpen(m, g, offer), winAndOpen(m, g, offer), m.MustWin(m.Buyer(), offer)
		silent.Pay().Misbehave(alipaytest.Silent)
		brief.Pay().Misbehave(alipaytest.Down)

		m.MoveClock(time.Minute)
		mustComeTo(m, plain, "cancelled", 0)
		mustComeTo(m, answered.id, "cancelled", 0)
		testbed.Eventually(t, "both are asked about", func() bool { return len(brief.Calls()) > 0 && len(silent.Calls()) > 0 })
		mustStandAt(m, silent.id, "unpaid", 0)
		m.Call(silent.buyer.Token, "POST /orders/"+silent.id+"/payments", malltest.JSON{"provider": "alipay"}).MustRefuse(409, "not_unpaid")

		brief.Misbehave(alipaytest.Healthy)
		m.MoveClock(time.Minute)
		mustComeTo(m, brief.id, "paid", 0)
		mustStandAt(m, silent.id, "unpaid", 0)

		silent.Misbehave(alipaytest.Down)
		passHours(m, "the order lapses", func() bool { return m.Order(silent.id).Text("status") == "cancelled" })
		silent.Misbehave(alipaytest.Healthy)
		passHours(m, "the money goes back", func() bool { return m.Order(silent.id).Int("refunded") == offer.Price })
		m.MustCount(offer, malltest.Counts{Quota: 4, Available: 3, Sold: 1})
	})
}

func TestAGraceThatPassesWhileTheShopIsDownCancelsNoPaidOrder(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{PayWithin: time.Minute}))
		o.Pay().Misbehave(alipaytest.Silent)
		m.MoveClock(time.Minute)
		testbed.Eventually(t, "the order waits", func() bool { return m.Order(o.id).Text("reason") == "deadline" })
		m.Stop()
		o.Misbehave(alipaytest.Healthy)
		m.MoveClock(time.Hour)

		m.Restart()
		if _, err := m.Shop.Checkout.SweepLapsed(t.Context()); err != nil {
			t.Fatal(err)
		}

		mustComeTo(m, o.id, "paid", 0)
	})
}

func TestAnUnreachableGatewayHoldsAnOrderForOneGrace(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{PayWithin: time.Minute}))
		o.Misbehave(alipaytest.Down)
		m.MoveClock(time.Minute)
		testbed.Eventually(t, "the order waits, and its question has failed", func() bool {
			answerable, err := db.Writing(t.Context(), m.Shop.DB, func(ctx context.Context, tx *db.Tx) (map[id.Order]bool, error) {
				order, _ := id.Parse[id.Order](o.id)
				return m.Shop.Checkout.Providers.Answerable(ctx, tx, []id.Order{order})
			})
			return err == nil && len(answerable) == 0 && m.Order(o.id).Text("reason") == "deadline"
		})
		mustStandAt(m, o.id, "unpaid", 0)

		m.MoveClock(2 * time.Minute)

		mustComeTo(m, o.id, "cancelled", 0)
	})
}

func TestRefundsAreTriedUntilTheMoneyHasMovedOnce(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		for _, fault := range []alipaytest.Fault{alipaytest.Down, alipaytest.StalledRefunds, alipaytest.LostRefundReplies} {
			offer, buyer := m.Offer(malltest.Offer{Quota: 2, Limit: 2}), m.Buyer()
			order := m.Claim(buyer, offer, malltest.JSON{"quantity": 2}).Text("order_id")
			trade := m.StartAlipay(g, buyer, order).Pay().Misbehave(fault)
			m.MustAcknowledge(trade.Notification())

			m.Admin("POST /orders/"+order+"/refunds", malltest.JSON{"lines": []malltest.JSON{{"sku_id": offer.SKU, "quantity": 1}}}).Must(201)
			testbed.Eventually(t, "the refund is tried", func() bool { return len(trade.Calls()) > 0 })
			mustStandAt(m, order, "paid", 0)
			trade.Misbehave(alipaytest.Healthy)
			m.MoveClock(15 * time.Second)

			mustComeTo(m, order, "paid", offer.Price)
			if trade.Refunded() != offer.Price {
				t.Errorf("under fault %d the buyer got %d back, after %v", fault, trade.Refunded(), trade.Calls())
			}
		}
	})
}
