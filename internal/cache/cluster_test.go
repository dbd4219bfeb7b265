package cache_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/testbed"
)

func TestAThousandMissesOnTwoNodesMakeOneQuery(t *testing.T) {
	r := cluster(t)
	nodes := []*node{r.start(cache.Options{}), r.start(cache.Options{})}
	nodes[0].set("price", "10")
	nodes[1].poll()

	for name, want := range map[string]string{"price": "10", "nothing": missing} {
		start := make(chan struct{})
		var readers sync.WaitGroup
		for i := range 1000 {
			readers.Go(func() {
				<-start
				nodes[i%2].mustSee(name, want)
			})
		}
		close(start)
		readers.Wait()
		r.mustHaveQueried(1)
	}
}

func TestAChangeShowsAtOnceOnItsNodeAndAfterAPollOnOthers(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	for _, price := range []string{"10", "20"} {
		b.get("price")
		r.queries.Store(0)

		a.set("price", price)

		a.mustSee("price", price)
		b.poll()
		b.mustSee("price", price)
		r.mustHaveQueried(1)
	}
}

func TestNearestShowsAWriteOnEveryNodeWithNoPoll(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{Levels: cache.Nearest}), r.start(cache.Options{Levels: cache.Nearest})
	a.set("cart", "tea")
	b.mustSee("cart", "tea")
	b.mustSee("cart", "tea")
	r.mustHaveQueried(1)

	a.set("cart", "tea, rice")

	b.mustSee("cart", "tea, rice")
}

func TestASlowLoadCannotPutAnOlderValueInRedis(t *testing.T) {
	for name, levels := range map[string]cache.Levels{"everywhere": cache.Everywhere, "nearest": cache.Nearest} {
		t.Run(name, func(t *testing.T) {
			r, options := cluster(t), cache.Options{Levels: levels}
			a, b := r.start(options), r.start(options)
			a.set("price", "10")
			b.poll()
			finish := b.slowGet("price")

			a.set("price", "20")
			a.mustSee("price", "20")
			finish()

			r.start(options).mustSee("price", "20")
			b.poll()
			b.mustSee("price", "20")
		})
	}
}

func TestAWriterThatDiesAtItsCommitStillInvalidates(t *testing.T) {
	for name, levels := range map[string]cache.Levels{"everywhere": cache.Everywhere, "nearest": cache.Nearest} {
		t.Run(name, func(t *testing.T) {
			r, options := cluster(t), cache.Options{Levels: levels}
			a, b := r.start(options), r.start(options)
			a.set("price", "10")
			b.poll()
			b.mustSee("price", "10")

			func() {
				defer func() { _ = recover() }()
				_ = a.db.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
					tx.AfterCommit(func() { panic("the node dies") })
					return a.write(ctx, tx, "price", "20")
				})
			}()

			r.start(options).mustSee("price", "20")
			b.poll()
			b.mustSee("price", "20")
		})
	}
}

func TestRedisComingBackWithOldValuesMisleadsNobody(t *testing.T) {
	r := cluster(t)
	var err error
	r.redis, err = testbed.StartRedis(t.TempDir())
	testbed.Check(t, err)
	t.Cleanup(r.redis.Kill)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	a.set("price", "10")
	a.set("title", "tea")
	b.poll()
	b.mustSee("price", "10")
	b.mustSee("title", "tea")
	_, err = r.redis.Do("SAVE")
	r.must(err)

	r.redis.Kill()
	a.set("price", "20")
	b.poll()
	b.mustSee("price", "20")

	r.must(r.redis.Start())
	testbed.Eventually(t, "the node reaches Redis", func() bool { return a.kv.Ping(t.Context()) == nil })
	r.queries.Store(0)
	a.mustSee("title", "tea")
	r.mustHaveQueried(0)
	a.mustSee("price", "20")
}

func TestAnInvalidationThatCommitsLateIsNotMissed(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	b.mustSee("price", missing)

	r.must(a.db.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
		err := a.write(ctx, tx, "price", "10")
		for range 4 {
			b.set("other", "written later, committed sooner")
			r.advance(time.Second)
			b.poll()
		}
		return err
	}))

	b.poll()
	b.mustSee("price", "10")
}

