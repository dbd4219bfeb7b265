package nginx_test

import (
	"testing"

	"flashmall/internal/alipaytest"
	"flashmall/internal/malltest"
)

func TestAlipaysNotificationReachesTheShopUnchanged(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	m := malltest.Embedded(t, g.ShopFlags("https://shop.example")...)
	g.SetClock(m.Now)
	e := startNginx(t, site{sale: []*malltest.Mall{m}, shop: []*malltest.Mall{m}})
	buyer := m.Buyer()
	order := m.MustWin(buyer, m.Offer(malltest.Offer{}))

	e.MustAcknowledge(m.StartAlipay(g, buyer, order).Pay().Notification("subject", "手机 8+128 & 100%棉/黑"))

	m.Order(order).MustHave(malltest.JSON{"status": "paid"})
}
