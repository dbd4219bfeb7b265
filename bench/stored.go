package main

import (
	"fmt"
	"net/http"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// stored is what storeOrders leaves in a shop.
type stored struct {
	// Count is all the orders.
	Count int
	// Large has nearly every order. Small has the very first and the very last, both unpaid. Idle has none.
	Large, Small, Idle string
	// Lapsed's orders are all cancelled. Served's oldest have gone on to every other status. Latest's are all unpaid.
	Lapsed, Served, Latest malltest.Offer
	// First is the oldest order, and Buyer has an order in each wave.
	First string
	Buyer malltest.Buyer
	// Midway is a time between two waves.
	Midway time.Time
}

// storeOrders has a crowd win a million orders in waves, through the claim route.
// The shop needs --payments sandbox.
func storeOrders(b *rig.B, shop *rig.Shop) stored {
	const waves, day = 8, 24 * time.Hour
	buyers := shop.Buyers(rig.Size(b, 1_000_000, 40_000) / waves)
	merchant := func() string {
		return shop.Admin("POST /merchants", malltest.JSON{"name": "商家"}).Must(http.StatusCreated).Text("id")
	}
	s := stored{Count: waves*len(buyers) + 2, Large: merchant(), Small: merchant(), Idle: merchant(), Buyer: buyers[0]}
	offer := func(merchant string, o malltest.Offer) malltest.Offer {
		o.SKU = shop.SKU(9900, o.Quota)
		product := shop.Admin("GET /skus/"+o.SKU, nil).Text("product_id")
		shop.Admin("PATCH /products/"+product, malltest.JSON{"merchant_id": merchant}).Must(http.StatusOK)
		return shop.Offer(o)
	}
	accepted := func() int { answers := shop.Answers(); return answers["won"] + answers["queued"] }
	wave := func(offers ...malltest.Offer) malltest.Offer {
		winAll(b, shop, rig.Claims(buyers, func(buyer int) string { return offers[buyer%len(offers)].ID }), accepted)
		return offers[0]
	}
	whole := func(payWithin time.Duration) malltest.Offer {
		return wave(offer(s.Large, malltest.Offer{Quota: len(buyers), PayWithin: payWithin}))
	}

	rare := offer(s.Small, malltest.Offer{Quota: 2, PayWithin: day})
	s.First = shop.MustWin(buyers[0], rare)
	s.Served = whole(day)
	s.Lapsed = whole(time.Second)
	many := make([]malltest.Offer, 250)
	for i := range many {
		many[i] = offer(s.Large, malltest.Offer{Quota: len(buyers) / len(many), PayWithin: day, Sale: many[0].Sale})
	}
	wave(many...)
	s.Midway = time.Now()
	for range waves - 3 {
		s.Latest = whole(day)
	}
	shop.MustWin(buyers[1], rare)
	serve(shop, s.Served, buyers[:rig.Size(b, 1000, 300)])
	shop.Await("a wave has lapsed", func() bool { return shop.Counts(s.Lapsed).Held == 0 })
	return s
}

// serve has buyers pay for their orders on an offer. Of each five, one stays paid,
// one is shipped, one received, one refunded, and one asks for a refund.
func serve(shop *rig.Shop, offer malltest.Offer, buyers []malltest.Buyer) {
	rig.Each(len(buyers), 32, func(_, i int) {
		order := shop.Admin(fmt.Sprintf("GET /orders?buyer_id=%s&offer_id=%s", buyers[i].ID, offer.ID), nil).Text("items.0.id")
		path := "POST /orders/" + order
		shop.Pay(buyers[i], order)
		if i%5 > 0 {
			shop.Admin(path+"/shipments", malltest.JSON{"carrier": "顺丰速运", "tracking_number": "SF" + order}).Must(http.StatusOK)
		}
		switch i % 5 {
		case 2:
			shop.Call(buyers[i].Token, path+"/receive", nil).Must(http.StatusOK)
		case 3:
			shop.Admin(path+"/refunds", malltest.JSON{}).Must(http.StatusCreated)
		case 4:
			shop.Call(buyers[i].Token, path+"/refund-requests", malltest.JSON{}).Must(http.StatusCreated)
		}
	})
}
