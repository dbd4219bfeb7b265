package rehearse

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// step is a kind of request, in the order that a buyer makes them.
type step int

const (
	viewing step = iota + 1
	solving
	ticketing
	claiming
	following
	paying
)

// maxSlices bounds the points of a plot. The last one takes all that comes later.
const maxSlices = 600

// times is a histogram of microseconds.
type times struct{ *hdrhistogram.Histogram }

func newTimes() times { return times{hdrhistogram.New(1, time.Hour.Microseconds(), 2)} }

func (t times) add(took time.Duration) { _ = t.RecordValue(min(took, time.Hour).Microseconds()) } // It is in range.

// Latency sums up some times.
type Latency struct {
	Count         int
	P50, P99, Max time.Duration
}

func (t times) sum() Latency {
	at := func(percentile float64) time.Duration {
		return time.Duration(t.ValueAtQuantile(percentile)) * time.Microsecond
	}
	return Latency{Count: int(t.TotalCount()), P50: at(50), P99: at(99), Max: at(100)}
}

// recorder times what the crowd does. It is safe for concurrent use.
type recorder struct {
	began time.Time
	width time.Duration

	mu      sync.Mutex
	steps   [paying + 1]times
	slices  []slice
	late    times
	shed    map[string]int
	lastWin time.Duration
	// lastAnswer leaves payments out.
	lastAnswer time.Duration
}

type slice struct {
	times
	arrivals int
}

func newRecorder(arrivals time.Duration) *recorder {
	r := &recorder{began: time.Now(), width: max(arrivals/100, 100*time.Millisecond), late: newTimes(), shed: map[string]int{}}
	for s := range r.steps {
		r.steps[s] = newTimes()
	}
	return r
}

func (r *recorder) now() *slice {
	at := min(int(time.Since(r.began)/r.width), maxSlices-1)
	for len(r.slices) <= at {
		r.slices = append(r.slices, slice{times: newTimes()})
	}
	return &r.slices[at]
}

// arrived counts a buyer who set out so long after their time.
func (r *recorder) arrived(late time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.late.add(late)
	r.now().arrivals++
}

func (r *recorder) record(s step, a answer, took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steps[s].add(took)
	r.now().add(took)
	if passing(a.status) {
		r.shed[a.code]++
	}
	if s != paying {
		r.lastAnswer = time.Since(r.began)
	}
}

func (r *recorder) won() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastWin = time.Since(r.began)
}

func (c *crowd) sumUp(result *Result) {
	result.Took, result.LastWin, result.Late, result.Shed = c.lastAnswer, c.lastWin, c.late.sum(), ranked(c.shed)
	for s := viewing; s <= paying; s++ {
		if sum := c.steps[s].sum(); sum.Count > 0 {
			result.Steps, result.Requests = append(result.Steps, StepLatency{step: s, Latency: sum}), result.Requests+sum.Count
		}
	}
	for i, s := range c.slices {
		result.Moments = append(result.Moments, Moment{
			After: time.Duration(i+1) * c.width, Latency: s.sum(),
			Arrivals: float64(s.arrivals) / c.width.Seconds(), Answers: float64(s.TotalCount()) / c.width.Seconds(),
		})
	}
	ends, f := map[string]int{}, &result.Funnel
	for _, b := range c.buyers {
		ends[b.end]++
		for reached, passed := range map[*int]bool{
			&f.Viewed: b.reached >= viewing, &f.Captchas: c.Guard == "captcha" && b.reached >= solving,
			&f.Tickets: c.Guard != "none" && b.reached >= ticketing, &f.Claimed: b.reached >= claiming, &f.Won: b.end == won, &f.Paid: b.paid,
		} {
			if passed {
				*reached++
			}
		}
	}
	result.Ends = ranked(ends)
}

// Tally is how often a code came up.
type Tally struct {
	Code  string
	Count int
}

func ranked(counts map[string]int) (tallies []Tally) {
	for code, count := range counts {
		tallies = append(tallies, Tally{code, count})
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	return tallies
}