func TestANodeThatWasCutOffForLongForgetsEverything(t *testing.T) {
	r, options := cluster(t), cache.Options{TTL: time.Hour}
	a, b := r.start(options), r.start(options)
	a.set("price", "10")
	b.poll()
	b.mustSee("price", "10")
	told := false
	b.facts.Subscribe(func(_ []string, all bool) { told = all })

	a.set("price", "20")
	r.advance(10 * time.Minute)
	_, err := a.hub.Prune(t.Context())
	r.must(err)
	if left, _ := db.Value[int](t.Context(), a.db, `SELECT COUNT(*) FROM invalidations`); left != 0 {
		t.Errorf("%d old invalidations are left", left)
	}

	b.poll()
	b.mustSee("price", "20")
	if !told {
		t.Error("the subscriber was not told")
	}
}

func TestAFloodOfInvalidationsDoesNotReviveAValueInRedis(t *testing.T) {
	r := cluster(t)
	n := r.start(cache.Options{})
	n.mustSee("price", missing)
	n.set("price", "10")

	flood := make([]string, 210_000)
	for i := range flood {
		flood[i] = strconv.Itoa(i)
	}
	for _, keys := range [][]string{flood[:70_000], flood[70_000:140_000], flood[140_000:]} {
		r.must(n.db.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error { return n.facts.Invalidate(ctx, tx, keys...) }))
	}
	r.advance(15 * time.Second)
	n.poll()

	n.mustSee("price", "10")
}

func TestSubscribersOnEveryNodeHearOnceAndSeeTheChange(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	var heard []string
	for _, n := range []*node{a, b} {
		n.get("price")
		n.facts.Subscribe(func(keys []string, _ bool) { heard = append(heard, keys[0]+"="+n.get(keys[0])) })
	}

	a.set("price", "10")
	for range 2 {
		a.poll()
		b.poll()
	}

	if got := fmt.Sprint(heard); got != "[price=10 price=10]" {
		t.Errorf("heard %s", got)
	}
}

func TestAFailedLoadFreesItsLease(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	a.set("price", "10")
	b.poll()
	a.loaded.Store(new(func() error { return errors.New("broken") }))
	a.mustSee("price", "broken")

	if left, err := r.redis.Do("EXISTS", a.kv.Key("cache:facts:price")); err != nil {
		t.Fatal(err)
	} else if count, _ := left.ToInt64(); count != 0 {
		t.Error("the lease is still held")
	}
	b.mustSee("price", "10")
}

func TestALoadThatHangsHoldsUpOtherNodesOnlyForItsLease(t *testing.T) {
	r := cluster(t)
	a, b := r.start(cache.Options{}), r.start(cache.Options{})
	a.set("price", "10")
	b.poll()
	defer a.slowGet("price")()

	b.mustSee("price", "10")
}

// Readers, a writer and polls race on three nodes. No read may be older than what its node had been told.
func TestNoReadIsOlderThanItsNodesLastPoll(t *testing.T) {
	r := cluster(t)
	nodes := []*node{r.start(cache.Options{}), r.start(cache.Options{}), r.start(cache.Options{})}
	floors := make([]atomic.Int64, len(nodes))
	var done atomic.Bool
	var readers sync.WaitGroup
	defer readers.Wait()
	defer done.Store(true)
	for i := range 2 * len(nodes) {
		readers.Go(func() {
			for n := i % len(nodes); !done.Load(); time.Sleep(100 * time.Microsecond) {
				floor := floors[n].Load()
				if got, _ := strconv.ParseInt(nodes[n].get("version"), 10, 64); got < floor {
					t.Errorf("node %d read version %d after %d", n, got, floor)
					return
				}
				nodes[n].facts.Forget("version")
			}
		})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for version := range int64(200) {
		writer, poller := random.IntN(len(nodes)), random.IntN(len(nodes))
		nodes[writer].set("version", strconv.FormatInt(version, 10))
		floors[writer].Store(version)
		nodes[poller].poll()
		floors[poller].Store(version)
		r.advance(10 * time.Millisecond)
	}
}
