package cache_test

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/testbed"
)

func TestAMissingKeyIsCachedUntilItIsCreated(t *testing.T) {
	onEveryStore(t, func(_ *testing.T, r *rig) {
		n := r.start(cache.Options{})
		n.mustSee("price", missing)
		n.mustSee("price", missing)
		r.mustHaveQueried(1)

		n.set("price", "10")

		n.mustSee("price", "10")
	})
}

func TestGetManyLoadsItsMissesInOneQuery(t *testing.T) {
	onEveryStore(t, func(t *testing.T, r *rig) {
		n := r.start(cache.Options{})
		want := map[string]string{"a": "1", "b": "", "c": "3"}
		for name, content := range want {
			n.set(name, content)
		}
		n.mustSee("a", "1")
		r.mustHaveQueried(1)

		for range 2 {
			got, err := n.facts.GetMany(t.Context(), []string{"a", "b", "c", "d", "b"})
			if err != nil || !maps.Equal(got, want) {
				t.Errorf("got %v, %v", got, err)
			}
		}
		r.mustHaveQueried(1)
	})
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

func TestAWriteThatRollsBackInvalidatesNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, r *rig) {
		n := r.start(cache.Options{})
		n.mustSee("price", missing)

		_ = n.db.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
			return errors.Join(n.write(ctx, tx, "price", "10"), errors.New("refused"))
		})

		n.poll()
		n.mustSee("price", missing)
		r.mustHaveQueried(1)
	})
}

func TestALoneNodeWritesNoInvalidation(t *testing.T) {
	n := embedded(t).start(cache.Options{})
	n.set("price", "10")
	if rows, err := db.Value[int](t.Context(), n.db, `SELECT COUNT(*) FROM invalidations`); rows != 0 || err != nil {
		t.Errorf("%d rows, %v", rows, err)
	}
}

func TestAFailureOrAPanicIsNotCached(t *testing.T) {
	onEveryStore(t, func(t *testing.T, r *rig) {
		n := r.start(cache.Options{})
		n.set("price", "10")
		for _, fail := range []func() error{func() error { return errors.New("broken") }, func() error { panic("broken") }} {
			n.loaded.Store(&fail)
			if got := n.get("price"); !strings.Contains(got, "broken") {
				t.Errorf("got %q", got)
			}
		}
		n.mustSee("price", "10")
	})
}

func TestACallerWhoGivesUpDoesNotFailTheOthers(t *testing.T) {
	r := embedded(t)
	n := r.start(cache.Options{})
	n.set("price", "10")
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()

	_, _ = n.facts.Get(ctx, "price")

	n.mustSee("price", "10")
	r.mustHaveQueried(1)
}

func TestKeysLoadedTogetherExpireApart(t *testing.T) {
	r := embedded(t)
	n := r.start(cache.Options{TTL: 10 * time.Second})
	readAll := func() int64 {
		for i := range 200 {
			n.get(strconv.Itoa(i))
		}
		return r.queries.Swap(0)
	}
	readAll()

	r.advance(9 * time.Second)
	early := readAll()
	r.advance(time.Second)
	late := readAll()

	if early == 0 || late == 0 || early+late != 200 {
		t.Errorf("%d expired early and %d late, of 200", early, late)
	}
}

func TestMemoryIsBoundedButKeepsHotKeys(t *testing.T) {
	r := embedded(t)
	n := r.start(cache.Options{Size: 10})
	var hot, crowd []string
	for i := range 50 {
		hot, crowd = append(hot, "hot"+strconv.Itoa(i)), append(crowd, strconv.Itoa(i))
	}
	r.must(n.facts.Feature(t.Context(), hot))
	reloads := func(keys []string) int64 {
		r.queries.Store(0)
		for _, key := range keys {
			n.get(key)
		}
		return r.queries.Load()
	}

	reloads(crowd)
	testbed.Eventually(t, "cold keys are evicted", func() bool { return reloads(crowd) >= 30 })
	if got := reloads(hot); got != 0 {
		t.Errorf("%d hot keys were evicted", got)
	}

	r.must(n.facts.Feature(t.Context(), nil))
	testbed.Eventually(t, "keys that cooled are evicted", func() bool { return reloads(hot) >= 30 })
}
