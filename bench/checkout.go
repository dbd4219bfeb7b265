package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

const (
	shopperConnections = 16
	cartLines          = 5
)

// addSKUs adds so many well-stocked SKUs, ten to a product.
func addSKUs(shop *rig.Shop, count int) []string {
	const variants = 10
	ids := make([]string, count)
	rig.Each(count/variants, 32, func(_, p int) {
		skus := make([]malltest.JSON, variants)
		for v := range skus {
			skus[v] = malltest.JSON{"code": fmt.Sprint(p, "-", v), "price": 1000 + p, "stock": 1_000_000, "options": malltest.JSON{"尺码": fmt.Sprint(36 + v)}}
		}
		var created struct{ SKUs []struct{ ID string } }
		product := malltest.JSON{"title": fmt.Sprint("轻便跑步鞋 ", p), "specs": malltest.JSON{"材质": "网面", "产地": "福建"}, "skus": skus}
		shop.Admin("POST /products", product).Must(http.StatusCreated).Into(&created)
		for v, sku := range created.SKUs {
			ids[p*variants+v] = sku.ID
		}
	})
	return ids
}

func putInCart(c *rig.Conn, buyer malltest.Buyer, sku string) {
	c.Must(http.StatusOK, buyer.Token, "PUT /api/v1/cart/items/"+sku, `{"quantity":1}`)
}

// carts reads and changes carts of five lines, drawn from the whole catalog.
func carts(skuCount int) func(*rig.B) {
	return func(b *rig.B) {
		shop := b.Embedded()
		skus, buyers := addSKUs(shop, rig.Size(b, skuCount, skuCount/10)), shop.Buyers(rig.Size(b, 10_000, 2000))
		first := make([]string, len(buyers))
		shop.Flows(len(buyers), 64, func(c *rig.Conn, i int) {
			for range cartLines {
				first[i] = skus[rand.N(len(skus))]
				putInCart(c, buyers[i], first[i])
			}
		})
		target, size := rig.Target{P99: 10 * time.Millisecond}, rig.Number(float64(len(skus)))
		for range b.Rounds() {
			b.Record(shop.Flows(4*len(buyers), shopperConnections, func(c *rig.Conn, _ int) {
				c.Must(http.StatusOK, buyers[rand.N(len(buyers))].Token, "GET /api/v1/cart", "")
			}).Latency("Cart: read, "+size+" SKUs", target))
			b.Record(shop.Flows(len(buyers), shopperConnections, func(c *rig.Conn, i int) {
				putInCart(c, buyers[i], first[i])
			}).Latency("Cart: change, "+size+" SKUs", target))
		}
	}
}

// checkouts times the submit of prepared previews, and then the whole way from an empty cart.
func checkouts(b *rig.B) {
	const connections = 64
	shop := b.Embedded()
	skus, buyers := addSKUs(shop, 10_000), shop.Buyers(rig.Size(b, 10_000, 3000))
	addresses, submits := make([]string, len(buyers)), make([]string, len(buyers))
	rig.Each(len(buyers), connections, func(_, i int) { addresses[i] = shop.Address(buyers[i]) })
	rand.Shuffle(len(buyers), func(i, j int) {
		buyers[i], buyers[j], addresses[i], addresses[j] = buyers[j], buyers[i], addresses[j], addresses[i]
	})
	prepare := func(c *rig.Conn, i int, sku string) {
		putInCart(c, buyers[i], sku)
		var preview struct{ Token string }
		b.Check(json.Unmarshal(c.Must(http.StatusOK, buyers[i].Token, "POST /api/v1/checkout/preview", `{"address_id":"`+addresses[i]+`"}`), &preview))
		submits[i] = `{"token":"` + preview.Token + `"}`
	}
	submit := func(c *rig.Conn, i int) {
		c.Must(http.StatusCreated, buyers[i].Token, "POST /api/v1/checkout", submits[i])
	}
	record := func(name string, result rig.Result, target rig.Target) {
		b.Record(rig.Figure{Name: "Embedded: " + name, Value: result.Rate(), Unit: "/s", P99: result.P99, Target: target})
	}
	hot, others := skus[0], skus[1:]

	for range b.Rounds() {
		shop.Flows(len(buyers), connections, func(c *rig.Conn, i int) { prepare(c, i, others[rand.N(len(others))]) })
		record("checkouts over 10,000 SKUs", shop.Flows(len(buyers), connections, submit), rig.Target{AtLeast: 2000})

		before := shop.Available(hot)
		shop.Flows(len(buyers), connections, func(c *rig.Conn, i int) { prepare(c, i, hot) })
		record("checkouts of one SKU", shop.Flows(len(buyers), connections, submit), rig.Target{AtLeast: 2000})
		if taken := before - shop.Available(hot); taken != len(buyers) {
			b.Fatalf("%d checkouts took %d units", len(buyers), taken)
		}

		record("add to cart, preview and check out", shop.Flows(len(buyers), connections, func(c *rig.Conn, i int) {
			prepare(c, i, others[rand.N(len(others))])
			submit(c, i)
		}), rig.Target{})
	}
}
