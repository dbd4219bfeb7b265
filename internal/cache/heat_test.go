package cache_test

import (
	"slices"
	"testing"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
)

// second has each node read a key so many times, surveys, and moves on a second.
func (r *rig) second(nodes []*node, key string, reads ...int) {
	for i, count := range reads {
		for range count {
			nodes[i].get(key)
		}
	}
	for _, n := range slices.Concat(nodes, nodes) {
		r.must(n.hub.Survey(r.t.Context()))
	}
	r.advance(time.Second)
}

func (r *rig) mustBeHot(nodes []*node, key string, want bool) {
	r.t.Helper()
	for i, n := range nodes {
		if n.facts.Hot(key) != want {
			r.t.Fatalf("on node %d, hot is not %v", i, want)
		}
	}
}

func TestReadsAreSummedOverNodes(t *testing.T) {
	r := cluster(t)
	nodes := []*node{r.start(cache.Options{}), r.start(cache.Options{}), r.start(cache.Options{})}
	for range 5 {
		r.second(nodes, "price", 45, 45)
		r.mustBeHot(nodes, "price", false)
	}

	r.second(nodes, "price", 60, 60)

	r.mustBeHot(nodes, "price", true)
	want := []cache.HotKey{{Name: cache.Name{Cache: "facts", Key: "price"}, Rate: 105}}
	if got := nodes[2].hub.HotKeys(db.Page{Limit: 10}).Items; !slices.Equal(got, want) {
		t.Errorf("the list is %v", got)
	}
	_, err := r.redis.Do("DEL", nodes[2].kv.Key("cache:facts:price"))
	r.must(err)
	r.queries.Store(0)
	nodes[2].get("price")
	r.mustHaveQueried(0)
}

func TestAKeyBehindNginxStaysHotUntilNobodyReadsIt(t *testing.T) {
	r := cluster(t)
	nodes := []*node{r.start(cache.Options{}), r.start(cache.Options{})}
	r.second(nodes, "price", 300)

	for range 20 {
		r.second(nodes, "price", 0, 1)
		r.mustBeHot(nodes, "price", true)
	}

	for range 5 {
		r.second(nodes, "price")
	}
	r.mustBeHot(nodes, "price", false)
}

func TestABuyersOwnKeyIsNeverHot(t *testing.T) {
	r := embedded(t)
	nodes := []*node{r.start(cache.Options{Levels: cache.Nearest})}
	r.second(nodes, "cart", 1000)
	r.mustBeHot(nodes, "cart", false)
}

func TestSamplingFindsTheBusyKeyAtTheDefaultRate(t *testing.T) {
	n := embedded(t).start(cache.Options{})
	hub, err := cache.Open(t.Context(), n.db, nil, 5000)
	n.must(err)
	heat := cache.NewHeat[int64](hub, "numbers")
	for i := range int64(20_000) {
		heat.Count(1)
		heat.Count(2 + i%4)
		heat.Count(100 + i)
	}

	n.must(hub.Survey(t.Context()))

	if keys := hub.HotKeys(db.Page{Limit: 10}).Items; len(keys) != 1 || !heat.Hot(1) {
		t.Errorf("the hot keys are %v", keys)
	}
}
