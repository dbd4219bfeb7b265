package cache_test

import (
	"sync"
	"testing"

	"flashmall/internal/cache"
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

func TestASlowLoadCannotPutBackAnOlderValue(t *testing.T) {
	onEveryStore(t, func(_ *testing.T, r *rig) {
		n := r.start(cache.Options{})
		n.set("price", "10")
		finish := n.slowGet("price")

		n.set("price", "20")
		finish()

		n.mustSee("price", "20")
	})
}
