package conformance

import (
	"strings"
	"testing"
	"time"

	"flashmall/internal/mail/mailtest"
	"flashmall/internal/malltest"
)

func mailedBuyer(m *malltest.Mall, email string) (buyer malltest.Buyer) {
	m.T.Helper()
	m.Call("", "POST /accounts", object{"email": email, "password": "a long enough password"}).Must(201).Into(&buyer)
	return buyer
}

func mailMustSay(t *testing.T, mail mailtest.Mail, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(mail.Subject+"\n"+mail.Text, phrase) {
			t.Errorf("%q is not in:\n%s\n%s", phrase, mail.Subject, mail.Text)
		}
	}
}

// withMail is OnEveryStore with a mail server for each shop.
func withMail(t *testing.T, test func(*testing.T, *malltest.Mall, *mailtest.Server), flags ...string) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, ...string) *malltest.Mall{"embedded": malltest.Embedded, "cluster": malltest.Cluster} {
		t.Run(name, func(t *testing.T) {
			server := mailtest.Start(t)
			test(t, start(t, append(server.Flags(), flags...)...), server)
		})
	}
}

func TestABuyerIsMailedOfAWinAPaymentAndAShipment(t *testing.T) {
	withMail(t, func(t *testing.T, m *malltest.Mall, server *mailtest.Server) {
		const email = "winner@example.com"
		buyer, offer := mailedBuyer(m, email), m.Offer(malltest.Offer{Quota: 2, Stock: 3})
		m.MustWin(m.Buyer(), offer)
		order := m.MustWin(buyer, offer)
		mailMustSay(t, server.Await(email, 1), "[闪购] 抢购成功", "You won", "2027-03-01 10:15:00 (UTC+08:00)", "¥9.90", "保温杯 × 1",
			"https://shop.example.com/zh/orders/"+order, "https://shop.example.com/en/orders/"+order)
		m.Pay(buyer, order)
		mailMustSay(t, server.Await(email, 2), "付款成功", "Payment received", order)
		m.Admin("POST /orders/"+order+"/shipments", object{"carrier": "顺丰", "tracking_number": "SF1"}).Must(200)
		mailMustSay(t, server.Await(email, 3), "商品已发货", "Carrier: 顺丰", "运单号：SF1", "保温杯 × 1")

		m.Call(buyer.Token, "PUT /cart/items/"+offer.SKU, object{"quantity": 1}).Must(200)
		preview := m.Call(buyer.Token, "POST /checkout/preview", object{"address_id": m.Address(buyer)})
		m.Call(buyer.Token, "POST /checkout", object{"token": preview.Text("token")}).Must(201)
		relayed(m)
		receiver := m.AwaitReceiver("mail", "is idle", malltest.Drained)
		if mails := server.To(email); len(mails) != 3 || receiver.GivenUp != 0 {
			t.Errorf("after a cart's order: %+v, %v", receiver, mails)
		}
		m.Admin("DELETE /receivers/"+receiver.ID, nil).MustRefuse(409, "set_by_flag")
		m.Admin("POST /receivers/"+receiver.ID+"/secret", nil).MustRefuse(409, "not_a_webhook")
	}, "--name=闪购", "--public-url=https://shop.example.com/")
}

func TestANoticeIsRetriedUnlessItIsRefusedOrStale(t *testing.T) {
	withMail(t, func(t *testing.T, m *malltest.Mall, server *mailtest.Server) {
		const later, gone, stale = "later@example.com", "gone@example.com", "stale@example.com"
		server.Answer(func(to string) int { return map[string]int{later: 451, stale: 451, gone: 550}[to] })
		long := m.Offer(malltest.Offer{Quota: 2, PayWithin: 3 * time.Hour})
		m.MustWin(mailedBuyer(m, gone), long)
		receiver := m.AwaitReceiver("mail", "gives up", func(r malltest.Receiver) bool { return r.GivenUp == 1 })
		m.MustWin(mailedBuyer(m, later), long)
		m.MustWin(mailedBuyer(m, stale), m.Offer(malltest.Offer{PayWithin: time.Minute}))
		relayed(m)
		m.AwaitReceiver("mail", "fails", malltest.Failing)

		m.Advance(time.Minute)
		server.Answer(func(to string) int { return map[string]int{stale: 451}[to] })

		asTimePasses(m, "nothing waits", func() bool { return m.Receiver("mail").Backlog == 0 })
		if mails := server.To(later); len(mails) != 1 || strings.Contains(mails[0].Text, "订单") || len(server.To(gone)) > 0 {
			t.Errorf("got %v", mails)
		}
		m.Admin("POST /receivers/"+receiver.ID+"/replay", nil).MustHave(object{"deliveries": 1})
		mailMustSay(t, server.Await(gone, 1), "You won")
	}, "--mail-language=en")
}

func TestABuyerServedFromTheWaitlistIsMailedTheirOwnDeadline(t *testing.T) {
	withMail(t, func(t *testing.T, m *malltest.Mall, server *mailtest.Server) {
		const email = "waiting@example.com"
		offer := m.Offer(malltest.Offer{})
		m.MustWin(m.Buyer(), offer)
		m.Join(mailedBuyer(m, email), offer, nil).Must(201)

		m.Advance(15 * time.Minute)

		mailMustSay(t, server.Await(email, 1), "抢购成功", "2027-03-01 10:30:00")
	})
}
