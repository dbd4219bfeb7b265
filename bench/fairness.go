package main

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
)

func embeddedEntries(b *rig.B) { entries(b, b.Embedded(), "Embedded: entries to one draw", 0.16) }

func clusterEntries(b *rig.B) { entries(b, b.Cluster(), "Cluster: entries to one draw", 0.22) }

// entries is ordersOnOneOffer for a draw, and has its targets.
func entries(b *rig.B, shop *rig.Shop, name string, share float64) {
	const entered = `flashmall_entries_total{answer="entered"}`
	buyers := shop.Crowd()
	for range b.Rounds() {
		offer := shop.Draw(malltest.Offer{})
		requests := db.Keys(rig.Claims(buyers, func(int) string { return offer.ID }),
			func(claim string) string { return strings.Replace(claim, "/claims ", "/entries ", 1) })
		b.Yardstick(requests)
		before := shop.Metric(entered)
		result := shop.Drive(rig.Load{Requests: requests, Until: func() bool { return shop.Metric(entered)-before >= float64(len(requests)) }})
		if rows := shop.Admin("GET /offers/"+offer.ID+"/draw", nil).Int("entry_count"); rows != len(buyers) {
			b.Fatalf("%d buyers made %d entries", len(buyers), rows)
		}
		b.Record(result.Figure(name, rig.Target{Share: share}))
	}
}

func embeddedDraw(b *rig.B) {
	data := b.TempDir()
	largeDraw(b, b.EmbeddedIn(data), db.Options{Path: filepath.Join(data, "flashmall.db")}, "Embedded")
}

func clusterDraw(b *rig.B) {
	shop := b.Cluster()
	largeDraw(b, shop, db.Options{URL: shop.Database}, "Cluster")
}

// largeDraw times a draw from the moment that it is due until the last winner has an order, and a race beside it.
// Signing a million buyers in would take minutes, so they and their entries are written to the database directly.
func largeDraw(b *rig.B, shop *rig.Shop, store db.Options, name string) {
	ctx, count, units := context.Background(), rig.Size(b, 1_000_000, 50_000), rig.Size(b, 10_000, 1000)
	database, err := db.Open(ctx, store)
	b.Check(err)
	defer database.Close()
	offer := shop.Draw(malltest.Offer{Quota: units})
	offerID, err := id.Parse[id.Offer](offer.ID)
	b.Check(err)
	b.Check(enterDirectly(ctx, database, offerID, count))
	race, racer := shop.Offer(malltest.Offer{Quota: 100_000, Limit: 100_000}), shop.Buyers(100)

	due := endEntries(b, database, offer)
	time.Sleep(time.Until(due))
	var claims rig.Latencies
	for turn := 0; shop.Counts(offer).Held < units; turn++ {
		began := time.Now()
		shop.MustWin(racer[turn%len(racer)], race)
		claims.Add(time.Since(began))
		if time.Since(due) > time.Minute {
			b.Fatalf("the draw is not over after a minute\n%s", shop.Process.Log())
		}
		time.Sleep(10 * time.Millisecond)
	}
	took := time.Since(due)

	awaitDraw(shop, offer)
	var record draw.Record
	shop.DrawRecord(offer).Into(&record)
	_, err = record.Verify()
	b.Check(err)
	if len(record.Entries) != count || len(record.Winners) != units {
		b.Fatalf("the draw has %d entries and %d winners", len(record.Entries), len(record.Winners))
	}
	name += ": a draw of " + rig.Number(float64(count)) + " entries for " + rig.Number(float64(units)) + " units"
	b.Record(rig.Figure{Name: name, Value: took.Seconds(), Unit: " s", Target: rig.Target{Under: 10}})
	b.Record(claims.Result(took).Latency(name+", a claim meanwhile", rig.Target{}))
}

// endEntries ends a draw's window now, and returns when the draw is due.
func endEntries(b *rig.B, database *db.DB, offer malltest.Offer) time.Time {
	const sealAfter = 2 * time.Second
	offerID, err := id.Parse[id.Offer](offer.ID)
	b.Check(err)
	now := time.Now()
	b.Check(database.Write(context.Background(), func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE offers SET ends_at = ? WHERE id = ?`, now, offerID)
	}))
	return now.Add(sealAfter)
}

func awaitDraw(shop *rig.Shop, offer malltest.Offer) {
	shop.Await("the node shows the draw", func() bool {
		return shop.Call("", "GET /offers/"+offer.ID+"/draw?lists=false", nil).Must(http.StatusOK).Text("status") == "drawn"
	})
}

func enterDirectly(ctx context.Context, database *db.DB, offer id.Offer, count int) error {
	for some := range slices.Chunk(make([]id.Buyer, count), 20_000) {
		err := database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
			rows := make([]any, 0, 4*len(some))
			for i := range some {
				some[i] = id.Buyer(tx.NewID())
				rows = append(rows, int64(some[i]), "", 0, tx.Now())
			}
			if err := tx.Insert(ctx, "buyers (id, password_hash, generation, created_at)", rows...); err != nil {
				return err
			}
			return sale.InsertEntries(ctx, tx, offer, some)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
