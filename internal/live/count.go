package live

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	// maxTallies bounds the sales that a node counts at one time.
	maxTallies = 512
	// maxCodes bounds the kinds of answer.
	maxCodes = 1 << codeBits
	// passed is the number of the answer that is no refusal.
	passed = 0

	// Latencies are counted in four buckets for each doubling, from 50 µs to 13 s.
	fastest, bucketsPerDoubling, latencyBuckets = 50 * time.Microsecond, 4, 73
)

// Stage is a step on the way to an order.
type Stage uint8

// The stages.
const (
	Captcha Stage = iota
	Ticket
	Claim
	stages
)

func (s Stage) String() string { return [...]string{"captcha", "ticket", "claim"}[s] }

// tally is what this node has counted of one sale.
type tally struct {
	id           int64
	sale         id.Sale
	born, endsAt time.Time

	views     atomic.Int64
	answers   [stages][maxCodes]atomic.Int64
	latencies [latencyBuckets]atomic.Int64

	// saved is what Save last stored.
	saved counts
}

// CountView counts a read of an offer's state.
func (m *Monitor) CountView(offer id.Offer, now time.Time) {
	if t := m.tally(offer, now); t != nil {
		t.views.Add(1)
	}
}

// Count counts the answer to a request, and remembers a refusal for its buyer's
// sake. now is by the shop's clock, and arrived by the machine's.
func (m *Monitor) Count(stage Stage, offer id.Offer, buyer id.Buyer, answer error, now, arrived time.Time) {
	if buyer.Rehearsed() != offer.Rehearsed() {
		return
	}
	code := passed
	if answer != nil {
		code = m.codes.number(answer)
		if buyer != 0 && !buyer.Rehearsed() {
			m.refusals.add(buyer, offer, stage, code, now)
		}
	}
	t := m.tally(offer, now)
	if t == nil {
		return
	}
	t.answers[stage][code].Add(1)
	// Refusals take microseconds, and would hide how long the winners wait.
	if stage == Claim && answer == nil {
		t.latencies[bucketOf(time.Since(arrived))].Add(1)
	}
}

// tally returns nil for an offer that is unknown, or closed, so that a report stays as it is.
func (m *Monitor) tally(offer id.Offer, now time.Time) *tally {
	o := m.Offer(offer)
	if o == nil || o.Closed {
		return nil
	}
	t, found := m.tallies.Load(o.Sale)
	if !found {
		if m.tallied.Load() >= maxTallies {
			return nil
		}
		if t, found = m.tallies.LoadOrStore(o.Sale, &tally{id: rand.Int64(), sale: o.Sale, born: now, endsAt: o.EndsAt}); !found {
			m.tallied.Add(1)
		}
	}
	return t.(*tally)
}

func bucketOf(took time.Duration) int {
	return min(int(math.Ceil(bucketsPerDoubling*math.Log2(float64(max(took, fastest))/float64(fastest)))), latencyBuckets-1)
}

// bucketTop is the longest time in a bucket, in milliseconds.
func bucketTop(bucket int) float64 {
	return fastest.Seconds() * 1000 * math.Exp2(float64(bucket)/bucketsPerDoubling)
}

// codes numbers the codes of refusals as they are first met.
type codes [maxCodes]atomic.Pointer[string]

func (c *codes) number(err error) int {
	if f := fault.As(err); f != nil {
		for n := passed + 1; n < maxCodes-1; n++ {
			if c[n].Load() == nil {
				c[n].CompareAndSwap(nil, &f.Code)
			}
			if *c[n].Load() == f.Code {
				return n
			}
		}
	}
	return maxCodes - 1
}

func (c *codes) name(number int) string {
	switch number {
	case passed:
		return ""
	case maxCodes - 1:
		return "internal"
	}
	return *c[number].Load()
}
