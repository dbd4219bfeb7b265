package guard

import (
	"cmp"
	"sync/atomic"
	"time"

	"flashmall/internal/cores"
	"flashmall/internal/fault"
)

// Priority is how late a kind of request is shed.
type Priority int

// The priorities.
const (
	// Browsing is shed first.
	Browsing Priority = iota
	// Buying is what leads to an order, or pays for one.
	Buying
)

const (
	requestsPerCore = 25_000
	// rushClaimsPerCore is the rate of claims from which other work stands back.
	rushClaimsPerCore = 500
	// browsingCostInRush is how many tokens a browsing request takes during a rush.
	browsingCostInRush = 4
)

// Load keeps a node from taking on more than it can finish. It counts only
// work that costs more than a refusal does.
type Load struct {
	clock               stopwatch
	each, eachRushClaim time.Duration
	maxInFlight         int64

	// fullAt is when the node's bucket, which holds a second's worth, will be full again.
	fullAt atomic.Int64
	// calmAt moves ahead with each claim taken, to a second from now at most.
	calmAt           atomic.Int64
	requests, claims atomic.Int64
}

func newLoad(s Settings) *Load {
	return &Load{
		clock: startStopwatch(), maxInFlight: int64(s.MaxInFlight),
		each:          time.Second / time.Duration(cmp.Or(s.NodeRate, requestsPerCore*cores.Count())),
		eachRushClaim: time.Second / time.Duration(rushClaimsPerCore*cores.Count()),
	}
}

// Enter admits a request, which must then Leave, or refuses it with fault.ErrBusy.
func (l *Load) Enter(priority Priority) error {
	busy, room := l.requests.Add(1), l.maxInFlight
	cost, depth := l.each, time.Second
	if priority == Browsing {
		// The second half of the bucket is kept for buying.
		busy, room, depth = busy+l.claims.Load(), room/4, depth/2
		if l.Rushing() {
			cost *= browsingCostInRush
		}
	}
	if busy > room || !l.take(cost, depth) {
		l.Leave()
		return fault.ErrBusy
	}
	return nil
}

// Leave ends what Enter began.
func (l *Load) Leave() { l.requests.Add(-1) }

func (l *Load) take(cost, depth time.Duration) bool {
	for now := int64(l.clock.now()); ; {
		fullAt := l.fullAt.Load()
		if fullAt-now >= int64(depth) {
			return false
		}
		if l.fullAt.CompareAndSwap(fullAt, max(fullAt, now)+int64(cost)) {
			return true
		}
	}
}

// ClaimBegan counts a claim that may win, until ClaimEnded. Claims are not shed here: their queue has its own bound.
func (l *Load) ClaimBegan() { l.claims.Add(1) }

// ClaimEnded ends what ClaimBegan began.
func (l *Load) ClaimEnded() { l.claims.Add(-1) }

// ClaimTaken counts a claim that was won or queued towards a rush. Refused ones
// do not count, or buyers at their limit could keep a rush up for as long as they liked.
func (l *Load) ClaimTaken() {
	// Two that race count as one, which matters only at rates far above a rush's.
	now := int64(l.clock.now())
	l.calmAt.Store(min(max(l.calmAt.Load(), now)+int64(l.eachRushClaim), now+int64(time.Second)))
}

// Rushing reports whether claims are flowing, so that work which can wait should.
func (l *Load) Rushing() bool { return time.Duration(l.calmAt.Load())-l.clock.now() > time.Second/2 }
