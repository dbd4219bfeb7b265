package guard

import (
	"hash/maphash"
	"sync"
	"time"
)

// buckets are token buckets for any number of keys, in a table of fixed size.
//
// A bucket is kept as the moment when it will be full again, and a full one
// needs no entry. When a set is crowded its fullest bucket is forgotten, so a
// crowd can only be let off a little, and never pushes a flooder out.
type buckets[K comparable] struct {
	// each is the time that one token takes to return, and depth the time that all take.
	each, depth time.Duration
	// A key refused this often before its bucket fills again is shut out for blockFor. Zero means never.
	maxRefusals uint32
	blockFor    time.Duration

	seed maphash.Seed
	sets []bucketSet
}

// bucketSet fills one cache line.
type bucketSet struct {
	mu   sync.Mutex
	ways [3]bucket
	_    [8]byte
}

type bucket struct {
	tag, refusals uint32
	fullAt        time.Duration
}

func newBuckets[K comparable](each time.Duration, burst int) *buckets[K] {
	const sets = 1 << 14
	return &buckets[K]{each: each, depth: each * time.Duration(burst), seed: maphash.MakeSeed(), sets: make([]bucketSet, sets)}
}

// lock returns the key's bucket, with its set locked.
func (t *buckets[K]) lock(key K, now time.Duration) (*bucketSet, *bucket) {
	hash := maphash.Comparable(t.seed, key)
	set, tag := &t.sets[hash&uint64(len(t.sets)-1)], uint32(hash>>32)
	set.mu.Lock()
	b := &set.ways[0]
	for i := range set.ways {
		way := &set.ways[i]
		if way.tag == tag {
			b = way
			break
		}
		if way.fullAt < b.fullAt {
			b = way
		}
	}
	if b.tag != tag || b.fullAt <= now {
		*b = bucket{tag: tag, fullAt: now}
	}
	return set, b
}

// take takes a token and returns 0, or else returns how long until there is one.
func (t *buckets[K]) take(key K, now time.Duration) time.Duration {
	set, b := t.lock(key, now)
	defer set.mu.Unlock()
	wait := b.fullAt + t.each - t.depth - now
	if wait <= 0 {
		b.fullAt += t.each
		return 0
	}
	// Refusals during a block do not count, so that it ends when it was said to.
	if t.maxRefusals > 0 && wait <= t.each {
		if b.refusals++; b.refusals >= t.maxRefusals {
			b.refusals, b.fullAt = 0, now+t.blockFor+t.depth-t.each
			return t.blockFor
		}
	}
	return wait
}

// giveBack returns a token that was taken for a try which turned out well.
func (t *buckets[K]) giveBack(key K, now time.Duration) {
	set, b := t.lock(key, now)
	defer set.mu.Unlock()
	b.fullAt -= t.each
}

// owed is how long until the key's bucket is full.
func (t *buckets[K]) owed(key K, now time.Duration) time.Duration {
	set, b := t.lock(key, now)
	defer set.mu.Unlock()
	return b.fullAt - now
}

// stopwatch reads the monotonic clock, which setting the date does not move.
type stopwatch struct{ began time.Time }

func startStopwatch() stopwatch { return stopwatch{time.Now()} }

func (s stopwatch) now() time.Duration { return time.Since(s.began) }
