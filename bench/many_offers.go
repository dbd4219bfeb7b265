package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

const offersPerSale = 1000

// manyOffers spreads the crowd over offers that are all live, and watches the portal and the sweeps meanwhile.
func manyOffers(b *rig.B) {
	shop := b.Cluster()
	offers := addOffers(shop, rig.Size(b, 10, 1))
	held := func() (units int) {
		for i := 0; i < len(offers); i += offersPerSale {
			var page struct{ Items []malltest.Counts }
			shop.Admin(fmt.Sprintf("GET /sales/%s/offers?limit=%d", offers[i].Sale, offersPerSale), nil).Must(http.StatusOK).Into(&page)
			for _, counts := range page.Items {
				units += counts.Held
			}
		}
		return units
	}

	name := fmt.Sprintf("Cluster, %s live offers: ", rig.Number(float64(len(offers))))
	buyers := shop.Crowd()
	for round := range b.Rounds() {
		claims := rig.Claims(buyers, func(buyer int) string { return offers[(buyer+round)%len(offers)].ID })
		b.Yardstick(claims)
		var portal rig.Result
		var lapses rig.Latencies
		result := winAll(b, shop, claims, held, watchLapses(shop, &lapses), func(ctx context.Context) {
			portal = shop.Probe(ctx, 50*time.Millisecond, func(c *rig.Conn) { c.Must(http.StatusOK, "", "GET /", "") })
		})
		b.Record(result.Figure(name+"orders", rig.Target{}))
		b.Record(portal.Latency(name+"the portal meanwhile", rig.Target{}))
		if lapsed := lapses.Result(result.Took); lapsed.Count > 0 {
			b.Record(lapsed.Latency(name+"from an order's deadline until it is cancelled", rig.Target{}))
		}
	}
}

// addOffers returns offers of 1,000 units, each of a product of its own, sale by sale.
func addOffers(shop *rig.Shop, sales int) []malltest.Offer {
	offers := make([]malltest.Offer, sales*offersPerSale)
	for first := 0; first < len(offers); first += offersPerSale {
		offers[first] = shop.Offer(malltest.Offer{Quota: 1000})
		rig.Each(offersPerSale-1, 16, func(_, i int) {
			offers[first+1+i] = shop.Offer(malltest.Offer{Quota: 1000, Sale: offers[first].Sale})
		})
	}
	return offers
}

// watchLapses wins orders that fall due a second apart. The function that it
// returns times each of those that fall due before its context ends.
func watchLapses(shop *rig.Shop, lateness *rig.Latencies) func(context.Context) {
	buyer, orders := shop.Buyer(), make([]string, 5)
	for i := range orders {
		orders[i] = shop.MustWin(buyer, shop.Offer(malltest.Offer{PayWithin: time.Duration(i+1) * time.Second}))
	}
	return func(ctx context.Context) {
		for _, id := range orders {
			var order struct {
				Status string
				DueAt  time.Time `json:"due_at"`
			}
			if shop.Order(id).Into(&order); order.Status != "unpaid" {
				continue
			}
			due := order.DueAt
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Until(due)):
			}
			shop.Await("an order lapses", func() bool { return shop.Order(id).Text("status") == "cancelled" })
			lateness.Add(time.Since(due))
		}
	}
}
