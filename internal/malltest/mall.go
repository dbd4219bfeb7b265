// Package malltest runs a whole shop inside a test, on real stores and with a
// clock that moves only when told, and drives it over HTTP as users do.
package malltest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"flashmall/internal/node"
	"flashmall/internal/shop"
	"flashmall/internal/testbed"
	"flashmall/internal/worker"
)

// The keys of every shop under test.
const (
	AdminKey = "the-operator-key-of-a-shop-under-test"
	Secret   = "the-signing-secret-of-a-shop-under-test"
)

// Mall is one node of a shop under test.
type Mall struct {
	*Client
	// Shop is for the few checks that HTTP cannot make.
	Shop *shop.Shop
	// Store is where its data is.
	Store node.Store

	flags []string
	node  *node.Node
	world *world
}

// world is what the nodes of one shop share.
type world struct {
	nowMilli  atomic.Int64
	malls     []*Mall
	unaudited bool
}

func (w *world) now() time.Time { return time.UnixMilli(w.nowMilli.Load()) }

// OnEveryStore runs a test embedded, and as a cluster on MySQL and Redis. flags are those of "flashmall serve".
func OnEveryStore(t *testing.T, test func(*testing.T, *Mall), flags ...string) {
	t.Helper()
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, Embedded(t, flags...)) })
	t.Run("cluster", func(t *testing.T) { test(t, Cluster(t, flags...)) })
}

// Embedded starts a shop on SQLite.
func Embedded(t testing.TB, flags ...string) *Mall {
	t.Helper()
	return Start(t, append([]string{"--data", t.TempDir()}, flags...)...)
}

// Cluster starts the first node of a shop on the package's MySQL and Redis.
func Cluster(t testing.TB, flags ...string) *Mall {
	t.Helper()
	stores := []string{"--database", testbed.SharedDatabase(t), "--redis", testbed.SharedRedis(t).URL(), "--secret", Secret}
	return Start(t, append(stores, flags...)...)
}

// Start starts a shop on the stores that flags name, at 10:00 in Shanghai on 1 March 2027.
func Start(t testing.TB, flags ...string) *Mall {
	t.Helper()
	w := &world{}
	w.auditAtEnd(t)
	w.nowMilli.Store(time.Date(2027, 3, 1, 2, 0, 0, 0, time.UTC).UnixMilli())
	return w.add(t, append([]string{"--listen", "127.0.0.1:0", "--admin-key", AdminKey, "--payments", "sandbox"}, flags...))
}

// Node starts another node of a cluster, with the same flags and these too.
func (m *Mall) Node(flags ...string) *Mall {
	m.T.Helper()
	return m.world.add(m.T, append(append([]string{}, m.flags...), flags...))
}

func (w *world) add(t testing.TB, flags []string) *Mall {
	t.Helper()
	m := &Mall{Client: NewClient(t, ""), flags: flags, world: w}
	m.Now = w.now
	m.start()
	t.Cleanup(m.Stop)
	w.malls = append(w.malls, m)
	return m
}

func (m *Mall) start() {
	m.T.Helper()
	var config node.Config
	if _, err := kong.Must(&config).Parse(m.flags); err != nil {
		m.T.Fatal(err)
	}
	m.Store = config.Store
	config.Now = m.world.now
	config.Log = slog.New(slog.NewTextHandler(m.T.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	started, err := node.Start(context.Background(), config)
	if err != nil {
		m.T.Fatal(err)
	}
	m.node, m.Shop, m.URL = started, started.Shop, "http://"+started.Addr.String()
}

// Stop shuts the node down, if it is running.
func (m *Mall) Stop() {
	if m.node == nil {
		return
	}
	m.http.CloseIdleConnections()
	if err := m.node.Stop(); err != nil {
		m.T.Error(err)
	}
	m.node = nil
}

// Restart stops the node, and starts it again with nothing in memory.
func (m *Mall) Restart() {
	m.T.Helper()
	m.Stop()
	m.start()
}

// Advance moves the clock, and then does all that has come due.
func (m *Mall) Advance(by time.Duration) {
	m.T.Helper()
	m.MoveClock(by)
	m.Sweep()
}

// MoveClock moves the clock of every node. Their jobs notice in their own time.
func (m *Mall) MoveClock(by time.Duration) { m.world.nowMilli.Add(by.Milliseconds()) }

// Sweep runs every running node's jobs until nothing is due, and each knows what the others did.
func (m *Mall) Sweep() {
	m.T.Helper()
	for range 2 {
		for _, each := range m.world.malls {
			if each.node == nil {
				continue
			}
			if err := worker.Once(context.Background(), each.node.Jobs); err != nil {
				m.T.Fatal(err)
			}
		}
	}
}
