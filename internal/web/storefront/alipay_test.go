package storefront_test

import (
	"fmt"
	"testing"
	"time"

	"flashmall/internal/alipaytest"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestABuyerPaysAtAlipayAndComesBack(t *testing.T) {
	g, address := alipaytest.Start(t, alipaytest.PublicKeys), fmt.Sprint("127.0.0.1:", testbed.FreePort())
	m := malltest.Embedded(t, append(g.ShopFlags("http://"+address), "--listen", address)...)
	g.SetClock(m.Now)
	shopper, b := signedIn(t, m)
	offer := m.Offer(malltest.Offer{Quota: 2, Limit: 2})
	paid, overdue := m.MustWin(shopper.Buyer, offer), m.MustWin(shopper.Buyer, offer)

	b.Open("/orders/" + paid)
	b.See("[data-provider=sandbox]", "sandbox")
	b.See("[data-provider=alipay]", "Pay with Alipay")
	b.See("#choices :checked", "")
	b.Fits("providers")
	b.Click("[data-provider=alipay]")
	// This gateway sends no notification by itself, so only the return can lead to the payment.
	b.Click("#cashier-pay")
	b.See("#order[data-status=paid] #note", "Thank you")
	b.Until(`location.search === ""`)

	m.StartAlipay(g, shopper.Buyer, overdue).Misbehave(alipaytest.Down)
	m.Advance(15 * time.Minute)
	b.Open("/orders/" + overdue)
	b.See("#note", "asking Alipay whether you paid")
	b.Until(`document.querySelector(".settle").hidden`)
	b.Fits("overdue")
}
