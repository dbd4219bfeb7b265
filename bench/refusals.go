package main

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func embeddedRefusals(b *rig.B) {
	shop := b.Embedded()
	claims := claimsAfterSellOut(b, shop)
	for range b.Rounds() {
		b.Yardstick(claims)
		b.Record(refuseAll(b, shop, claims).Figure("Embedded: sold-out refusals", rig.Target{Share: 0.80}))
	}
}

func clusterRefusals(b *rig.B) {
	shop := b.Cluster()
	claims := claimsAfterSellOut(b, shop)

	// A node's jobs call Redis whether or not anyone claims.
	quiet, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	idle := redisCallRate(quiet, b, shop)

	for range b.Rounds() {
		b.Yardstick(claims)
		var loaded float64
		result := refuseAll(b, shop, claims, func(ctx context.Context) { loaded = redisCallRate(ctx, b, shop) })
		b.Record(result.Figure("Cluster: sold-out refusals", rig.Target{Share: 0.80}))
		b.Record(rig.Figure{Name: "Cluster: Redis calls during the refusals", Value: loaded, Unit: "/s"})
		// The slack is for jobs that fall in one window and not in the other.
		if loaded > 1.5*idle+20 {
			b.Fatalf("refusals reach Redis: %.0f calls a second, against %.0f when idle", loaded, idle)
		}
	}
	b.Record(rig.Figure{Name: "Cluster: Redis calls when idle", Value: idle, Unit: "/s"})
}

// claimsAfterSellOut sells 1,000 units to other buyers, and returns the crowd's claims on that offer.
func claimsAfterSellOut(b *rig.B, shop *rig.Shop) []string {
	const quota = 1000
	offer := shop.Offer(malltest.Offer{Quota: quota})
	of := func(int) string { return offer.ID }
	winAll(b, shop, rig.Claims(shop.Buyers(quota), of), func() int { return shop.Counts(offer).Held })
	// The first refusal has the node load the winners.
	shop.MustBeRefused(shop.Buyer(), offer, sale.ErrSoldOut)
	return rig.Claims(shop.Crowd(), of)
}

func refuseAll(b *rig.B, shop *rig.Shop, claims []string, beside ...func(context.Context)) rig.Result {
	before := shop.Answers()
	result := shop.Drive(rig.Load{Requests: claims, For: rig.Size(b, 3*time.Second, time.Second), Beside: beside})
	after := shop.Answers()
	for answer, count := range after {
		if answer != sale.ErrSoldOut.Code && count != before[answer] {
			b.Fatalf("%d claims were answered %s", count-before[answer], answer)
		}
	}
	if soldOut := after[sale.ErrSoldOut.Code] - before[sale.ErrSoldOut.Code]; soldOut < result.Count || result.Refused != result.Count {
		b.Fatalf("of %d answers, %d were refusals and %d sold_out", result.Count, result.Refused, soldOut)
	}
	return result
}

// redisCallRate is how many commands a second Redis runs until ctx ends, those inside scripts and its own reading included.
func redisCallRate(ctx context.Context, b *rig.B, shop *rig.Shop) float64 {
	calls := func() (total int) {
		reply, err := shop.Redis.Do("INFO", "commandstats")
		b.Check(err)
		stats, err := reply.ToString()
		b.Check(err)
		for _, match := range regexp.MustCompile(`:calls=(\d+)`).FindAllStringSubmatch(stats, -1) {
			count, _ := strconv.Atoi(match[1])
			total += count
		}
		return total
	}
	before, began := calls(), time.Now()
	<-ctx.Done()
	return float64(calls()-before) / time.Since(began).Seconds()
}
