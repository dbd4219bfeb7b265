package main

import (
	"context"
	"fmt"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
	"flashmall/internal/rehearse"
)

func embeddedFullPath(b *rig.B) { fullPath(b, b.Embedded(), "Embedded") }
func clusterFullPath(b *rig.B)  { fullPath(b, b.Cluster(), "Cluster") }

// fullPath sends each buyer once through the offer's state, captcha, ticket, claim and
// payment, as far as they are let. They all arrive at once, and solve a captcha in no time.
func fullPath(b *rig.B, shop *rig.Shop, store string) {
	quota, buyers := rig.Size(b, 1000, 200), rig.Size(b, 100_000, 20_000)
	for range b.Rounds() {
		result, err := rehearse.Run(context.Background(), rehearse.Options{
			URL: shop.URL, AdminKey: malltest.AdminKey, Buyers: buyers, Quota: quota, Rate: 1000 * buyers,
			Guard: "captcha", Pay: 1, PayWithin: time.Minute, Connections: 256,
		}, func(rehearse.Phase, int, int) {})
		b.Check(err)
		if !result.Passed() || result.Orders != quota || result.Funnel.Tickets > 10*quota {
			b.Fatalf("%d units made %d tickets and %d orders\n%s", quota, result.Funnel.Tickets, result.Orders, result)
		}
		record := func(name string, value float64, unit string) {
			b.Record(rig.Figure{Name: fmt.Sprintf("%s, %s buyers for %s units: %s",
				store, rig.Number(float64(buyers)), rig.Number(float64(quota)), name), Value: value, Unit: unit})
		}
		record("captchas shown", float64(result.Funnel.Captchas), "")
		record("tickets issued", float64(result.Funnel.Tickets), "")
		record("claims made", float64(result.Funnel.Claimed), "")
		record("sold out after", result.LastWin.Seconds()*1000, " ms")
		record("everyone answered after", result.Took.Seconds()*1000, " ms")
	}
}
