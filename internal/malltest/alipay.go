package malltest

import (
	"net/http"
	"testing"

	"flashmall/internal/alipaytest"
	"flashmall/internal/payment"
)

// WithAlipay is OnEveryStore for shops that each have a gateway of their own.
// The embedded one is in public-key mode, and the cluster in certificate mode.
func WithAlipay(t *testing.T, test func(*testing.T, *Mall, *alipaytest.Gateway), flags ...string) {
	t.Helper()
	t.Parallel()
	on := func(start func(testing.TB, ...string) *Mall, mode alipaytest.Mode) func(*testing.T) {
		return func(t *testing.T) {
			g := alipaytest.Start(t, mode)
			m := start(t, append(g.ShopFlags("https://shop.example"), flags...)...)
			g.SetClock(m.Now)
			test(t, m, g)
		}
	}
	t.Run("embedded", on(Embedded, alipaytest.PublicKeys))
	t.Run("cluster", on(Cluster, alipaytest.Certificates))
}

// StartAlipay gives an order an address, starts a payment, and opens its page at the gateway.
func (c *Client) StartAlipay(g *alipaytest.Gateway, buyer Buyer, order string, headers ...string) *alipaytest.Trade {
	c.T.Helper()
	c.Call(buyer.Token, "PUT /orders/"+order+"/address", JSON{"address_id": c.Address(buyer)}).Must(http.StatusOK)
	return g.Open(c.Call(buyer.Token, "POST /orders/"+order+"/payments", JSON{"provider": "alipay"}, headers...).Must(http.StatusCreated).Text("url"))
}

// Notify posts a form as Alipay does. It is safe on any goroutine.
func (c *Client) Notify(form string) Reply {
	return c.Fetch("", "POST "+payment.AlipayNotifyPath, form, "Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
}

// MustAcknowledge posts a notification, and expects the one answer that stops Alipay from sending it again.
func (c *Client) MustAcknowledge(form string) {
	c.T.Helper()
	if reply := c.Notify(form); reply.Status != http.StatusOK || string(reply.Body) != "success" {
		c.T.Errorf("%s, want success", reply)
	}
}
