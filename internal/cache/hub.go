// Package cache keeps copies of what SQL holds: in the process, then in Redis.
//
// An invalidation commits with the change that causes it. It holds on the
// writing node before Write returns, and on every other at its next poll of
// SQL, whatever Redis does. From then on the node never gets an older value.
package cache

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/kv"
)

// Hub is one node's caches, and their link to the other nodes.
type Hub struct {
	db *db.DB
	// redis is nil outside a cluster.
	redis   *kv.Store
	journal *journal
	survey  *survey
	// caches and gauges map each name to its member, and to its gauge.
	caches, gauges sync.Map
}

// member is a Cache of any type.
type member interface {
	forgetTexts(keys []string)
	ForgetAll()
}

// Open returns a hub with no caches. redis may be nil. A key is hot once all
// nodes together read it more than hotRate times a second.
func Open(ctx context.Context, database *db.DB, redis *kv.Store, hotRate int) (*Hub, error) {
	h := &Hub{db: database, journal: newJournal(), survey: &survey{
		threshold: hotRate, node: rand.Text(), reads: map[time.Time]map[Name]int{}, readAt: map[Name]time.Time{},
	}}
	if database.Shared() {
		h.redis = redis
	}
	return h, h.Poll(ctx)
}

// member returns nil for a cache that only other nodes have.
func (h *Hub) member(name string) member {
	found, _ := h.caches.Load(name)
	cache, _ := found.(member)
	return cache
}
