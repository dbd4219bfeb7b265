package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// openConnections reads the memory of a shop with a crowd connected, each of whom has been to a hot route and an ordinary one.
func openConnections(b *rig.B) {
	count := rig.Size(b, 10_000, 1000)
	for range b.Rounds() {
		shop := b.Embedded()
		offer, buyers := shop.Offer(malltest.Offer{Quota: count}), shop.Buyers(count)
		conns := make([]*rig.Conn, count)
		rig.Each(count, 256, func(_, i int) {
			conns[i] = shop.Connect()
			conns[i].Must(http.StatusOK, "", "GET /api/v1/offers/"+offer.ID, "")
			conns[i].Must(http.StatusCreated, buyers[i].Token, "POST /api/v1/offers/"+offer.ID+"/claims", "")
			conns[i].Must(http.StatusOK, buyers[i].Token, "GET /api/v1/orders", "")
		})
		b.Record(rig.Figure{
			Name: "Memory with " + rig.Number(float64(count)) + " open connections", Value: shop.MemoryMB(), Unit: " MB", Target: rig.Target{Under: 400},
		})
		if open := int(shop.Metric("process_open_fds")); open < count {
			b.Fatalf("the shop has only %d files open", open)
		}
		for _, c := range conns {
			c.Close()
		}
	}
}

// overload finds the shop's peak with 1,024 buyers at a time, and then sends three and nine times as many.
// The first still fit the queue. The second wait for room or hear 503, and are at once followed by the next buyer, with no back-off.
// The queue is set small, because overfilling the default one would take more connections than loopback has ports.
func overload(b *rig.B) {
	const crowd = 1024
	rush := rushes(b, b.Embedded("--claim-queue", fmt.Sprint(3*crowd)), 150_000)
	for range b.Rounds() {
		peak, _ := rush(crowd)
		b.Record(rig.Figure{Name: "Overload: orders at the peak, 1,024 buyers at a time", Value: peak, Unit: "/s"})
		waiting, _ := rush(3 * crowd)
		b.Record(rig.Figure{Name: "Overload: orders with 3,072 at a time, against the peak", Value: 100 * waiting / peak, Unit: "%", Target: rig.Target{AtLeast: 80}})
		shedding, sent := rush(9 * crowd)
		b.Record(rig.Figure{Name: "Overload: orders with three times the queue, against the peak", Value: 100 * shedding / peak, Unit: "%", Target: rig.Target{AtLeast: 80}})
		b.Record(rig.Figure{Name: "Overload: claims sent meanwhile, against the peak", Value: sent / peak, Unit: "×"})
	}
}

// overloadedStore sends three times the rate of claims that the shop can write. Small batches slow its
// store, because a load generator on the same cores cannot triple the rate of a shop at full speed.
func overloadedStore(b *rig.B) {
	const queue, waitForRoom = 1024, 0.2
	rush := rushes(b, b.Embedded("--claim-batch", "2", "--claim-queue", fmt.Sprint(queue)), 50_000)
	for range b.Rounds() {
		peak, _ := rush(queue / 2)
		// A connection at a full queue sends one claim each time that its wait for room is over.
		shedding, sent := rush(queue + int(4*peak*waitForRoom))
		b.Record(rig.Figure{Name: "Slow store: orders at the peak", Value: peak, Unit: "/s"})
		b.Record(rig.Figure{Name: "Slow store: claims sent in overload, against the peak", Value: sent / peak, Unit: "×", Target: rig.Target{AtLeast: 3}})
		b.Record(rig.Figure{Name: "Slow store: orders meanwhile, against the peak", Value: 100 * shedding / peak, Unit: "%", Target: rig.Target{AtLeast: 80}})
	}
}

