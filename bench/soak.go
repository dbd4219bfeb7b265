package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
)

// soak runs mixed traffic on both kinds of shop at once, and checks that nothing which should be bounded grows.
func soak(b *rig.B) {
	flags := []string{"--payments", "sandbox", "--webhook-networks", "127.0.0.1/32"}
	shops := map[string]*rig.Shop{"Embedded": b.Embedded(flags...), "Cluster": b.Cluster(flags...)}
	ctx, cancel := context.WithTimeout(context.Background(), rig.Size(b, 10*time.Minute, 15*time.Second))
	defer cancel()
	var running sync.WaitGroup
	var recording sync.Mutex
	for kind, shop := range shops {
		running.Go(func() {
			figures := soakShop(ctx, b, shop, "Soak, "+kind+": ")
			recording.Lock()
			defer recording.Unlock()
			for _, figure := range figures {
				b.Record(figure)
			}
		})
	}
	running.Wait()
}

func soakShop(ctx context.Context, b *rig.B, shop *rig.Shop, prefix string) []rig.Figure {
	var events, visits atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { events.Add(1) }))
	defer receiver.Close()
	shop.Admin("POST /receivers", malltest.JSON{"url": receiver.URL}).Must(http.StatusCreated)

	var traffic sync.WaitGroup
	for _, visit := range soakTraffic(shop) {
		traffic.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(visit.every) {
				visit.do()
				visits.Add(1)
			}
		})
	}
	samples, gauges := map[string][]float64{}, soakGauges(b, shop)
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		for _, g := range gauges {
			samples[g.name] = append(samples[g.name], g.read())
		}
	}
	traffic.Wait()

	figures := []rig.Figure{{Name: prefix + "visits", Value: float64(visits.Load())}, {Name: prefix + "webhook calls", Value: float64(events.Load())}}
	for _, g := range gauges {
		// The first fifth is for caches and pools to fill.
		all := samples[g.name]
		fifth := len(all) / 5
		early, late := slices.Max(all[fifth:2*fifth]), slices.Max(all[4*fifth:])
		figures = append(figures,
			rig.Figure{Name: prefix + g.name + ", most in the second fifth", Value: early},
			rig.Figure{Name: prefix + g.name + ", most in the last fifth", Value: late, Target: rig.Target{Under: 1.25*early + g.slack}})
	}
	return figures
}

type gauge struct {
	name string
	// slack is how much it may differ by chance.
	slack float64
	read  func() float64
}

func soakGauges(b *rig.B, shop *rig.Shop) []gauge {
	database := shop.Inspect()
	rows := func(table string) func() float64 {
		return func() float64 {
			count, err := db.Value[float64](context.Background(), database, `SELECT COUNT(*) FROM `+table)
			b.Check(err)
			return count
		}
	}
	gauges := []gauge{
		{"memory in MB", 0, shop.MemoryMB},
		{"goroutines", 50, func() float64 { return shop.Metric("go_goroutines") }},
		{"open files", 50, func() float64 { return shop.Metric("process_open_fds") }},
		{"outbox rows", 100, rows("outbox")},
	}
	if shop.Redis == nil {
		return gauges
	}
	return append(gauges, gauge{"stream entries", 500, func() float64 {
		reply, err := shop.Redis.Do("EVAL", `
			local total = 0
			for _, key in ipairs(redis.call('SCAN', 0, 'COUNT', 1000000, 'TYPE', 'stream')[2]) do total = total + redis.call('XLEN', key) end
			return total`, "0")
		b.Check(err)
		total, err := reply.AsInt64()
		b.Check(err)
		return float64(total)
	}})
}

type visit struct {
	every time.Duration
	do    func()
}

func soakTraffic(shop *rig.Shop) []visit {
	sku := shop.SKU(1990, 10_000_000)
	// A drop sells out to a new crowd, some winners pay or cancel, the rest lapse, and the sale ends.
	drop := func() {
		crowd, offer := shop.Buyers(2000), shop.Offer(malltest.Offer{Quota: 500, PayWithin: 5 * time.Second, Lasts: 15 * time.Second})
		rig.Each(len(crowd), 32, func(_, i int) {
			reply := shop.Claim(crowd[i], offer, nil)
			switch order := reply.Text("order_id"); {
			case order == "" && reply.Answer() != "sold_out":
				shop.T.Fatalf("%s", reply)
			case order != "" && i%10 == 0:
				shop.Pay(crowd[i], order)
			case order != "" && i%10 == 1:
				shop.Call(crowd[i].Token, "POST /orders/"+order+"/cancel", nil).Must(http.StatusOK)
			}
		})
		shop.Fetch("", "GET /zh/offers/"+offer.ID, nil).Must(http.StatusOK)
	}
	purchase := func() {
		shopper := shop.Shopper()
		shopper.Put(sku, 2)
		shopper.Purchase(nil)
		shopper.Call("GET /orders", nil).Must(http.StatusOK)
	}
	browse := func() {
		for _, path := range []string{"/zh/", "/api/v1/search?q=" + rand.Text()[:2], "/api/v1/search?q=%E6%9D%AF", "/api/v1/cart"} {
			if reply := shop.Fetch("", "GET "+path, nil); reply.Status != http.StatusOK && reply.Answer() != "busy" {
				shop.T.Fatalf("%s", reply)
			}
		}
	}
	signUp := func() {
		account := malltest.JSON{"email": fmt.Sprintf("%s@example.com", rand.Text()), "password": "a long enough password"}
		shop.Call(shop.Call("", "POST /accounts", account).Must(http.StatusCreated).Text("token"), "POST /logout", nil).Must(http.StatusNoContent)
	}
	return []visit{{4 * time.Second, drop}, {100 * time.Millisecond, purchase}, {50 * time.Millisecond, browse}, {2 * time.Second, signUp}}
}
