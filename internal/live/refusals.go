package live

import (
	"sync/atomic"
	"time"

	"flashmall/internal/id"
)

const (
	ringBits = 16
	// perRing entries fill two cache lines.
	perRing = 5

	// An entry's facts are, from the top: the time in milliseconds, the stage, the code, and how often.
	stageBits, codeBits, timesBits = 2, 6, 12
	maxTimes                       = 1<<timesBits - 1
	timeShift                      = stageBits + codeBits + timesBits
	kindMask                       = (1<<timeShift - 1) &^ maxTimes
)

// Refusal is a kind of answer that a buyer got, once or more.
type Refusal struct {
	Offer id.Offer  `json:"offer_id"`
	Stage string    `json:"stage" enum:"captcha,ticket,claim"`
	Code  string    `json:"code"`
	At    time.Time `json:"at" doc:"The first time."`
	Times int       `json:"times" doc:"Counted up to 4,095 on each node."`
}

// refusals are the recent ones, in 8 MB. A buyer hashes to one small ring, where a
// new refusal replaces the oldest and a repeated one takes no more room. So there
// is no cursor for the cores to share, and one buyer's flood pushes out nobody else.
type refusals [1 << ringBits]struct {
	entries [perRing]entry
	_       uint64
}

// entry is written with no lock. Its seal is the buyer mixed with the other two
// words, so one that two writers have torn belongs to nobody.
type entry struct{ seal, offer, facts atomic.Uint64 }

func mix(n uint64) uint64 {
	n = (n ^ n>>32) * 0x9e3779b97f4a7c15
	return (n ^ n>>29) * 0xbf58476d1ce4e5b9
}

func seal(buyer id.Buyer, offer, facts uint64) uint64 { return uint64(buyer) ^ mix(mix(offer)+facts) }

func (r *refusals) ring(buyer id.Buyer) *[perRing]entry {
	return &r[mix(uint64(buyer))>>(64-ringBits)].entries
}

func (r *refusals) add(buyer id.Buyer, offer id.Offer, stage Stage, code int, now time.Time) {
	ring := r.ring(buyer)
	facts := uint64(now.UnixMilli())<<timeShift | (uint64(stage)<<codeBits|uint64(code))<<timesBits | 1
	target := &ring[0]
	for i := range ring {
		e := &ring[i]
		old := e.facts.Load()
		if old&kindMask == facts&kindMask && e.offer.Load() == uint64(offer) && e.seal.Load() == seal(buyer, uint64(offer), old) {
			target, facts = e, min(old+1, old|maxTimes)
			break
		}
		if old < target.facts.Load() {
			target = e
		}
	}
	target.facts.Store(facts)
	target.offer.Store(uint64(offer))
	target.seal.Store(seal(buyer, uint64(offer), facts))
}

func (r *refusals) of(buyer id.Buyer, names *codes) []Refusal {
	found := []Refusal{}
	ring := r.ring(buyer)
	for i := range ring {
		e := &ring[i]
		// An offer's id is 0 when the request's was malformed.
		if offer, facts := e.offer.Load(), e.facts.Load(); offer != 0 && e.seal.Load() == seal(buyer, offer, facts) {
			kind := facts & kindMask >> timesBits
			found = append(found, Refusal{
				Offer: id.Offer(offer), Stage: Stage(kind >> codeBits).String(), Code: names.name(int(kind % maxCodes)),
				At: time.UnixMilli(int64(facts >> timeShift)).UTC(), Times: int(facts & maxTimes),
			})
		}
	}
	return found
}
