package cache

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/db"
)

const (
	// window is the time over which a rate is taken.
	window = 2 * time.Second
	// coolAfter is how long no node must read a hot key. Its rate cannot cool it:
	// once nginx caches the key, the nodes see one read a second of any crowd.
	coolAfter = 5 * time.Second
	// maxBusy bounds the keys that are hot by their rate, and those in a node's report.
	maxBusy = 1024
)

// Name identifies a key among all caches.
type Name struct {
	Cache string `json:"cache"`
	Key   string `json:"key"`
}

func (n Name) compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Cache, other.Cache), cmp.Compare(n.Key, other.Key))
}

// HotKey is a key that is hot now.
type HotKey struct {
	Name
	Rate     int  `json:"rate" doc:"Reads a second that reach the nodes, estimated from a sample. It leaves out what nginx answers."`
	Featured bool `json:"featured" doc:"It is in a live or coming sale, and so hot at any rate."`
}

// reading is what is known of one key.
type reading struct {
	Name
	// Reads are those within the window.
	Reads int
	// ReadAt is when it was last read, if it is hot.
	ReadAt time.Time `json:",omitzero"`
}

// report is one node's own reads, and the hot keys it knows of.
type report struct {
	At       time.Time
	Readings []reading
}

// survey is this node's view of which keys are hot.
type survey struct {
	// threshold is in reads a second.
	threshold int
	node      string

	running sync.Mutex
	// reads are this node's, by slice of the window.
	reads  map[time.Time]map[Name]int
	readAt map[Name]time.Time

	mu sync.Mutex
	// totals are the reads of all nodes, as of the last survey.
	totals map[Name]int
	busy   []Name
}

// Survey sums this node's reads with the others', and so heats and cools keys.
// Call it a few times a second. Without Redis, each node goes by its own reads.
func (h *Hub) Survey(ctx context.Context) error {
	s := h.survey
	s.running.Lock()
	defer s.running.Unlock()
	now := h.db.Now()
	own := report{At: now, Readings: h.ownReadings(now)}
	totals := map[Name]int{}
	for _, r := range append(h.exchange(ctx, own), own) {
		for _, each := range r.Readings {
			totals[each.Name] += each.Reads
			if each.ReadAt.After(s.readAt[each.Name]) {
				s.readAt[each.Name] = each.ReadAt
			}
		}
	}
	maps.DeleteFunc(s.readAt, func(_ Name, at time.Time) bool { return now.Sub(at) >= coolAfter })
	for name, reads := range totals {
		if _, hot := s.readAt[name]; !hot && reads > s.threshold*int(window.Seconds()) {
			s.readAt[name] = now
		}
	}
	busy := slices.SortedFunc(maps.Keys(s.readAt), func(a, b Name) int { return cmp.Or(totals[b]-totals[a], a.compare(b)) })
	for len(busy) > maxBusy {
		delete(s.readAt, busy[len(busy)-1])
		busy = busy[:len(busy)-1]
	}
	s.mu.Lock()
	s.totals, s.busy = totals, busy
	s.mu.Unlock()

	keys := map[string][]string{}
	for _, name := range busy {
		keys[name.Cache] = append(keys[name.Cache], name.Key)
	}
	var failures error
	for cache, g := range h.gauges.Range {
		failures = errors.Join(failures, g.(gauge).setBusy(ctx, keys[cache.(string)]))
	}
	return failures
}

// ownReadings slides the window, and returns the keys that are hot or could help to make a sum so.
func (h *Hub) ownReadings(now time.Time) []reading {
	s, slice := h.survey, now.Truncate(sliceWidth)
	if s.reads[slice] == nil {
		s.reads[slice] = map[Name]int{}
	}
	for cache, g := range h.gauges.Range {
		g.(gauge).drain(
			func(key string, reads int) { s.reads[slice][Name{cache.(string), key}] += reads },
			func(key string) { s.readAt[Name{cache.(string), key}] = now })
	}
	maps.DeleteFunc(s.reads, func(at time.Time, _ map[Name]int) bool { return slice.Sub(at) >= window })
	sums := map[Name]int{}
	for _, counts := range s.reads {
		for name, reads := range counts {
			sums[name] += reads
		}
	}
	var readings []reading
	for name, at := range s.readAt {
		readings = append(readings, reading{Name: name, Reads: sums[name], ReadAt: at})
		delete(sums, name)
	}
	warm := slices.SortedFunc(maps.Keys(sums), func(a, b Name) int { return sums[b] - sums[a] })
	for _, name := range warm[:min(len(warm), maxBusy)] {
		// Below this, even a hundred nodes would not add up to the threshold.
		if sums[name] >= s.threshold/50 {
			readings = append(readings, reading{Name: name, Reads: sums[name]})
		}
	}
	return readings
}

// exchange leaves this node's report in Redis, and returns the others' that are current.
func (h *Hub) exchange(ctx context.Context, own report) (others []report) {
	if h.redis == nil {
		return nil
	}
	key, node := h.redis.Key("cache-reads"), h.survey.node
	text, _ := json.Marshal(own) // Strings, numbers and times.
	// kv reports an outage once, for everyone.
	_ = h.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		reports, err := client.DoMulti(ctx,
			client.B().Hset().Key(key).FieldValue().FieldValue(node, string(text)).Build(),
			client.B().Expire().Key(key).Seconds(60).Build(),
			client.B().Hgetall().Key(key).Build())[2].AsStrMap()
		delete(reports, node)
		var gone []string
		for other, text := range reports {
			var r report
			if json.Unmarshal([]byte(text), &r) == nil && own.At.Sub(r.At) < window {
				others = append(others, r)
			} else {
				gone = append(gone, other)
			}
		}
		if len(gone) > 0 {
			return client.Do(ctx, client.B().Hdel().Key(key).Field(gone...).Build()).Error()
		}
		return err
	})
	return others
}

// HotKeys lists the hot keys, the most read first. A cursor is a place in that order.
func (h *Hub) HotKeys(page db.Page) db.List[HotKey] {
	h.survey.mu.Lock()
	totals, busy := h.survey.totals, h.survey.busy
	h.survey.mu.Unlock()
	featured := map[Name]bool{}
	for _, name := range busy {
		featured[name] = false
	}
	for cache, g := range h.gauges.Range {
		for _, key := range g.(gauge).featuredTexts() {
			featured[Name{cache.(string), key}] = true
		}
	}
	var keys []HotKey
	for name, is := range featured {
		keys = append(keys, HotKey{Name: name, Rate: totals[name] / int(window.Seconds()), Featured: is})
	}
	slices.SortFunc(keys, func(a, b HotKey) int { return cmp.Or(b.Rate-a.Rate, a.compare(b.Name)) })
	return db.Cut(page, keys[min(page.Cursor, int64(len(keys))):], func(HotKey) int64 { return page.Cursor + int64(page.Limit) })
}
