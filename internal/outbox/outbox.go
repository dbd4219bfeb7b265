// Package outbox carries the consequences of a transaction out of it.
//
// A message is written with the change that caused it, and deleted in the
// transaction that handles it, so each is handled exactly once. Messages are
// not ordered. A handler that must reach the network writes a row of its own.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
)

const (
	chunk      = 128
	retryAfter = time.Minute
)

// Topic names a kind of message whose payload is a T.
type Topic[T any] string

// Add writes a message.
func (t Topic[T]) Add(ctx context.Context, tx *db.Tx, payload T) error {
	err := tx.Insert(ctx, "outbox (id, topic, payload, created_at, attempts, due_at)",
		tx.NewID(), string(t), db.JSON(payload), tx.Now(), 0, tx.Now())
	if err != nil {
		return fmt.Errorf("announce %s: %w", t, err)
	}
	return nil
}

// Handle has the relay pass the topic's payloads to handle, several at a time.
// Call it before the relay's first sweep.
func (t Topic[T]) Handle(r *Relay, handle func(context.Context, *db.Tx, []T) error) {
	t.HandleLazily(r, func(ctx context.Context, tx *db.Tx, decode func() ([]T, error)) error {
		payloads, err := decode()
		if err != nil {
			return err
		}
		return handle(ctx, tx, payloads)
	})
}

// HandleLazily is Handle for a handler that may have no use for the payloads, and then need not decode them.
func (t Topic[T]) HandleLazily(r *Relay, handle func(ctx context.Context, tx *db.Tx, decode func() ([]T, error)) error) {
	r.handlers = append(r.handlers, func(ctx context.Context, tx *db.Tx, messages []message) error {
		ours := slices.DeleteFunc(slices.Clone(messages), func(m message) bool { return m.topic != string(t) })
		if len(ours) == 0 {
			return nil
		}
		return handle(ctx, tx, func() ([]T, error) {
			payloads := make([]T, len(ours))
			for i, m := range ours {
				if err := db.JSON(&payloads[i]).Scan(m.payload); err != nil {
					return nil, err
				}
			}
			return payloads, nil
		})
	})
}

type message struct {
	id      int64
	topic   string
	payload []byte
}

// Relay hands messages to their handlers. Any number of nodes may run one.
type Relay struct {
	db       *db.DB
	handlers []func(context.Context, *db.Tx, []message) error
}

// NewRelay returns a relay with no handlers. It drops the messages that none asks for.
func NewRelay(database *db.DB) *Relay { return &Relay{db: database} }

// Sweep handles some of the messages that are due, and reports whether there may be more.
func (r *Relay) Sweep(ctx context.Context) (bool, error) {
	due, err := db.Values[int64](ctx, r.db, `SELECT id FROM outbox WHERE due_at <= ? ORDER BY id LIMIT ?`, r.db.Now(), chunk)
	if err != nil || len(due) == 0 {
		return false, err
	}
	handled, err := r.handle(ctx, due)
	if err == nil || errors.Is(err, db.ErrUnavailable) {
		return handled == chunk, err
	}

	// Set the bad message aside, so that it holds up no other.
	var failures error
	for _, one := range due {
		if _, err := r.handle(ctx, []int64{one}); err != nil {
			failures = errors.Join(failures, fmt.Errorf("message %d: %w", one, err), r.postpone(ctx, one))
		}
	}
	return false, failures
}

func (r *Relay) handle(ctx context.Context, ids []int64) (int, error) {
	return db.Writing(ctx, r.db, func(ctx context.Context, tx *db.Tx) (int, error) {
		messages, err := db.All(ctx, tx, func(m *message) []any { return []any{&m.id, &m.topic, &m.payload} },
			`SELECT id, topic, payload FROM outbox WHERE id IN (?)`+tx.SkipLocked(), db.In(ids))
		if err != nil {
			return 0, err
		}
		for _, handle := range r.handlers {
			if err := handle(ctx, tx, messages); err != nil {
				return 0, err
			}
		}
		taken := db.Keys(messages, func(m message) int64 { return m.id })
		return len(taken), tx.Exec(ctx, `DELETE FROM outbox WHERE id IN (?)`, db.In(taken))
	})
}

func (r *Relay) postpone(ctx context.Context, message int64) error {
	return r.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE outbox SET attempts = attempts + 1, due_at = ? WHERE id = ?`, tx.Now().Add(retryAfter), message)
	})
}
