package process

import (
	"slices"
	"strings"
	"testing"

	"flashmall/internal/alipaytest"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestAnAcknowledgedPaymentSurvivesAKillAndTheAuditAsksTheGateway(t *testing.T) {
	t.Parallel()
	g, data := alipaytest.Start(t, alipaytest.PublicKeys), []string{"--data", t.TempDir()}
	server := testbed.StartShop(t, slices.Concat(data, g.ShopFlags("https://shop.example"), []string{"--admin-key", malltest.AdminKey})...)
	c := malltest.NewClient(t, server.URL())
	buyer := c.Buyer()
	trade := c.StartAlipay(g, buyer, c.MustWin(buyer, c.Offer(malltest.Offer{}))).Pay()
	mustExit := func(code int, saying string) {
		t.Helper()
		if got := run(t, slices.Concat([]string{"audit", "--gateway"}, data, g.Flags())...); got.code != code || !strings.Contains(got.stdout, saying) {
			t.Errorf("%+v, want exit code %d and %q", got, code, saying)
		}
	}
	mustExit(1, "payment_id="+trade.Name)

	c.MustAcknowledge(trade.Notification())
	server.Kill()

	mustExit(0, "ok    gateway_payments")
	trade.Misbehave(alipaytest.Down)
	mustExit(2, "")
}
