package rig

import (
	"bufio"
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// Conn is one connection of a light client, for flows whose next request depends on an answer.
type Conn struct {
	// Response is the last answer.
	Response fasthttp.Response

	shop   *Shop
	conn   net.Conn
	reader *bufio.Reader
}

// Connect returns a connection that the caller must close.
func (s *Shop) Connect() *Conn {
	c := &Conn{shop: s}
	c.dial()
	return c
}

func (c *Conn) dial() {
	conn, err := net.Dial("tcp", c.shop.Process.Addr())
	c.shop.b.Check(err)
	c.conn, c.reader = conn, bufio.NewReader(conn)
}

// Close closes the connection.
func (c *Conn) Close() { _ = c.conn.Close() }

// Do sends what Request prepares. The body that it returns lasts until the next call.
func (c *Conn) Do(token, route, body string, headers ...string) (status int, reply []byte) {
	b := c.shop.b
	b.Check(c.conn.SetDeadline(time.Now().Add(patience)))
	_, err := c.conn.Write([]byte(Request(token, route, body, headers...)))
	b.Check(err)
	b.Check(c.Response.Read(c.reader))
	if c.Response.ConnectionClose() {
		c.Close()
		c.dial()
	}
	return c.Response.StatusCode(), c.Response.Body()
}

// Must is Do, and fails the scenario on any other status.
func (c *Conn) Must(status int, token, route, body string, headers ...string) []byte {
	got, reply := c.Do(token, route, body, headers...)
	if got != status {
		c.shop.b.Fatalf("%s: %d %.500s, want %d", route, got, strings.TrimSpace(string(reply)), status)
	}
	return reply
}

// Flows runs flow for each of 0 to count-1 over so many connections, and times each whole flow.
func (s *Shop) Flows(count, connections int, flow func(c *Conn, i int), beside ...func(context.Context)) Result {
	conns := make([]*Conn, connections)
	for i := range conns {
		conns[i] = s.Connect()
		defer conns[i].Close()
	}
	defer s.beside(beside)()
	var latencies Latencies
	began := time.Now()
	Each(count, connections, func(worker, i int) {
		latencies.Time(func() { flow(conns[worker], i) })
	})
	s.b.stopIfFailed()
	return latencies.Result(time.Since(began))
}

// Probe times a flow again and again, with a pause between, until ctx ends.
func (s *Shop) Probe(ctx context.Context, pause time.Duration, flow func(*Conn)) Result {
	c := s.Connect()
	defer c.Close()
	var latencies Latencies
	for began := time.Now(); ; {
		latencies.Time(func() { flow(c) })
		select {
		case <-ctx.Done():
			return latencies.Result(time.Since(began))
		case <-time.After(pause):
		}
	}
}

// Each calls do for each of 0 to count-1, on so many goroutines.
func Each(count, workers int, do func(worker, i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
				do(worker, i)
			}
		})
	}
	running.Wait()
}
