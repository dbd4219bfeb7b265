// Package cache keeps copies of what SQL holds: in the process, then in Redis.
//
// An invalidation commits with the change that causes it. It holds on the
// writing node before Write returns, and on every other at its next poll of
// SQL, whatever Redis does. From then on the node never gets an older value.
package cache

import (
	"context"
	"sync"

	"flashmall/internal/db"
	"flashmall/internal/kv"
)

// Hub is one node's caches, and their link to the other nodes.
type Hub struct {
	db *db.DB
	// redis is nil outside a cluster.
	redis   *kv.Store
	journal *journal
	// caches maps each name to its member.
	caches sync.Map
}

// member is a Cache of any type.
type member interface {
	forgetTexts(keys []string)
	ForgetAll()
}

// Open returns a hub with no caches. redis may be nil.
func Open(ctx context.Context, database *db.DB, redis *kv.Store) (*Hub, error) {
	h := &Hub{db: database, journal: newJournal()}
	if database.Shared() {
		h.redis = redis
	}
	return h, h.Poll(ctx)
}

func (h *Hub) join(name string, cache member) {
	if _, taken := h.caches.LoadOrStore(name, cache); taken {
		panic("two caches are named " + name)
	}
}

// member returns nil for a cache that only other nodes have.
func (h *Hub) member(name string) member {
	found, _ := h.caches.Load(name)
	cache, _ := found.(member)
	return cache
}
