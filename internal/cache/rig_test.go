package cache_test

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/kv"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const (
	missing = "(missing)"
	// hotRate is low enough for every read to be counted.
	hotRate = 100
)

// rig is a shop that has only a table of facts, and a cache of it on each node.
type rig struct {
	t        *testing.T
	database db.Options
	redis    *testbed.Redis
	shop     string
	elapsed  atomic.Int64
	// queries counts the loads of all nodes.
	queries atomic.Int64
}

type node struct {
	*rig
	db    *db.DB
	kv    *kv.Store
	hub   *cache.Hub
	facts *cache.Cache[string, string]
	// loaded, if set, runs once, after the next load has read SQL.
	loaded atomic.Pointer[func() error]
}

func embedded(t *testing.T) *rig {
	return &rig{t: t, database: db.Options{Path: filepath.Join(t.TempDir(), "shop.db")}}
}

func cluster(t *testing.T) *rig {
	return &rig{t: t, database: db.Options{URL: testbed.SharedDatabase(t)}, redis: testbed.SharedRedis(t), shop: rand.Text()}
}

func onEveryStore(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("embedded", func(t *testing.T) { test(t, embedded(t)) })
	t.Run("cluster", func(t *testing.T) { test(t, cluster(t)) })
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) advance(by time.Duration) { r.elapsed.Add(int64(by)) }

func (r *rig) start(options cache.Options) *node {
	n, ctx, database := &node{rig: r}, r.t.Context(), r.database
	database.Now = func() time.Time {
		return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.elapsed.Load()))
	}
	var err error
	n.db, err = db.Open(ctx, database)
	r.must(err)
	r.t.Cleanup(func() { r.must(n.db.Close()) })
	if r.redis != nil {
		n.kv, err = kv.Open(ctx, r.redis.URL(), r.shop, slog.New(slog.DiscardHandler))
		r.must(err)
		r.t.Cleanup(n.kv.Close)
	}
	n.hub, err = cache.Open(ctx, n.db, n.kv, hotRate)
	r.must(err)
	n.facts = cache.New(n.hub, "facts", options, n.load)
	return n
}

func (n *node) load(ctx context.Context, names []string) (map[string]string, error) {
	n.queries.Add(1)
	facts := map[string]string{}
	err := db.Each(ctx, n.db, func(row db.Row) error {
		var name, content string
		err := row.Scan(&name, &content)
		facts[name] = content
		return err
	}, `SELECT name, content FROM facts WHERE name IN (?)`, db.In(names))
	if then := n.loaded.Swap(nil); then != nil && err == nil {
		err = (*then)()
	}
	return facts, err
}

func (n *node) write(ctx context.Context, tx *db.Tx, name, content string) error {
	if err := tx.Upsert(ctx, "facts (name, content)", "content = excluded.content", name, content); err != nil {
		return err
	}
	return n.facts.Invalidate(ctx, tx, name)
}

func (n *node) set(name, content string) {
	n.t.Helper()
	n.must(n.db.Write(n.t.Context(), func(ctx context.Context, tx *db.Tx) error { return n.write(ctx, tx, name, content) }))
}

func (n *node) poll() {
	n.t.Helper()
	n.must(n.hub.Poll(n.t.Context()))
}

func (n *node) get(name string) string {
	content, err := n.facts.Get(n.t.Context(), name)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return missing
	case err != nil:
		return err.Error()
	}
	return content
}

func (n *node) mustSee(name, want string) {
	n.t.Helper()
	if got := n.get(name); got != want {
		n.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func (r *rig) mustHaveQueried(want int64) {
	r.t.Helper()
	if got := r.queries.Swap(0); got != want {
		r.t.Errorf("%d queries, want %d", got, want)
	}
}

// slowGet returns once a load of name has read SQL. The load ends when finish is called.
func (n *node) slowGet(name string) (finish func()) {
	read, release, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	n.loaded.Store(new(func() error { //nolint:unparam // The hook can fail; this one only waits.
		close(read)
		<-release
		return nil
	}))
	go func() {
		defer close(done)
		n.get(name)
	}()
	<-read
	return func() {
		close(release)
		<-done
	}
}
