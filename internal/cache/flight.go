package cache

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"flashmall/internal/fault"
)

// loadTimeout bounds a load, waiting for another node's included.
const loadTimeout = 10 * time.Second

// flight is a load that all who miss its keys on this node share.
type flight[K Key, V any] struct {
	keys   []K
	done   chan struct{}
	values map[K]V
	err    error
}

// miss adds to values those of keys that exist.
func (c *Cache[K, V]) miss(ctx context.Context, keys []K, values map[K]V) error {
	if c.options.Levels == Nearest && c.hub.db.Shared() {
		// A flight may have begun before a write that this node has yet to hear of.
		loaded, err := c.fetch(ctx, slices.Compact(slices.Sorted(slices.Values(keys))))
		maps.Copy(values, loaded)
		return err
	}
	for key, f := range c.board(ctx, keys, values) {
		select {
		case <-f.done:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", fault.ErrBusy, ctx.Err())
		}
		if f.err != nil {
			return f.err
		}
		if value, found := f.values[key]; found {
			values[key] = value
		}
	}
	return nil
}

// board returns each key's flight, and starts one for the keys that have none.
// A key whose flight has landed since the miss goes straight into values.
func (c *Cache[K, V]) board(ctx context.Context, keys []K, values map[K]V) map[K]*flight[K, V] {
	boarded := make(map[K]*flight[K, V], len(keys))
	own := &flight[K, V]{done: make(chan struct{})}
	now := c.hub.db.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range keys {
		if e, ok := c.remembered(key, now); ok {
			if e.found {
				values[key] = e.value.(V)
			}
			continue
		}
		if c.flights[key] == nil {
			c.flights[key], own.keys = own, append(own.keys, key)
		}
		boarded[key] = c.flights[key]
	}
	if len(own.keys) > 0 {
		// The load is everyone's, so it outlives the request that began it.
		go c.fly(context.WithoutCancel(ctx), own)
	}
	return boarded
}

func (c *Cache[K, V]) fly(ctx context.Context, f *flight[K, V]) {
	defer close(f.done)
	began := c.hub.db.Now()
	f.values, f.err = c.fetch(ctx, f.keys)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range f.keys {
		// An invalidation has taken the key off this flight, whose value may be older than the change.
		if c.flights[key] != f {
			continue
		}
		delete(c.flights, key)
		if f.err == nil {
			value, found := f.values[key]
			expires := began.Add(c.lifetime(found, c.options.TTL))
			c.memory.Set(slotOf(key), entry{value: value, found: found, expires: expires, pinned: c.Hot(key)})
		}
	}
}

// fetch reads distinct keys from the levels below the process.
func (c *Cache[K, V]) fetch(ctx context.Context, keys []K) (map[K]V, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	if c.hub.redis == nil || c.options.Levels == ProcessOnly {
		return c.load(ctx, keys)
	}
	return c.fetchThroughRedis(ctx, keys)
}

// load keeps a loader's panic, which no request is there to catch, from ending the process.
func (c *Cache[K, V]) load(ctx context.Context, keys []K) (values map[K]V, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a load of %s: %v\n%s", c.name, cause, debug.Stack())
		}
	}()
	return c.loader(ctx, slices.Clone(keys))
}
