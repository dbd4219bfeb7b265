package cache

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/memory"
)

// missingFor is the longest that "no such key" is believed.
const missingFor = 30 * time.Second

// Levels say where a cache keeps its values.
type Levels int

const (
	// Everywhere is the process, then Redis.
	Everywhere Levels = iota
	// ProcessOnly is for values that are not worth a trip to Redis, such as rendered pages.
	ProcessOnly
	// Nearest is the process when this node is alone, and otherwise only Redis.
	// It is for a buyer's own data: a write shows in the next read, on any node.
	Nearest
)

// Options tune a cache. The zero value works.
type Options struct {
	Levels Levels
	// Size is the most keys in the process, hot ones aside; by default 10,000.
	Size int
	// TTL is the longest that a value is kept, by the shop's clock; by default five minutes.
	TTL time.Duration
}

// Loader reads keys from the truth, and leaves out those that do not exist.
type Loader[K Key, V any] func(ctx context.Context, keys []K) (map[K]V, error)

// Cache maps keys to values. Callers share each value, so they must not change
// it. Unless the cache is ProcessOnly, a V must survive a trip through JSON (an
// id that may be zero needs omitzero). It is not to be read inside a transaction.
type Cache[K Key, V any] struct {
	*Heat[K]
	hub     *Hub
	options Options
	loader  Loader[K, V]
	memory  memory.Cache[slot, entry]

	// mu orders the end of a load against an invalidation of its key.
	mu          sync.Mutex
	flights     map[K]*flight[K, V]
	subscribers []func(keys []K, all bool)
}

// New adds a cache to hub, under a name that is the same on every node. A
// missing key is cached too, so creating something must invalidate its key.
func New[K Key, V any](hub *Hub, name string, options Options, load Loader[K, V]) *Cache[K, V] {
	options.Size, options.TTL = cmp.Or(options.Size, 10_000), cmp.Or(options.TTL, 5*time.Minute)
	c := &Cache[K, V]{hub: hub, options: options, loader: load, flights: map[K]*flight[K, V]{}}
	c.memory = newMemory(options.Size)
	c.Heat = newHeat(hub, name, c.repin)
	hub.caches.Store(name, c)
	return c
}

// Get returns a key's value, or fault.ErrNotFound.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	c.count(key)
	return c.Peek(ctx, key)
}

// Peek is Get for a read that does not count towards making the key hot.
func (c *Cache[K, V]) Peek(ctx context.Context, key K) (V, error) {
	e, ok := c.remembered(key, c.hub.db.Now())
	if !ok {
		loaded := map[K]V{}
		if err := c.miss(ctx, []K{key}, loaded); err != nil {
			return *new(V), err
		}
		if value, found := loaded[key]; found {
			return value, nil
		}
		e.found = false
	}
	if !e.found {
		return *new(V), fault.ErrNotFound
	}
	return e.value.(V), nil
}

// GetMany returns the values of the keys that exist, and loads its misses together.
func (c *Cache[K, V]) GetMany(ctx context.Context, keys []K) (map[K]V, error) {
	values := make(map[K]V, len(keys))
	now := c.hub.db.Now()
	var missed []K
	for _, key := range keys {
		c.count(key)
		if e, ok := c.remembered(key, now); !ok {
			missed = append(missed, key)
		} else if e.found {
			values[key] = e.value.(V)
		}
	}
	if len(missed) > 0 {
		if err := c.miss(ctx, missed, values); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// count leaves out a buyer's own keys, which must never be pinned or listed.
func (c *Cache[K, V]) count(key K) {
	if c.options.Levels != Nearest {
		c.Count(key)
	}
}

func (c *Cache[K, V]) remembered(key K, now time.Time) (entry, bool) {
	e, ok := c.memory.GetIfPresent(slotOf(key))
	return e, ok && now.Before(e.expires)
}

// lifetime is jittered, so that keys which were loaded together do not expire together.
func (c *Cache[K, V]) lifetime(found bool, limit time.Duration) time.Duration {
	longest := min(c.options.TTL, limit)
	if !found {
		longest = min(longest, missingFor)
	}
	return longest - rand.N(longest/5+1)
}
