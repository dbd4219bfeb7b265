package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/alipaytest"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

type paymentIncident struct {
	ID, Kind, Trade, Detail string
	Order                   string `json:"order_id"`
	Amount                  int
	Actions                 []string
}

func openIncidents(m *malltest.Mall) []paymentIncident {
	m.T.Helper()
	var page struct{ Items []paymentIncident }
	m.Admin("GET /payment-incidents", nil).Must(200).Into(&page)
	slices.Reverse(page.Items)
	return page.Items
}

// mustHaveIncidents expects the open ones, oldest first, as "kind amount [actions]".
func mustHaveIncidents(m *malltest.Mall, want ...string) []paymentIncident {
	m.T.Helper()
	open := openIncidents(m)
	var got []string
	for _, i := range open {
		got = append(got, fmt.Sprint(i.Kind, " ", i.Amount, " ", i.Actions))
	}
	if !slices.Equal(got, want) {
		m.T.Fatalf("the open incidents are %q, want %q", got, want)
	}
	return open
}

func (i paymentIncident) do(m *malltest.Mall, action string) malltest.Reply {
	return m.Admin("POST /payment-incidents/"+i.ID+"/"+action, nil)
}

func TestAWellSignedNotificationThatDoesNotMatchIsShownToTheOperator(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		o := winAndOpen(m, g, m.Offer(malltest.Offer{}))
		tell := func() {
			for _, change := range [][]string{{"total_amount", "0.01"}, {"app_id", "2021000000000009"}, {"out_trade_no", "0" + o.Name}, {"seller_id", "2088000000000009", "trade_no", "7"}} {
				m.MustAcknowledge(o.Notification(change...))
			}
		}

		tell()
		tell()

		mustStandAt(m, o.id, "unpaid", 0)
		open := mustHaveIncidents(m, "wrong_amount 1 [refund dismiss]", "wrong_account 990 [dismiss]", "unknown_payment 990 [refund dismiss]", "wrong_account 990 [dismiss]")
		if open[0].Order != o.id || !strings.Contains(open[1].Detail, "2021000000000009") {
			t.Errorf("the operator sees %+v", open)
		}
		m.Call(o.buyer.Token, "GET /admin/payment-incidents", nil).MustRefuse(403, "forbidden")

		// The trade that the gateway really has pays the order, and no incident can take that money back.
		m.MustAcknowledge(o.Pay().Notification())
		open[0].do(m, "refund").MustRefuse(409, "refund_failed")
		open[1].do(m, "refund").MustRefuse(409, "action_unavailable")
		for _, i := range slices.Concat(open, open) {
			m.Admin("POST /payment-incidents/"+i.ID+"/dismiss", malltest.JSON{"note": "已核对"}).Must(200)
		}
		tell()

		mustHaveIncidents(m)
		mustStandAt(m, o.id, "paid", 0)
		if ended := m.Admin("GET /payment-incidents?status=resolved", nil); ended.Text("items.3.outcome") != "dismissed" || ended.Text("items.3.note") != "已核对" || o.Refunded() != 0 {
			t.Errorf("%s, and %d went back", ended, o.Refunded())
		}
	})
}

func TestStrayMoneyIsSentBackOnce(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		short, stranger := winAndOpen(m, g, m.Offer(malltest.Offer{PayWithin: time.Minute})), g.Elsewhere("old_shop_7", 4200).Pay()
		short.Alter(500, "TRADE_SUCCESS")
		m.MoveClock(time.Minute)
		mustComeTo(m, short.id, "cancelled", 0)
		m.MoveClock(time.Second)
		m.MustAcknowledge(stranger.Notification())
		open := mustHaveIncidents(m, "wrong_amount 500 [refund dismiss]", "unknown_payment 4200 [refund dismiss]")

		stranger.Misbehave(alipaytest.LostRefundReplies)
		open[1].do(m, "refund").MustRefuse(409, "refund_failed")
		for _, i := range slices.Concat(open, open) {
			if reply := i.do(m, "refund").Must(200); reply.Text("outcome") != "refunded" {
				t.Errorf("%s", reply)
			}
		}

		mustHaveIncidents(m)
		if short.Refunded() != 500 || stranger.Refunded() != 4200 {
			t.Errorf("%d and %d went back", short.Refunded(), stranger.Refunded())
		}
	})
}

func TestARefundThatKeepsFailingIsShownUntilItsMoneyHasGoneBack(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{Quota: 2})
		orders := map[string]alipayOrder{}
		for range 2 {
			o := winAndOpen(m, g, offer)
			m.MustAcknowledge(o.Pay().Misbehave(alipaytest.NoBalance).Notification())
			m.Admin("POST /orders/"+o.id+"/refunds", malltest.JSON{}).Must(201)
			orders[o.id] = o
		}
		mustHaveIncidents(m)

		passHours(m, "the operator is told", func() bool { return len(openIncidents(m)) == 2 })
		open := mustHaveIncidents(m, "refund_failing 990 [retry mark-refunded]", "refund_failing 990 [retry mark-refunded]")
		if !strings.Contains(open[0].Detail, "ACQ.SELLER_BALANCE_NOT_ENOUGH") {
			t.Errorf("the operator reads %q", open[0].Detail)
		}
		open[0].do(m, "dismiss").MustRefuse(409, "action_unavailable")
		funded, byHand := orders[open[0].Order], orders[open[1].Order]
		funded.Misbehave(alipaytest.Healthy)
		open[0].do(m, "retry").Must(200)
		open[1].do(m, "mark-refunded").Must(200)

		mustComeTo(m, funded.id, "refunded", offer.Price)
		mustStandAt(m, byHand.id, "refunded", offer.Price)
		mustHaveIncidents(m)
		mustAgreeWithGateway(m, g)
		if funded.Refunded() != offer.Price || byHand.Refunded() != 0 {
			t.Errorf("the gateway sent back %d and %d", funded.Refunded(), byHand.Refunded())
		}
	})
}

func TestAPaymentWithNoAnswerIsShownUntilOneComes(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{Quota: 3})
		orders := map[string]alipayOrder{}
		for range 3 {
			o := winAndOpen(m, g, offer)
			o.Scan().Misbehave(alipaytest.Down)
			orders[o.id] = o
		}

		passHours(m, "the orders lapse and the operator is told", func() bool { return len(openIncidents(m)) == 3 && m.Counts(offer).Held == 0 })
		open := mustHaveIncidents(m, slices.Repeat([]string{"unconfirmed 990 [retry dismiss]"}, 3)...)
		orders[open[0].Order].Misbehave(alipaytest.Healthy)
		open[0].do(m, "retry").Must(200)
		m.MustAcknowledge(orders[open[1].Order].Alter(offer.Price, "TRADE_SUCCESS").Notification())
		open[2].do(m, "dismiss").Must(200)

		testbed.Eventually(t, "every incident has ended", func() bool { return len(openIncidents(m)) == 0 })
		if late := m.Order(open[1].Order); late.Text("refunds.0.reason") != "late" {
			t.Errorf("%s, want a refund owed", late)
		}
	})
}
