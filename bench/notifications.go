package main

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"

	"flashmall/bench/rig"
	"flashmall/internal/alipaytest"
	"flashmall/internal/malltest"
	"flashmall/internal/payment"
)

// notifications times Alipay's news of payments, each the first for its order: verified, committed and
// acknowledged. Signing costs far more than verifying, so the pages and the forms are made beforehand.
func notifications(name string, start func(*rig.B, ...string) *rig.Shop) func(*rig.B) {
	return func(b *rig.B) {
		const connections = 128
		g := alipaytest.Start(b, alipaytest.PublicKeys)
		shop, count := start(b, g.ShopFlags("https://shop.example")...), rig.Size(b, 4000, 2000)
		for range b.Rounds() {
			offer, buyers, forms := shop.Offer(malltest.Offer{Quota: count}), shop.Buyers(count), make([]string, count)
			wins := shop.ClaimTogether(buyers, offer)
			shop.Flows(count, connections, func(c *rig.Conn, i int) {
				token, order := buyers[i].Token, "/api/v1/orders/"+wins[i].Text("order_id")
				var made struct{ ID, URL string }
				const address = `{"recipient":"收件人","phone":"13800000000","region":"上海市","street":"示例路 1 号"}`
				b.Check(json.Unmarshal(c.Must(http.StatusCreated, token, "POST /api/v1/addresses", address), &made))
				c.Must(http.StatusOK, token, "PUT "+order+"/address", `{"address_id":"`+made.ID+`"}`)
				b.Check(json.Unmarshal(c.Must(http.StatusCreated, token, "POST "+order+"/payments", `{"provider":"alipay"}`), &made))
				forms[i] = g.Open(made.URL).Pay().Notification()
			})
			rand.Shuffle(count, func(i, j int) { forms[i], forms[j] = forms[j], forms[i] })

			result := shop.Flows(count, connections, func(c *rig.Conn, i int) {
				if answer := c.Must(http.StatusOK, "", "POST "+payment.AlipayNotifyPath, forms[i]); string(answer) != "success" {
					b.Fatalf("a notification was answered with %q", answer)
				}
			})
			if sold := shop.Counts(offer).Sold; sold != count {
				b.Fatalf("%d notifications paid %d orders", count, sold)
			}
			b.Record(rig.Figure{Name: name + ": verified Alipay notifications", Value: result.Rate(), Unit: "/s", P99: result.P99, Target: rig.Target{AtLeast: 2000}})
		}
	}
}
