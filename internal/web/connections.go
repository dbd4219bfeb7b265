package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 8 << 10
	maxConnections = 100_000
	// roomyConnections keep 12 KB of buffers each. Any more borrow theirs for
	// each request, which costs a system call but lets a crowd stay connected.
	roomyConnections = 1024
)

// A connection would otherwise keep a buffer as large as its largest body. fasthttp takes this only for the whole process.
func init() { fasthttp.SetBodySizePoolLimit(16<<10, 32<<10) }

func (s *Server) newFastServer(lean bool) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:               s.handle,
		HeaderReceived:        s.api.UploadLimits,
		ErrorHandler:          refuseUnreadable,
		Logger:                slog.NewLogLogger(s.shop.Log.Handler(), slog.LevelDebug),
		Concurrency:           maxConnections,
		ReduceMemoryUsage:     lean,
		MaxRequestBodySize:    maxBodyBytes,
		ReadBufferSize:        maxHeaderBytes,
		ReadTimeout:           s.shop.Settings.Guard.ReadTimeout,
		WriteTimeout:          30 * time.Second,
		IdleTimeout:           s.shop.Settings.Guard.IdleTimeout,
		NoDefaultServerHeader: true,
		NoDefaultContentType:  true,
		SecureErrorLogMessage: true,
		CloseOnShutdown:       true,
		// Parsing would spill uploads to disk before any route has checked its caller.
		DisablePreParseMultipartForm: true,
	}
}

// Serve answers connections until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	rest := &overflow{Listener: listener, conns: make(chan net.Conn), closed: make(chan struct{})}
	defer rest.Close()
	go func() { _ = s.lean.Serve(rest) }() // It ends only by being closed.
	return s.roomy.Serve(&door{Listener: listener, server: s, rest: rest})
}

// Shutdown stops listening, and waits for the requests in flight until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stopping.Store(true)
	s.shop.Rush.Drain()
	lean := make(chan error, 1)
	go func() { lean <- s.lean.ShutdownWithContext(ctx) }()
	return errors.Join(s.roomy.ShutdownWithContext(ctx), <-lean)
}

// door accepts connections for the roomy server, and passes on those that it has no room for.
type door struct {
	net.Listener
	server   *Server
	rest     *overflow
	warnedAt time.Time
}

func (d *door) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		switch {
		case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
			// fasthttp would stop serving. New connections wait in the kernel until others close.
			if time.Since(d.warnedAt) > time.Minute {
				d.warnedAt = time.Now()
				d.server.shop.Log.Warn("connections are waiting; raise the limit on open files", "error", err)
			}
			time.Sleep(50 * time.Millisecond)
		case err != nil:
			return nil, err
		case d.server.roomy.GetOpenConnectionsCount() < roomyConnections:
			return tuned(conn), nil
		default:
			d.rest.pass(tuned(conn))
		}
	}
}

// overflow is the lean server's listener.
type overflow struct {
	net.Listener
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func (o *overflow) pass(conn net.Conn) {
	select {
	case o.conns <- conn:
	case <-o.closed:
		_ = conn.Close()
	}
}

func (o *overflow) Accept() (net.Conn, error) {
	select {
	case conn := <-o.conns:
		return conn, nil
	case <-o.closed:
		return nil, net.ErrClosed
	}
}

func (o *overflow) Close() error {
	o.closing.Do(func() { close(o.closed) })
	return nil
}
