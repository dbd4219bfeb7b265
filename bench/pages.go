package main

import (
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// cachedReads measures what a browser asks for before it claims.
func cachedReads(b *rig.B) {
	shop := b.Embedded()
	offer := shop.Offer(malltest.Offer{Quota: 1000})
	for range 23 {
		shop.Offer(malltest.Offer{Sale: offer.Sale})
	}
	get := func(path string) []string {
		return []string{rig.Request("", "GET "+path, "", "Accept-Encoding: gzip, deflate, br, zstd")}
	}
	for range b.Rounds() {
		b.Yardstick(get("/zh/"))
		for _, read := range []struct{ name, path string }{
			{"the portal, with 24 offers", "/zh/"},
			{"an offer's page", "/zh/offers/" + offer.ID},
			{"an offer's state", "/api/v1/offers/" + offer.ID},
		} {
			result := shop.Drive(rig.Load{Requests: get(read.path), For: rig.Size(b, 2*time.Second, time.Second)})
			if result.Refused > 0 {
				b.Fatalf("%d reads of %s were refused", result.Refused, read.name)
			}
			b.Record(result.Figure("Embedded: "+read.name, rig.Target{Share: 0.60}))
		}
	}
}
