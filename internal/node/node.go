// Package node starts and stops one flashmall process's worth of shop: its
// stores, its jobs and its listener.
package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/shop"
	"flashmall/internal/sign"
	"flashmall/internal/web"
	"flashmall/internal/worker"
)

// shutdownGrace is how long the requests in flight get to finish.
const shutdownGrace = 20 * time.Second

// Node is a running shop.
type Node struct {
	Shop *shop.Shop
	// Addr is where it listens.
	Addr net.Addr
	// Jobs are its recurring jobs.
	Jobs []worker.Job

	failed chan error
	// closers undo what was started, last first.
	closers []func() error
}

// Start returns once the node is serving.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{failed: make(chan error, 2)}
	if err := n.start(ctx, config); err != nil {
		return nil, errors.Join(err, n.Stop())
	}
	return n, nil
}

func (n *Node) start(ctx context.Context, config Config) error {
	if err := config.complete(); err != nil {
		return err
	}
	// A busy port is found before anything is written.
	listener, err := n.listen(ctx, "--listen", config.Listen)
	if err != nil {
		return err
	}
	n.Addr = listener.Addr()
	if err := n.openShop(ctx, config); err != nil {
		return err
	}
	site, siteJobs, err := n.openSite(ctx)
	if err != nil {
		return err
	}
	staffPages, err := n.openConsole()
	if err != nil {
		return err
	}
	server, err := web.New(n.Shop, site, staffPages)
	if err != nil {
		return err
	}
	if n.Jobs = append(worker.Upkeep(n.Shop), siteJobs...); config.Role.Does(shop.RoleWorker) {
		n.Jobs = append(n.Jobs, worker.Sweeps(n.Shop)...)
	}
	n.work(ctx)

	if config.MetricsListen != "" {
		private, err := n.listen(ctx, "--metrics-listen", config.MetricsListen)
		if err != nil {
			return err
		}
		diagnostics := &http.Server{Handler: server.Diagnostics(), ReadHeaderTimeout: 10 * time.Second}
		go func() { n.failed <- diagnostics.Serve(private) }()
		n.onStop(diagnostics.Close)
	}
	go func() { n.failed <- server.Serve(listener) }()
	n.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		return server.Shutdown(ctx)
	})
	return nil
}

func (n *Node) listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use; stop what listens there, or choose another port with %s", address, flag)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	// Its server will have closed it, unless the start fails.
	n.thenStop(func() { _ = listener.Close() })
	return listener, nil
}

func (n *Node) openShop(ctx context.Context, config Config) error {
	secret := sign.Secret(config.Secret)
	var stores shop.Stores
	// A node with a database server and a secret keeps nothing on its own disk.
	if config.Database == "" || secret == "" {
		unlock, err := lockFolder(config.folder())
		if err != nil {
			return err
		}
		n.onStop(unlock)
		stores.Folder = config.folder()
	}
	var err error
	if secret == "" {
		if secret, err = folderSecret(config.folder()); err != nil {
			return err
		}
	}

	options := config.options()
	options.Now = config.Now
	database, err := db.Open(ctx, options)
	if err != nil {
		return err
	}
	n.onStop(database.Close)
	if err := checkKind(ctx, database, config.Demo); err != nil {
		return err
	}
	stores.DB = database
	if config.Redis != "" {
		if stores.Redis, err = openRedis(ctx, config, database); err != nil {
			return err
		}
		n.thenStop(stores.Redis.Close)
	}
	if n.Shop, err = shop.Open(ctx, config.Settings, stores, secret, config.Log); err != nil {
		return err
	}
	n.thenStop(n.Shop.Close)
	n.onStop(n.Shop.Search.Close)
	return nil
}

func (n *Node) work(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		worker.Run(ctx, n.Shop.Log, n.Shop.Metrics, n.Jobs)
	}()
	n.thenStop(func() {
		cancel()
		<-done
	})
}

func (n *Node) onStop(closer func() error) { n.closers = append(n.closers, closer) }

// thenStop is onStop for what cannot fail.
func (n *Node) thenStop(closer func()) {
	n.onStop(func() error {
		closer()
		return nil
	})
}

// Failed yields the error of a listener that has stopped by itself.
func (n *Node) Failed() <-chan error { return n.failed }

// Stop finishes the requests and claims that were accepted, and then releases everything.
func (n *Node) Stop() error {
	var err error
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	n.closers = nil
	return err
}
