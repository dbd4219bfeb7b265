package main

import (
	"net/http/httptest"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestTheShopClaimsForItsCustomersAndHearsOfTheirOrders(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		server := httptest.NewUnstartedServer(nil)
		defer server.Close()
		front := malltest.NewClient(t, "http://"+server.Listener.Addr().String())
		secret := m.Admin("POST /receivers", malltest.JSON{"url": front.URL + "/hooks"}).Must(201).Text("secret")
		handler, err := newShop(flashmall{url: m.URL, key: malltest.AdminKey}, secret)
		testbed.Check(t, err)
		server.Config.Handler = handler
		server.Start()
		offer := m.Offer(malltest.Offer{Quota: 1})
		buy := func(customer string) malltest.Reply {
			return front.Fetch("", "POST /buy/"+offer.ID, nil, "X-Customer", customer)
		}
		await := func(order, status string) {
			testbed.Eventually(t, "the shop knows that the order is "+status, func() bool {
				return front.Fetch("", "GET /orders", nil, "X-Customer", "c-1").Text(order) == status
			})
		}

		order := buy("c-1").Must(200).Text("order_id")
		if again, late := buy("c-1").Must(200), buy("c-2").Must(409); again.Text("order_id") != order || late.Text("code") != "sold_out" {
			t.Errorf("the winner of %s then gets %s, and the next customer %s", order, again, late)
		}
		await(order, "unpaid")

		token := m.Admin("POST /buyer-tokens", malltest.JSON{"external_ids": []string{"c-1"}}).Must(200).Text("items.0.token")
		m.Call(token, "POST /orders/"+order+"/cancel", nil).Must(200)
		await(order, "cancelled")
		buy("c-2").Must(200)

		unsigned := `{"data": {"order": {"id": "1", "status": "paid"}, "buyer": {"external_id": "c-1"}}}`
		front.Fetch("", "POST /hooks", unsigned).Must(400)
	}, malltest.LoopbackWebhooks)
}
