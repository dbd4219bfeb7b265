package cache

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"flashmall/internal/db"
)

// maxSampled bounds the keys of one kind that are counted between two surveys.
const maxSampled = 8192

// Heat watches the reads of one kind of key. Every Cache has one; values that
// are kept in some other way can have their own.
type Heat[K Key] struct {
	name string
	// stride is how many reads one sample stands for.
	stride int
	// busy are the keys that are hot by their rate, each with whether it was read since the last survey.
	busy     atomic.Pointer[map[K]*atomic.Bool]
	featured atomic.Pointer[map[K]bool]
	// repin is told of keys that are hot, or were until now.
	repin func(ctx context.Context, keys []K) error

	mu      sync.Mutex
	sampled map[K]int
}

// gauge is a Heat of any type.
type gauge interface {
	drain(counted func(key string, reads int), touched func(key string))
	setBusy(ctx context.Context, keys []string) error
	featuredTexts() []string
}

// NewHeat adds a kind of key to those that hub surveys, under a name that is the same on every node.
func NewHeat[K Key](hub *Hub, name string) *Heat[K] {
	return newHeat(hub, name, func(context.Context, []K) error { return nil })
}

func newHeat[K Key](hub *Hub, name string, repin func(context.Context, []K) error) *Heat[K] {
	// A key at the threshold gives about 128 samples a second, whatever the threshold is.
	h := &Heat[K]{name: name, stride: max(1, hub.survey.threshold/128), repin: repin, sampled: map[K]int{}}
	h.busy.Store(new(map[K]*atomic.Bool))
	h.featured.Store(new(map[K]bool))
	if _, taken := hub.gauges.LoadOrStore(name, h); taken {
		panic("two caches are named " + name)
	}
	return h
}

// Count notes one read. Nearly always it writes no shared memory.
func (h *Heat[K]) Count(key K) {
	if read := (*h.busy.Load())[key]; read != nil && !read.Load() {
		read.Store(true)
	}
	if rand.N(h.stride) != 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.sampled) < maxSampled || h.sampled[key] > 0 {
		h.sampled[key] += h.stride
	}
}

// Busy reports whether a key has been read faster than the hub's rate, and has not cooled.
func (h *Heat[K]) Busy(key K) bool { return (*h.busy.Load())[key] != nil }

// Hot reports whether a key is busy or featured.
func (h *Heat[K]) Hot(key K) bool { return h.Busy(key) || (*h.featured.Load())[key] }

// Feature makes keys hot on this node whatever their rate, in place of those of the last call.
func (h *Heat[K]) Feature(ctx context.Context, keys []K) error {
	featured := make(map[K]bool, len(keys))
	for _, key := range keys {
		featured[key] = true
	}
	return h.repin(ctx, union(featured, *h.featured.Swap(&featured)))
}

func (h *Heat[K]) featuredTexts() []string {
	return db.Keys(slices.Collect(maps.Keys(*h.featured.Load())), keyText)
}

func (h *Heat[K]) drain(counted func(string, int), touched func(string)) {
	h.mu.Lock()
	sampled := h.sampled
	h.sampled = map[K]int{}
	h.mu.Unlock()
	for key, reads := range sampled {
		counted(keyText(key), reads)
	}
	for key, read := range *h.busy.Load() {
		if read.Swap(false) {
			touched(keyText(key))
		}
	}
}

func (h *Heat[K]) setBusy(ctx context.Context, keys []string) error {
	was, busy := *h.busy.Load(), make(map[K]*atomic.Bool, len(keys))
	for _, text := range keys {
		key := parseKey[K](text)
		if busy[key] = was[key]; busy[key] == nil {
			busy[key] = new(atomic.Bool)
		}
	}
	h.busy.Store(&busy)
	return h.repin(ctx, union(busy, was))
}

func union[K Key, V any](a, b map[K]V) []K {
	keys := slices.Collect(maps.Keys(a))
	for key := range b {
		if _, both := a[key]; !both {
			keys = append(keys, key)
		}
	}
	return keys
}

// repin loads the keys that are hot and holds them in memory, and lets go of the others.
func (c *Cache[K, V]) repin(ctx context.Context, keys []K) error {
	var cold []K
	now := c.hub.db.Now()
	for _, key := range keys {
		c.mu.Lock()
		e, held := c.memory.GetIfPresent(slotOf(key))
		hot := c.Hot(key)
		if held && e.pinned != hot {
			e.pinned = hot
			c.memory.Set(slotOf(key), e)
		}
		c.mu.Unlock()
		if hot && (!held || !now.Before(e.expires)) {
			cold = append(cold, key)
		}
	}
	for chunk := range slices.Chunk(cold, 256) {
		// A node that is stopping waits for the load in flight, before it closes the database.
		if err := c.miss(context.WithoutCancel(ctx), chunk, map[K]V{}); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}
