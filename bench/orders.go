package main

import (
	"context"
	"sync"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// decidedClaims is a metric that rises after each commit, and costs no query to watch.
const decidedClaims = "flashmall_claim_batch_size_sum"

func embeddedOrders(b *rig.B) {
	ordersOnOneOffer(b, b.Embedded(), "Embedded: orders on one offer", rig.Target{Share: 0.31, P99: 25 * time.Millisecond})
}

func clusterOrders(b *rig.B) {
	ordersOnOneOffer(b, b.Cluster(), "Cluster: orders on one offer", rig.Target{Share: 0.31})
}

func redisDown(b *rig.B) {
	shop := b.Cluster()
	shop.Redis.Kill()
	ordersOnOneOffer(b, shop, "Cluster: orders with Redis down", rig.Target{})
}

func ordersOnOneOffer(b *rig.B, shop *rig.Shop, name string, target rig.Target) {
	buyers := shop.Crowd()
	for range b.Rounds() {
		offer := shop.Offer(malltest.Offer{Quota: len(buyers)})
		claims := rig.Claims(buyers, func(int) string { return offer.ID })
		b.Yardstick(claims)
		result := winAll(b, shop, claims, func() int { return shop.Counts(offer).Held })
		b.Record(result.Figure(name, target))
	}
}

// winAll sends each claim once, and stops the clock when the last is committed.
// held reads from SQL how many units the claimed offers have in orders.
func winAll(b *rig.B, shop *rig.Shop, claims []string, held func() int, beside ...func(context.Context)) rig.Result {
	before, decided := held(), shop.Metric(decidedClaims)
	refused := refusals(shop)
	// A refused claim is never decided, so waiting for it would be in vain.
	anyRefused := sync.OnceValue(func() bool { return refusals(shop) > refused })
	result := shop.Drive(rig.Load{
		Requests: claims, Beside: beside,
		Until: func() bool { return shop.Metric(decidedClaims)-decided >= float64(len(claims)) || anyRefused() },
	})
	if orders := held() - before; orders != len(claims) || result.Refused > 0 {
		b.Fatalf("%d claims made %d orders, and %d were refused: %v", len(claims), orders, result.Refused, shop.Answers())
	}
	return result
}

func refusals(shop *rig.Shop) (total int) {
	for answer, count := range shop.Answers() {
		if answer != "won" && answer != "queued" {
			total += count
		}
	}
	return total
}
