package main

import (
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// batchOfOne is the usual design, with a transaction for each order. It is too slow to serve the whole crowd.
func batchOfOne(b *rig.B) {
	shop := b.Embedded("--claim-batch", "1")
	buyers := shop.Crowd()
	for range b.Rounds() {
		offer := shop.Offer(malltest.Offer{Quota: len(buyers)})
		claims := rig.Claims(buyers, func(int) string { return offer.ID })
		b.Yardstick(claims)
		result := shop.Drive(rig.Load{Requests: claims, For: rig.Size(b, 2*time.Second, time.Second)})
		if orders := shop.Counts(offer).Held; orders < result.Count || result.Refused > 0 {
			b.Fatalf("%d answers stand on %d orders, and %d were refusals", result.Count, orders, result.Refused)
		}
		b.Record(result.Figure("Embedded: orders with `--claim-batch 1`", rig.Target{}))
	}
}
