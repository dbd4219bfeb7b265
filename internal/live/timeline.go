package live

import (
	"maps"
	"time"

	"flashmall/internal/id"
)

const (
	// shownSeconds is how far back the timeline goes.
	shownSeconds = 120
	// settleFor is how long the readings of a second take to reach every node.
	settleFor = time.Second
)

// sighting is one tally at one moment.
type sighting struct {
	Tally, Sale int64
	Born, At    time.Time
	Counts      counts
}

func (m *Monitor) sight(t *tally, now time.Time) sighting {
	return sighting{Tally: t.id, Sale: int64(t.sale), Born: t.born, At: now, Counts: t.read(&m.codes)}
}

// timeline is what all nodes counted in each recent second. Every node works it out from the readings.
type timeline struct {
	last map[int64]sighting
	// sales has counts by Unix second.
	sales map[id.Sale]map[int64]counts
}

// Second is one second of a sale's traffic.
type Second struct {
	At time.Time `json:"at"`
	Traffic
}

// add spreads what a tally has gained evenly over the time since it was last seen, because nodes do not read on the second.
func (t *timeline) add(s sighting) {
	last, known := t.last[s.Tally]
	if !known {
		last.At = s.Born
	}
	if s.At.Before(last.At) {
		return
	}
	t.last[s.Tally] = s
	to := s.At.UnixMilli()
	from := min(last.At.UnixMilli(), to-1)
	for key, n := range s.Counts {
		gain := n - last.Counts[key]
		for second := max(from, to-shownSeconds*1000) / 1000; gain > 0 && second*1000 < to; second++ {
			overlap := min(to, (second+1)*1000) - max(from, second*1000)
			t.at(id.Sale(s.Sale), second)[key] += gain * float64(overlap) / float64(to-from)
		}
	}
}

func (t *timeline) at(sale id.Sale, second int64) counts {
	if t.sales[sale] == nil {
		t.sales[sale] = map[int64]counts{}
	}
	if t.sales[sale][second] == nil {
		t.sales[sale][second] = counts{}
	}
	return t.sales[sale][second]
}

func (t *timeline) prune(now time.Time) {
	oldest := now.Add(-settleFor).Unix() - shownSeconds
	maps.DeleteFunc(t.last, func(_ int64, s sighting) bool { return s.At.Unix() < oldest })
	maps.DeleteFunc(t.sales, func(_ id.Sale, seconds map[int64]counts) bool {
		maps.DeleteFunc(seconds, func(second int64, _ counts) bool { return second < oldest })
		return len(seconds) == 0
	})
}

func (t *timeline) of(sale id.Sale, now time.Time) []Second {
	seconds := make([]Second, shownSeconds)
	for i := range seconds {
		second := now.Add(-settleFor).Unix() - shownSeconds + int64(i)
		seconds[i] = Second{At: time.Unix(second, 0).UTC(), Traffic: t.sales[sale][second].traffic()}
	}
	return seconds
}
