package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// keepTallyFor is how long after its sale's end a tally stays in memory.
const keepTallyFor = 5 * time.Minute

// counts are a tally as it is stored and passed on. The keys are "views",
// "STAGE:CODE" with no code for those who passed, and "latency:BUCKET".
type counts map[string]float64

const viewsKey, latencyKey = "views", "latency"

func (t *tally) read(names *codes) counts {
	c := counts{viewsKey: float64(t.views.Load())}
	for stage := range stages {
		for code := range maxCodes {
			if n := t.answers[stage][code].Load(); n > 0 {
				c[stage.String()+":"+names.name(code)] += float64(n)
			}
		}
	}
	for bucket := range latencyBuckets {
		if n := t.latencies[bucket].Load(); n > 0 {
			c[latencyKey+":"+strconv.Itoa(bucket)] = float64(n)
		}
	}
	return c
}

// Traffic is what a sale's crowd did.
type Traffic struct {
	Views    int `json:"views" doc:"Reads of an offer's state that reached a node."`
	Captchas int `json:"captchas" doc:"Captchas shown."`
	Tickets  int `json:"tickets" doc:"Tickets issued."`
	Claims   int `json:"claims" doc:"Claims made, whatever their answer."`
	Accepted int `json:"accepted" doc:"Claims answered won or queued."`
	Refused  int `json:"refused" doc:"Refusals, at all stages."`
	Latency
}

// Latency is how long accepted claims waited for their answer, rounded up by a fifth at most.
type Latency struct {
	P50 float64 `json:"p50_ms"`
	P99 float64 `json:"p99_ms"`
}

// Reason is how many requests one stage refused with one code.
type Reason struct {
	Stage string `json:"stage" enum:"captcha,ticket,claim,queue" doc:"queue: accepted at first, and then lost."`
	Code  string `json:"code"`
	Count int    `json:"count"`
}

func whole(n float64) int { return int(math.Round(n)) }

func (c counts) reasons() []Reason {
	reasons := []Reason{}
	for key, n := range c {
		if stage, code, _ := strings.Cut(key, ":"); code != "" && stage != latencyKey {
			reasons = append(reasons, Reason{Stage: stage, Code: code, Count: whole(n)})
		}
	}
	slices.SortFunc(reasons, func(a, b Reason) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code), cmp.Compare(a.Stage, b.Stage))
	})
	return reasons
}

func (c counts) traffic() Traffic {
	passing := func(stage Stage) int { return whole(c[stage.String()+":"]) }
	t := Traffic{Views: whole(c[viewsKey]), Captchas: passing(Captcha), Tickets: passing(Ticket), Accepted: passing(Claim), Latency: c.latency()}
	t.Claims = t.Accepted
	for _, r := range c.reasons() {
		t.Refused += r.Count
		if r.Stage == Claim.String() {
			t.Claims += r.Count
		}
	}
	return t
}

func (c counts) latency() Latency {
	var buckets [latencyBuckets]float64
	total := 0.0
	for key, n := range c {
		if text, is := strings.CutPrefix(key, latencyKey+":"); is {
			bucket, _ := strconv.Atoi(text) // Only read writes these keys.
			buckets[bucket], total = n, total+n
		}
	}
	at := func(share float64) float64 {
		left := share * total
		for bucket, n := range buckets {
			if left -= n; n > 0 && left <= 0 {
				return math.Round(100*bucketTop(bucket)) / 100
			}
		}
		return 0
	}
	return Latency{P50: at(0.5), P99: at(0.99)}
}

// Save stores the counts that have risen, so that they outlast this node, and drops those of sales that are over.
func (m *Monitor) Save(ctx context.Context) error {
	m.saving.Lock()
	defer m.saving.Unlock()
	risen := map[*tally]counts{}
	var rows []any
	for _, value := range m.tallies.Range {
		t := value.(*tally)
		// A rehearsal's counts are never stored, and go with its offer.
		if c := t.read(&m.codes); !t.sale.Rehearsed() && !maps.Equal(c, t.saved) {
			risen[t], rows = c, append(rows, t.id, t.sale, db.JSON(c))
		} else if m.DB.Now().Sub(t.endsAt) > keepTallyFor || t.sale.Rehearsed() && m.Offer(id.Offer(t.sale)) == nil {
			m.tallies.Delete(t.sale)
			m.tallied.Add(-1)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	err := m.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Upsert(ctx, "sale_counts (id, sale_id, counts)", "counts = excluded.counts", rows...)
	})
	if err != nil {
		return fmt.Errorf("store the counts of sales: %w", err)
	}
	for t, c := range risen {
		t.saved = c
	}
	return nil
}

// countsOf sums a sale's tallies: those in SQL, in other nodes' readings and in memory.
func (m *Monitor) countsOf(ctx context.Context, sale id.Sale) (counts, error) {
	seen, err := db.All(ctx, m.DB, func(s *sighting) []any { return []any{&s.Tally, db.JSON(&s.Counts)} },
		`SELECT id, counts FROM sale_counts WHERE sale_id = ?`, sale)
	if err != nil {
		return nil, fmt.Errorf("read the counts of sale %s: %w", sale, err)
	}
	for _, r := range m.others() {
		seen = append(seen, slices.DeleteFunc(slices.Clone(r.Sales), func(s sighting) bool { return id.Sale(s.Sale) != sale })...)
	}
	if t, found := m.tallies.Load(sale); found {
		seen = append(seen, m.sight(t.(*tally), m.DB.Now()))
	}
	// Counts only rise, so of two sightings of one tally the higher is the later.
	type counter struct {
		tally int64
		key   string
	}
	highest, sum := map[counter]float64{}, counts{}
	for _, s := range seen {
		for key, n := range s.Counts {
			rise := max(n-highest[counter{s.Tally, key}], 0)
			highest[counter{s.Tally, key}] += rise
			sum[key] += rise
		}
	}
	return sum, nil
}
