package rig

import (
	"strings"
	"testing"
	"time"
)

func TestTableJudgesTheMedians(t *testing.T) {
	b := &B{}
	for _, round := range []struct {
		rate, nginx float64
		p99         time.Duration
	}{{30_000, 150_000, 70}, {10_000, 40_000, 20}, {20_000, 125_000, 60}} {
		result := Result{Count: int(2 * round.rate), Took: 2 * time.Second, P99: round.p99 * time.Millisecond}
		b.nginxRate = round.nginx
		for _, figure := range []Figure{
			result.Figure("fast enough", Target{Share: 0.2}),
			result.Figure("too slow", Target{Share: 0.21}),
			result.Figure("too uneven", Target{Share: 0.2, P99: 50 * time.Millisecond}),
			{Name: "memory", Value: round.rate / 100, Unit: " MB", Target: Target{Under: 400}},
		} {
			b.Record(figure)
		}
	}

	var figures table
	figures.add(b.figures...)
	text := figures.markdown()

	for _, row := range []string{
		"| fast enough | 20,000/s | 10,000–30,000 (3) | 0.200 | 60 ms | ≥ 0.20 of nginx | yes |",
		"| too slow | 20,000/s | 10,000–30,000 (3) | 0.200 | 60 ms | ≥ 0.21 of nginx | **no** |",
		"| too uneven | 20,000/s | 10,000–30,000 (3) | 0.200 | 60 ms | ≥ 0.20 of nginx, p99 < 50 ms | **no** |",
		"| memory | 200 MB | 100–300 (3) |  |  | < 400 MB | yes |",
	} {
		if !strings.Contains(text, row) {
			t.Errorf("no row %s in\n%s", row, text)
		}
	}
}
