package rig

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Figure is one round's measurement.
type Figure struct {
	Name  string
	Value float64
	// Unit follows the value as it is: "/s", " ms", " MB".
	Unit string
	// OfNginx marks a rate to be shown as a share of nginx's too.
	OfNginx bool
	P99     time.Duration
	Target  Target

	share float64
}

// Target is what a figure should reach. Its zero fields ask for nothing.
type Target struct {
	// Share is the least share of nginx's rate.
	Share float64
	// AtLeast and Under bound the value.
	AtLeast, Under float64
	// P99 is what the p99 must be under.
	P99 time.Duration
}

func (f Figure) String() string {
	text := f.Name + ": " + Number(f.Value) + f.Unit
	if f.P99 > 0 {
		text += ", p99 " + inMilliseconds(f.P99)
	}
	return text
}

// Number writes a value with the precision that it deserves.
func Number(value float64) string {
	if value >= 100 {
		return humanize.Comma(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

func inMilliseconds(d time.Duration) string { return Number(milliseconds(d)) + " ms" }

// judge words the figure's target, and says whether it was met. Both are empty with no target.
func (f Figure) judge() (target, verdict string) {
	var terms []string
	met := true
	ask := func(asked bool, term string, reached bool) {
		if asked {
			terms, met = append(terms, term), met && reached
		}
	}
	t := f.Target
	ask(t.Share > 0, fmt.Sprintf("≥ %.2f of nginx", t.Share), f.share >= t.Share)
	ask(t.AtLeast > 0, "≥ "+Number(t.AtLeast)+f.Unit, f.Value >= t.AtLeast)
	ask(t.Under > 0, "< "+Number(t.Under)+f.Unit, f.Value < t.Under)
	ask(t.P99 > 0, "p99 < "+inMilliseconds(t.P99), f.P99 > 0 && f.P99 < t.P99)
	switch {
	case len(terms) == 0:
	case met:
		verdict = "yes"
	default:
		verdict = "**no**"
	}
	return strings.Join(terms, ", "), verdict
}

func byValue(a, b Figure) int { return cmp.Compare(a.Value, b.Value) }

// median has the median value, share and p99 of some rounds.
func median(rounds []Figure) Figure {
	middle := rounds[0]
	middle.Value = medianOf(rounds, func(f Figure) float64 { return f.Value })
	middle.share = medianOf(rounds, func(f Figure) float64 { return f.share })
	middle.P99 = medianOf(rounds, func(f Figure) time.Duration { return f.P99 })
	return middle
}

func medianOf[T float64 | time.Duration](rounds []Figure, of func(Figure) T) T {
	sorted := slices.SortedFunc(slices.Values(rounds), func(a, b Figure) int { return cmp.Compare(of(a), of(b)) })
	return (of(sorted[(len(sorted)-1)/2]) + of(sorted[len(sorted)/2])) / 2
}

// table has the rounds of each figure, in the order of their first.
type table [][]Figure

func (t *table) add(figures ...Figure) {
	for _, figure := range figures {
		at := slices.IndexFunc(*t, func(rounds []Figure) bool { return rounds[0].Name == figure.Name })
		if at < 0 {
			at, *t = len(*t), append(*t, nil)
		}
		(*t)[at] = append((*t)[at], figure)
	}
}

func (t table) markdown() string {
	text := "| Figure | Median | Range (rounds) | Share of nginx | p99 | Target | Met |\n|---|--:|--:|--:|--:|---|---|\n"
	for _, rounds := range t {
		f := median(rounds)
		var share, p99 string
		if f.share > 0 {
			share = fmt.Sprintf("%.3f", f.share)
		}
		if f.P99 > 0 {
			p99 = inMilliseconds(f.P99)
		}
		spread := fmt.Sprintf("%s–%s (%d)", Number(slices.MinFunc(rounds, byValue).Value), Number(slices.MaxFunc(rounds, byValue).Value), len(rounds))
		target, verdict := f.judge()
		text += "| " + strings.Join([]string{f.Name, Number(f.Value) + f.Unit, spread, share, p99, target, verdict}, " | ") + " |\n"
	}
	return text
}
