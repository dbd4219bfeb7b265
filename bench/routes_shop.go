package main

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/alipaytest"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
)

// filled is a shop that has been in business.
type filled struct {
	*rig.Shop
	data    string
	gateway *alipaytest.Gateway
	// large has half of the orders, and its sale nearly all. soldOut has a waitlist. drawn's draw is over, and undrawn's is open.
	large, soldOut, drawn, undrawn malltest.Offer
	// regular has the order, a coupon, a place in the waitlist and an entry.
	regular        malltest.Buyer
	order, product string
	receiver       *malltest.Webhook
}

// fill starts a shop with so many orders and buyers. It has a tenth as many SKUs, invitations, places in
// a waitlist and entries to each of two draws, and a twentieth as many coupons held and orders paid.
func fill(b *rig.B, orders int) *filled {
	const day, workers = 24 * time.Hour, 32
	f := &filled{data: b.TempDir(), gateway: alipaytest.Start(b, alipaytest.PublicKeys)}
	f.Shop = b.EmbeddedIn(f.data, append(f.gateway.ShopFlags("https://shop.example"),
		"--payments", "sandbox", "--buyer-rate", "1000", malltest.LoopbackWebhooks)...)
	f.receiver = f.Webhook("order.paid", "order.shipped", "order.refunded")
	rig.Each(orders/10/skusPerProduct, workers, func(_, i int) {
		if made := f.Admin("POST /products", sampleProduct(i)).Must(http.StatusCreated); i == 0 {
			f.product = made.Text("id")
		}
	})

	buyers := f.Buyers(orders)
	f.regular, f.large = buyers[0], f.Offer(malltest.Offer{Quota: orders, PayWithin: day})
	small, coupons := make([]malltest.Offer, orders/500), make([]string, orders/500)
	for i := range small {
		small[i] = f.Offer(malltest.Offer{Quota: 500, Sale: f.large.Sale})
		f.Offer(malltest.Offer{StartsIn: time.Duration(i) * time.Hour})
		coupons[i] = f.Admin("POST /coupons", object{"title": "立减券", "amount_off": 100, "supply": orders}).Must(http.StatusCreated).Text("id")
	}
	winAll(b, f.Shop, rig.Claims(buyers, func(i int) string {
		if i < orders/2 {
			return f.large.ID
		}
		return small[i%len(small)].ID
	}), func() int { return f.Answers()["won"] })
	serve(f.Shop, f.large, buyers[:orders/20])
	f.order = f.Call(f.regular.Token, "GET /orders", nil).Text("items.0.id")

	f.soldOut, f.drawn, f.undrawn = f.Offer(malltest.Offer{Quota: 100, PayWithin: day}), f.Draw(malltest.Offer{Quota: 10}), f.Draw(malltest.Offer{})
	f.ClaimTogether(buyers[orders-f.soldOut.Quota:], f.soldOut)
	rig.Each(orders/10, workers, func(_, i int) {
		f.Enter(buyers[i], f.drawn, nil).Must(http.StatusCreated)
		f.Enter(buyers[i], f.undrawn, nil).Must(http.StatusCreated)
		if i < orders/20 {
			f.Call(buyers[i].Token, "POST /coupons/"+coupons[i%len(coupons)]+"/claims", nil).Must(http.StatusCreated)
		}
		f.Join(buyers[i], f.soldOut, nil).Must(http.StatusCreated)
	})
	for some := range slices.Chunk(buyers[:orders/10], 1000) {
		f.Admin("POST /sales/"+f.large.Sale+"/invites", object{
			"buyer_ids": db.Keys(some, func(buyer malltest.Buyer) string { return buyer.ID }),
		}).Must(http.StatusOK)
	}

	database, err := db.Open(context.Background(), db.Options{Path: filepath.Join(f.data, "flashmall.db")})
	b.Check(err)
	defer database.Close()
	endEntries(b, database, f.drawn)
	awaitDraw(f.Shop, f.drawn)
	f.AwaitReceiver(f.receiver.ID, "the events are sent", malltest.Drained)
	return f
}
