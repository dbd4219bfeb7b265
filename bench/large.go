package main

import (
	"context"
	"net/http"
	"syscall"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// largeShop measures a shop when it is new, and again with five million orders stored.
func largeShop(kind string, start func(*rig.B) *rig.Shop) func(*rig.B) {
	return func(b *rig.B) {
		shop := start(b)
		buyers, refused := shop.Crowd(), claimsAfterSellOut(b, shop)
		stored := 0
		sell := func(buyers []malltest.Buyer, payWithin time.Duration, yardstick bool) (malltest.Offer, rig.Result) {
			offer := shop.Offer(malltest.Offer{Quota: len(buyers), PayWithin: payWithin})
			claims := rig.Claims(buyers, func(int) string { return offer.ID })
			if yardstick {
				b.Yardstick(claims)
			}
			stored += len(buyers)
			return offer, winAll(b, shop, claims, func() int { return shop.Counts(offer).Held })
		}
		measure := func(when string) (orders, refusals float64) {
			for range b.Rounds() {
				_, result := sell(buyers, time.Hour, true)
				b.Record(result.Figure(kind+", "+when+": orders", rig.Target{}))
				b.Record(rig.Figure{Name: kind + ", " + when + ": until idle after that rush", Value: b.Rest().Seconds(), Unit: " s"})
				b.Yardstick(refused)
				b.Record(refuseAll(b, shop, refused).Figure(kind+", "+when+": refusals", rig.Target{}))
			}
			return b.Median(kind + ", " + when + ": orders"), b.Median(kind + ", " + when + ": refusals")
		}

		newOrders, newRefusals := measure("new")
		size, began, before := rig.Size(b, 5_000_000, 100_000), time.Now(), stored
		for stored < size {
			sell(buyers, time.Hour, false)
		}
		b.Rest()
		b.Record(rig.Figure{Name: kind + ": orders while filling, with pauses and filing", Value: float64(stored-before) / time.Since(began).Seconds(), Unit: "/s"})
		large := rig.Number(float64(size)) + " orders"
		orders, refusals := measure(large)
		b.Record(rig.Figure{Name: kind + ", " + large + ": orders' rate kept", Value: 100 * orders / newOrders, Unit: "%", Target: rig.Target{AtLeast: 80}})
		b.Record(rig.Figure{Name: kind + ", " + large + ": refusals' rate kept", Value: 100 * refusals / newRefusals, Unit: "%", Target: rig.Target{AtLeast: 80}})

		payWithin := rig.Size(b, 12*time.Second, 5*time.Second)
		lapsing, _ := sell(buyers[:rig.Size(b, 100_000, 5000)], payWithin, false)
		restartAndLapse(b, shop, kind+", "+large, lapsing, buyers)
	}
}

// restartAndLapse keeps the shop down past all of an offer's deadlines, so that its orders lapse together beside a sale.
func restartAndLapse(b *rig.B, shop *rig.Shop, name string, lapsing malltest.Offer, buyers []malltest.Buyer) {
	live := "POST /api/v1/offers/" + shop.Offer(malltest.Offer{Quota: len(buyers)}).ID + "/claims"
	if held := shop.Counts(lapsing).Held; held != lapsing.Quota {
		b.Fatalf("only %d orders are left to lapse together", held)
	}
	shop.Process.Signal(syscall.SIGKILL)
	time.Sleep(lapsing.PayWithin)
	began := time.Now()
	b.Check(shop.Process.Start())
	b.Record(rig.Figure{Name: name + ": ready after kill -9", Value: time.Since(began).Seconds(), Unit: " s", Target: rig.Target{Under: 2}})

	began = time.Now()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		shop.Await("the orders lapse", func() bool { return shop.Counts(lapsing).Available == lapsing.Quota })
	}()
	next := 0
	claims := shop.Probe(ctx, time.Millisecond, func(c *rig.Conn) {
		if status, reply := c.Do(buyers[next].Token, live, ""); status != http.StatusCreated && status != http.StatusAccepted {
			b.Fatalf("a claim beside the lapses: %d %s", status, reply)
		}
		next++
	})
	b.Record(rig.Figure{Name: name + ": " + rig.Number(float64(lapsing.Quota)) + " lapses released", Value: time.Since(began).Seconds(), Unit: " s", Target: rig.Target{Under: 10}})
	b.Record(claims.Latency(name+": a claim meanwhile", rig.Target{}))
}
