// Package kv reaches Redis or Valkey: standalone, behind Sentinel, or as a Cluster.
//
// Redis holds only copies and queues, so every caller has a way to go on
// without it. A call fails within a second, and at once while Redis is known
// to be down. Nothing is retried here: a call that failed may have happened.
package kv

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/redis/rueidis"
)

const timeout = time.Second

// ErrDown means that a call did nothing: it was not sent, or Redis takes no writes.
var ErrDown = errors.New("redis is down")

// Store is one shop's part of a Redis.
type Store struct {
	*connection
	breaker circuitbreaker.CircuitBreaker[any]
}

type connection struct {
	option rueidis.ClientOption
	prefix string
	log    *slog.Logger
	down   atomic.Bool

	connecting sync.Mutex
	client     atomic.Pointer[rueidis.Client]
}

// Fork returns the same store with a circuit breaker of its own. Use one for
// each hash tag, so that a Cluster's dead master does not stop calls to the others.
func (c *connection) Fork() *Store {
	return &Store{connection: c, breaker: circuitbreaker.NewBuilder[any]().WithFailureThreshold(3).WithDelay(500 * time.Millisecond).
		OnOpen(func(circuitbreaker.StateChangedEvent) {
			if !c.down.Swap(true) {
				c.log.Warn("redis is down; going on without it")
			}
		}).
		OnClose(func(circuitbreaker.StateChangedEvent) {
			if c.down.Swap(false) {
				c.log.Info("redis is back")
			}
		}).Build()}
}

// Open returns a store whose keys no other shop shares. A wrong address or
// password is an error; a Redis that is down is not, and is joined when it returns.
func Open(ctx context.Context, address, shop string, log *slog.Logger) (*Store, error) {
	option, err := parse(address)
	if err != nil {
		return nil, err
	}
	s := (&connection{option: option, prefix: "flashmall:" + shop + ":", log: log}).Fork()
	if err := s.Ping(ctx); err != nil {
		if text := err.Error(); strings.Contains(text, "NOAUTH") || strings.Contains(text, "WRONGPASS") || strings.Contains(text, "x509") {
			s.Close()
			return nil, fmt.Errorf("connect to redis: %w", err)
		}
		log.WarnContext(ctx, "redis does not answer; starting without it", "error", err)
	}
	return s, nil
}

func parse(address string) (rueidis.ClientOption, error) {
	// url.Parse's error would repeat the password.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return rueidis.ClientOption{}, errors.New("the redis address must look like redis://:PASS@HOST:PORT, with PASS percent-encoded")
	}
	option, err := rueidis.ParseURL(address)
	if err != nil {
		return option, err
	}
	if option.TLSConfig != nil {
		option.TLSConfig.ServerName = "" // Each server of a group proves its own name.
	}
	option.Sentinel.TLSConfig = option.TLSConfig
	option.Sentinel.Username = parsed.Query().Get("sentinel_username")
	option.Sentinel.Password = parsed.Query().Get("sentinel_password")
	option.Dialer.Timeout, option.Sentinel.Dialer.Timeout = timeout, timeout
	option.ConnWriteTimeout = 2 * timeout
	option.DisableCache, option.DisableRetry = true, true
	option.PipelineMultiplex = -1
	return option, nil
}

// Key returns the full name of one of this shop's keys.
func (s *Store) Key(name string) string { return s.prefix + name }

// Do lends the client to call. An error that Redis itself sent does not count as an outage.
func (s *Store) Do(ctx context.Context, call func(context.Context, rueidis.Client) error) error {
	if !s.breaker.TryAcquirePermit() {
		return ErrDown
	}
	client, err := s.connect()
	if err != nil {
		s.breaker.RecordFailure()
		return fmt.Errorf("%w: %w", ErrDown, err)
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = call(bounded, client)
	if _, answered := errors.AsType[*rueidis.RedisError](err); err == nil || answered || ctx.Err() != nil {
		s.breaker.RecordSuccess()
	} else {
		s.breaker.RecordFailure()
	}
	if turnedAway(err) {
		return fmt.Errorf("%w: %w", ErrDown, err)
	}
	return err
}

// turnedAway reports whether a command certainly did not run. Redis refuses a
// script that starts with "#!lua" as a whole, and any other at its first write.
func turnedAway(err error) bool {
	if answer, ok := errors.AsType[*rueidis.RedisError](err); ok {
		code, _, _ := strings.Cut(answer.Error(), " ")
		return slices.Contains([]string{"OOM", "NOREPLICAS", "MISCONF", "READONLY", "LOADING", "CLUSTERDOWN"}, code)
	}
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

// Run runs a script, whose keys must share one hash tag.
func (s *Store) Run(ctx context.Context, script *rueidis.Lua, keys, args []string) (reply rueidis.RedisMessage, err error) {
	err = s.Do(ctx, func(ctx context.Context, client rueidis.Client) (err error) {
		reply, err = script.Exec(ctx, client, keys, args).ToMessage()
		return err
	})
	return reply, err
}

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		return client.Do(ctx, client.B().Ping().Build()).Error()
	})
}

// connect makes the client on first use; from then on it reconnects by itself.
func (s *Store) connect() (rueidis.Client, error) {
	if client := s.client.Load(); client != nil {
		return *client, nil
	}
	if !s.connecting.TryLock() {
		return nil, errors.New("still connecting")
	}
	defer s.connecting.Unlock()
	if s.client.Load() == nil {
		client, err := rueidis.NewClient(s.option)
		if err != nil {
			return nil, err
		}
		s.client.Store(&client)
	}
	return *s.client.Load(), nil
}

// Close releases the connections. No call may be in flight.
func (s *Store) Close() {
	if client := s.client.Load(); client != nil {
		(*client).Close()
	}
}