// rushes returns a function that sends a crowd to a new offer, and returns the rates of orders and of claims.
func rushes(b *rig.B, shop *rig.Shop, crowd int) func(connections int) (orders, offered float64) {
	buyers := shop.Buyers(rig.Size(b, crowd, 20_000))
	return func(connections int) (orders, offered float64) {
		offer := shop.Offer(malltest.Offer{Quota: len(buyers)})
		answered := func() int { answers := shop.Answers(); return answers["won"] + answers["busy"] }
		before := answered()
		result := shop.Drive(rig.Load{
			Requests: rig.Claims(buyers, func(int) string { return offer.ID }), Connections: connections,
			Until: func() bool { return answered()-before >= len(buyers) },
		})
		held := shop.Counts(offer).Held
		if held != result.Count-result.Refused {
			b.Fatalf("%d claims, of which %d were refused, made %d orders", result.Count, result.Refused, held)
		}
		return float64(held) / result.Took.Seconds(), result.Rate()
	}
}

// loginWave compares a steady sale's p99 with and without a wave of logins, each from an address of its own.
func loginWave(b *rig.B) {
	const claimants, accounts = 32, 10
	// The sale is under way, and the wave has connected, before anything is timed.
	const leadIn = 300 * time.Millisecond
	logins, lasts := rig.Size(b, 5000, 100), rig.Size(b, 5*time.Second, time.Second)
	shop := b.Embedded("--trusted-proxies", "127.0.0.1")
	credentials := func(i int) string {
		return fmt.Sprintf(`{"email":"buyer%d@example.com","password":"a long enough password"}`, i%accounts)
	}
	for i := range accounts {
		shop.Call("", "POST /accounts", credentials(i)).Must(http.StatusCreated)
	}
	buyers := shop.Buyers(20_000)

	// sell has each claimant make a claim, rest for 10 ms, and go on as the next buyer. It times those made after from.
	sell := func(from time.Time) rig.Result {
		route := "POST /api/v1/offers/" + shop.Offer(malltest.Offer{Quota: len(buyers)}).ID + "/claims"
		ctx, cancel := context.WithDeadline(context.Background(), from.Add(lasts))
		defer cancel()
		var latencies rig.Latencies
		var next atomic.Int64
		rig.Each(claimants, claimants, func(int, int) {
			shop.Probe(ctx, 10*time.Millisecond, func(c *rig.Conn) {
				began := time.Now()
				c.Must(http.StatusCreated, buyers[next.Add(1)].Token, route, "")
				if began.After(from) {
					latencies.Add(time.Since(began))
				}
			})
		})
		return latencies.Result(lasts)
	}
	for range b.Rounds() {
		calm := sell(time.Now().Add(leadIn))
		began := time.Now().Add(leadIn)
		var wave sync.WaitGroup
		var admitted atomic.Int64
		wave.Go(func() {
			// There are more connections than logins may wait, so that the wave keeps its pace.
			shop.Flows(logins, 640, func(c *rig.Conn, i int) {
				time.Sleep(time.Until(began.Add(lasts * time.Duration(i) / time.Duration(logins))))
				switch status, reply := c.Do("", "POST /api/v1/login", credentials(i), fmt.Sprintf("X-Forwarded-For: 10.0.%d.%d", i/256, i%256)); status {
				case http.StatusOK:
					admitted.Add(1)
				case http.StatusServiceUnavailable:
				default:
					b.Fatalf("a login: %d %s", status, reply)
				}
			})
		})
		during := sell(began)
		name := rig.Number(float64(logins)) + " logins"
		b.Record(calm.Latency("A steady sale: a claim", rig.Target{}))
		b.Record(during.Latency("A steady sale: a claim during "+name, rig.Target{}))
		b.Record(rig.Figure{Name: "A steady sale: p99 during the logins, against before", Value: float64(during.P99) / float64(calm.P99), Unit: "×", Target: rig.Target{Under: 2}})
		wave.Wait()
		b.Record(rig.Figure{Name: "Of those " + name + ", signed in rather than told to retry", Value: float64(admitted.Load())})
	}
}
