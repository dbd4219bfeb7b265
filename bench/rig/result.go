package rig

import (
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Result is what one load came to.
type Result struct {
	// Count is the answers, or the flows.
	Count int
	// Refused is wrk's count of the answers with a status from 400.
	Refused           int
	Took, Median, P99 time.Duration
}

// Rate is the count for each second.
func (r Result) Rate() float64 { return float64(r.Count) / r.Took.Seconds() }

// Figure is the rate, which the table compares with nginx's.
func (r Result) Figure(name string, target Target) Figure {
	return Figure{Name: name, Value: r.Rate(), Unit: "/s", OfNginx: true, P99: r.P99, Target: target}
}

// Latency is the figure of the median time.
func (r Result) Latency(name string, target Target) Figure {
	return Figure{Name: name, Value: milliseconds(r.Median), Unit: " ms", P99: r.P99, Target: target}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// Latencies is a histogram of times. Its zero value is ready, and it is safe for concurrent use.
type Latencies struct {
	mu           sync.Mutex
	microseconds *hdrhistogram.Histogram
}

func (l *Latencies) histogram() *hdrhistogram.Histogram {
	if l.microseconds == nil {
		l.microseconds = hdrhistogram.New(1, time.Hour.Microseconds(), 3)
	}
	return l.microseconds
}

// Add counts one time.
func (l *Latencies) Add(took time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.histogram().RecordValue(took.Microseconds()) // Nothing waits for an hour.
}

// Time counts how long a function takes.
func (l *Latencies) Time(do func()) {
	began := time.Now()
	do()
	l.Add(time.Since(began))
}

// Result sums up the times, which were gathered over took.
func (l *Latencies) Result(took time.Duration) Result {
	l.mu.Lock()
	defer l.mu.Unlock()
	h := l.histogram()
	at := func(percentile float64) time.Duration {
		return time.Duration(h.ValueAtQuantile(percentile)) * time.Microsecond
	}
	return Result{Count: int(h.TotalCount()), Took: took, Median: at(50), P99: at(99)}
}
