package cache

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
)

// keysPerRow bounds one row of the invalidations table.
const keysPerRow = 1000

// Invalidate makes every node forget keys once tx commits. It takes no lock:
// in a cluster it inserts one row, and otherwise it writes nothing.
func (c *Cache[K, V]) Invalidate(ctx context.Context, tx *db.Tx, keys ...K) error {
	for chunk := range slices.Chunk(slices.Clone(keys), keysPerRow) {
		if !c.hub.db.Shared() {
			tx.AfterCommit(func() { c.Forget(chunk...) })
			continue
		}
		row := invalidation{id: tx.NewID(), cache: c.name, keys: db.Keys(chunk, keyText), at: tx.Now().Truncate(sliceWidth)}
		err := tx.Insert(ctx, "invalidations (id, cache_name, cache_keys, created_at)", row.id, row.cache, db.JSON(row.keys), row.at)
		if err != nil {
			return fmt.Errorf("invalidate %s: %w", c.name, err)
		}
		tx.AfterCommit(func() {
			c.hub.journal.note(row)
			if c.options.Levels == Nearest && c.hub.redis != nil {
				c.deleteFromRedis(context.WithoutCancel(ctx), chunk)
			}
			c.Forget(chunk...)
		})
	}
	return nil
}

// Subscribe has changed called on this node for each invalidation by any node,
// once a Get would see the change. With all, any key may have changed. Calls
// may overlap or repeat, and hold up a writer, so changed must not block.
func (c *Cache[K, V]) Subscribe(changed func(keys []K, all bool)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribers = append(c.subscribers, changed)
}

// Forget drops keys from this process only, and tells its subscribers. It is
// for a ProcessOnly cache that derives from something which each node watches.
func (c *Cache[K, V]) Forget(keys ...K) {
	c.mu.Lock()
	for _, key := range keys {
		delete(c.flights, key)
		c.memory.Invalidate(slotOf(key))
	}
	subscribers := c.subscribers
	c.mu.Unlock()
	for _, changed := range subscribers {
		changed(keys, false)
	}
}

// ForgetAll is Forget for every key.
func (c *Cache[K, V]) ForgetAll() {
	c.mu.Lock()
	clear(c.flights)
	c.memory.InvalidateAll()
	subscribers := c.subscribers
	c.mu.Unlock()
	for _, changed := range subscribers {
		changed(nil, true)
	}
}

func (c *Cache[K, V]) forgetTexts(keys []string) { c.Forget(db.Keys(keys, parseKey[K])...) }
