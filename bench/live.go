package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// liveView times the same rush with and without the live view. One view costs less
// than two runs differ by chance, so many are open at once and share the loss.
func liveView(b *rig.B) {
	const views = 20
	shop := b.Embedded()
	buyers := shop.Buyers(rig.Size(b, 75_000, 20_000))
	rush := func(open int) float64 {
		offer := shop.Offer(malltest.Offer{Quota: len(buyers)})
		sale := "/sales/" + offer.Sale + "/live"
		var viewers []func(context.Context)
		for i := range open {
			viewers = append(viewers, func(ctx context.Context) {
				time.Sleep(time.Duration(i) * time.Second / views)
				shop.Probe(ctx, time.Second, func(c *rig.Conn) {
					for _, path := range []string{"/live", "/rehearsals", sale + "?limit=10"} {
						c.Must(http.StatusOK, malltest.AdminKey, "GET /api/v1/admin"+path, "")
					}
				})
			})
		}
		// The shop files the last rush's orders afterwards, which would slow this one far more than any view.
		b.Rest()
		result := winAll(b, shop, rig.Claims(buyers, func(int) string { return offer.ID }), func() int { return shop.Counts(offer).Held }, viewers...)
		if view := shop.Admin("GET "+sale, nil).Must(http.StatusOK); view.Int("funnel.won") != len(buyers) || view.Int("funnel.claims") != len(buyers) {
			b.Fatalf("after %d wins, %s", len(buyers), view)
		}
		return result.Rate()
	}
	for round := range b.Rounds() {
		// Later rushes meet more orders, so the two take turns to go first.
		var rates [2]float64
		for _, watched := range []int{round % 2, 1 - round%2} {
			rates[watched] = rush(watched * views)
		}
		b.Record(rig.Figure{Name: "Embedded: orders a second lost to one open live view", Value: 100 * (1 - rates[1]/rates[0]) / views, Unit: "%", Target: rig.Target{Under: 3}})
	}
}

// rehearsal runs the command once, as an operator would.
func rehearsal(b *rig.B) {
	shop, report := b.Embedded(), filepath.Join(b.TempDir(), "rehearsal.html")
	buyers, quota := rig.Size(b, 100_000, 10_000), rig.Size(b, 1000, 100)
	began := time.Now()
	output, err := exec.Command(shop.Process.Path, "rehearse", "--url", shop.URL, "--admin-key", malltest.AdminKey,
		"--buyers", strconv.Itoa(buyers), "--quota", strconv.Itoa(quota), "--report", report).Output()
	took := time.Since(began)
	page, _ := os.ReadFile(report) // A missing report fails the check below.
	if err != nil || !strings.Contains(string(page), "every check passed") || shop.Admin("GET /rehearsals", nil).Text("items.0.id") != "" {
		b.Fatalf("flashmall rehearse: %v\n%s", err, output)
	}
	b.Record(rig.Figure{
		Name:  fmt.Sprintf("flashmall rehearse, %s buyers for %s units", rig.Number(float64(buyers)), rig.Number(float64(quota))),
		Value: took.Seconds(), Unit: " s", Target: rig.Target{Under: 60},
	})
}
