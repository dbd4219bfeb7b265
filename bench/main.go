// Command bench measures real flashmall processes, and prints one Markdown table.
//
//	make bench
//	make bench ONLY='large|soak'
//	make bench ONLY='^cluster' ARGS='--quick --rounds 1'
//	make bench ONLY=embedded-orders ARGS='--profile bin/profiles'
//	go tool pprof -top bin/profiles/embedded-orders-*.pprof
//
// It needs wrk, nginx, MariaDB and Redis, and a machine with nothing else to do.
//
// # Method
//
// Each scenario starts a new shop with default settings, on loopback, with its
// data on a real disk and every commit flushed. In a cluster that is one node,
// MariaDB with a 1 GB buffer pool and a 512 MB log, and a Redis that saves
// nothing. The servers and the load generator share the machine's cores.
//
// The crowd is 150,000 signed-in buyers on 256 connections. They come in random
// order, because in id order the indexes only append. A figure is the median
// of three rounds on the same shop, so later rounds meet the earlier orders.
// A p99 of prepared requests is wrk's, which also counts the requests that a
// stall kept from being sent. In a cluster, a claim's p99 is that of its 202.
//
// Before a round the machine must be idle, so that no earlier work slows either side.
// The yardstick is nginx with two workers answering a constant, with no log and
// no end to keep-alive. It is measured by plain wrk just before every round, and
// before a scenario's first round also with the very requests that follow. A
// round's share is of the faster of those, so a machine whose speed drifts moves
// both sides alike, and the table has the median share.
//
// Orders a second are the rows committed, over the time from the first request
// until the last row is written. Each buyer is sent once, and the offers' counts
// in SQL must rise by exactly that many. In a run of refusals, the shop's own
// count must show every answer as sold_out. Every shop ends with "flashmall
// audit". A scenario that fails a check gives no figure, and the exit code is 1;
// a missed target is only reported.
package main

import (
	"os"

	"github.com/alecthomas/kong"

	"flashmall/bench/rig"
)

func scenarios() []rig.Scenario {
	return []rig.Scenario{
		{Name: "embedded-orders", Run: embeddedOrders},
		{Name: "embedded-refusals", Run: embeddedRefusals},
		{Name: "cached-reads", Run: cachedReads},
		{Name: "batch-of-one", Run: batchOfOne},
		{Name: "cluster-orders", Run: clusterOrders},
		{Name: "cluster-refusals", Run: clusterRefusals},
		{Name: "cluster-redis-down", Run: redisDown},
		{Name: "cluster-many-offers", Run: manyOffers},
		{Name: "large-embedded", Long: true, Run: largeShop("Embedded", func(b *rig.B) *rig.Shop { return b.Embedded() })},
		{Name: "large-cluster", Long: true, Run: largeShop("Cluster", func(b *rig.B) *rig.Shop { return b.Cluster() })},
		{Name: "soak", Long: true, Run: soak},
		{Name: "embedded-full-path", Run: embeddedFullPath},
		{Name: "cluster-full-path", Run: clusterFullPath},
		{Name: "embedded-entries", Run: embeddedEntries},
		{Name: "cluster-entries", Run: clusterEntries},
		{Name: "embedded-draw", Run: embeddedDraw},
		{Name: "cluster-draw", Run: clusterDraw},
		{Name: "live-view", Run: liveView},
		{Name: "rehearsal", Run: rehearsal},
		{Name: "open-connections", Run: openConnections},
		{Name: "overload", Run: overload},
		{Name: "overloaded-store", Run: overloadedStore},
		{Name: "login-wave", Run: loginWave},
		{Name: "search-10000-skus", Run: browsing(10_000)},
		{Name: "search-100000-skus", Run: browsing(100_000)},
		{Name: "cart-10000-skus", Run: carts(10_000)},
		{Name: "cart-100000-skus", Run: carts(100_000)},
		{Name: "checkouts", Run: checkouts},
		{Name: "events", Run: events},
		{Name: "embedded-notifications", Run: notifications("Embedded", (*rig.B).Embedded)},
		{Name: "cluster-notifications", Run: notifications("Cluster", (*rig.B).Cluster)},
		{Name: "embedded-order-lists", Run: embeddedLists},
		{Name: "cluster-order-lists", Run: clusterLists},
		{Name: "import-products", Run: importProducts},
		{Name: "export-orders", Run: exportOrders},
		{Name: "product-lists", Run: productLists},
		{Name: "routes", Run: routes},
	}
}

func main() {
	var options rig.Options
	command := kong.Parse(&options, kong.Name("bench"), kong.Description("Measure flashmall beside nginx."))
	command.FatalIfErrorf(rig.Run(options, scenarios(), os.Stdout))
}
