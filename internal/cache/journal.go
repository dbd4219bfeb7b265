package cache

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	"flashmall/internal/db"
)

const (
	// sliceWidth groups invalidations, so that a poll reads only the groups that have grown.
	sliceWidth = 250 * time.Millisecond
	// overlap covers a commit that lands late, and clocks that differ a little.
	overlap = 10 * time.Second
	// remember is how long a node remembers an invalidation. Redis keeps no value that long.
	remember = 2 * time.Minute
	// maxMarks bounds the keys in those invalidations; past it, the oldest are forgotten early.
	maxMarks = 200_000
)

type invalidation struct {
	id    int64
	cache string
	keys  []string
	at    time.Time
}

// journal is the recent invalidations that this node knows of.
//
// A key's mark is a digest of those that name it. A value in Redis carries the
// mark that its loader had before it read SQL, and serves only a node with the
// same mark. So no write to Redis is needed to retire a value, and none can be missed.
type journal struct {
	polling  sync.Mutex
	polledAt time.Time

	seed maphash.Seed
	mu   sync.Mutex
	// slices holds, by time and then by id, the hashes of each invalidation's keys.
	slices map[time.Time]map[int64][]uint64
	marks  map[uint64]uint64
	size   int
	// from is the time before which invalidations are forgotten.
	from time.Time
}

func newJournal() *journal {
	return &journal{seed: maphash.MakeSeed(), slices: map[time.Time]map[int64][]uint64{}, marks: map[uint64]uint64{}}
}

func (j *journal) hash(cache, key string) uint64 {
	return maphash.Comparable(j.seed, [2]string{cache, key})
}

// mark returns a key's mark, and the time of the earliest load that it vouches for.
func (j *journal) mark(cache, key string) (uint64, time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.marks[j.hash(cache, key)], j.from.Add(overlap)
}

// note reports whether the invalidation is news.
func (j *journal) note(row invalidation) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, known := j.slices[row.at][row.id]; known {
		return false
	}
	if j.slices[row.at] == nil {
		j.slices[row.at] = map[int64][]uint64{}
	}
	hashes := db.Keys(row.keys, func(key string) uint64 { return j.hash(row.cache, key) })
	j.slices[row.at][row.id] = hashes
	j.size += len(hashes)
	for _, hash := range hashes {
		j.marks[hash] += scramble(row.id)
	}
	return true
}

// scramble keeps different sets of neighbouring ids from having the same sum.
func scramble(id int64) uint64 {
	x := uint64(id)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (j *journal) count(at time.Time) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.slices[at])
}

// trim forgets old invalidations, but none that the next poll will count.
func (j *journal) trim(now time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if oldest := now.Add(-remember); oldest.After(j.from) {
		j.from = oldest
	}
	for _, at := range slices.SortedFunc(maps.Keys(j.slices), time.Time.Compare) {
		if !at.Before(j.from) {
			if j.size <= maxMarks || !at.Before(now.Add(-overlap)) {
				return
			}
			j.from = at.Add(sliceWidth)
		}
		for id, hashes := range j.slices[at] {
			j.size -= len(hashes)
			for _, hash := range hashes {
				if j.marks[hash] -= scramble(id); j.marks[hash] == 0 {
					delete(j.marks, hash)
				}
			}
		}
		delete(j.slices, at)
	}
}

// Poll applies what other nodes have invalidated since the last poll.
func (h *Hub) Poll(ctx context.Context) error {
	if !h.db.Shared() {
		return nil
	}
	j := h.journal
	j.polling.Lock()
	defer j.polling.Unlock()
	now := h.db.Now()
	since := j.polledAt.Add(-overlap)
	lostTrack := since.Before(now.Add(-remember))
	if lostTrack {
		since = now.Add(-remember)
	}
	if err := h.catchUp(ctx, since); err != nil {
		return fmt.Errorf("read invalidations: %w", err)
	}
	j.polledAt = now
	j.trim(now)
	if lostTrack {
		for _, cache := range h.caches.Range {
			cache.(member).ForgetAll()
		}
	}
	return nil
}

// catchUp counts before it reads. Ids commit out of order, so it must look at
// the same seconds again and again, and mostly finds nothing new in them.
func (h *Hub) catchUp(ctx context.Context, since time.Time) error {
	var grown []int64
	err := db.Each(ctx, h.db, func(row db.Row) error {
		var at time.Time
		var count int
		err := row.Scan(&at, &count)
		if count != h.journal.count(at) {
			grown = append(grown, at.UnixMilli())
		}
		return err
	}, `SELECT created_at, COUNT(*) FROM invalidations WHERE created_at >= ? GROUP BY created_at`, since)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(grown, 8) {
		rows, err := db.All(ctx, h.db, func(r *invalidation) []any { return []any{&r.id, &r.cache, db.JSON(&r.keys), &r.at} },
			`SELECT id, cache_name, cache_keys, created_at FROM invalidations WHERE created_at IN (?)`, db.In(chunk))
		if err != nil {
			return err
		}
		for _, row := range rows {
			if !h.journal.note(row) {
				continue
			}
			if cache := h.member(row.cache); cache != nil {
				cache.forgetTexts(row.keys)
			}
		}
	}
	return nil
}

// Prune deletes some invalidations that no node will ask for, and reports whether there may be more.
func (h *Hub) Prune(ctx context.Context) (bool, error) {
	return h.db.Prune(ctx, "invalidations", "created_at", h.db.Now().Add(-remember-overlap))
}
