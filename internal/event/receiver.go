package event

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	maxWebhooks = 20
	// rotationOverlap is how long a replaced secret still signs.
	rotationOverlap = 24 * time.Hour
)

// The refusals of changing receivers.
var (
	ErrTooManyWebhooks = fault.Conflict("too_many_webhooks", fmt.Sprintf("a shop has at most %d webhooks", maxWebhooks))
	ErrSetByFlag       = fault.Conflict("set_by_flag", "flags set this receiver up; pause it, or start without them and then remove it")
	ErrNotAWebhook     = fault.Conflict("not_a_webhook", "only a webhook has a URL and a secret")
)

// Kind is how a receiver is reached.
type Kind string

// The kinds of receiver. Flags set up one broker and one mail receiver at most.
const (
	Webhook Kind = "webhook"
	Broker  Kind = "rabbitmq"
	Mail    Kind = "mail"
)

// types are the types of event that a kind of receiver can take.
func (k Kind) types() []Type {
	if k == Mail {
		return []Type{Placed, Paid, Shipped}
	}
	return []Type{Placed, Paid, Cancelled, Shipped, Refunded}
}

// Receiver is somewhere that events go.
type Receiver struct {
	ID        id.Receiver `json:"id"`
	Kind      Kind        `json:"kind" enum:"webhook,rabbitmq,mail"`
	URL       string      `json:"url,omitempty"`
	Types     []Type      `json:"types" enum:"order.placed,order.paid,order.cancelled,order.shipped,order.refunded"`
	Paused    bool        `json:"paused" doc:"Its events queue, and are not sent."`
	Failures  int         `json:"failures" doc:"How many tries in a row it has taken nothing."`
	LastError string      `json:"last_error,omitempty" doc:"Why, while it is failing."`
	RetryAt   time.Time   `json:"retry_at,omitzero"`
	GivenUp   int         `json:"given_up" doc:"How many events have ever ended as failed."`
	CreatedAt time.Time   `json:"created_at"`

	secret, oldSecret string
	rotatedAt         time.Time
}

func (r *Receiver) fields() []any {
	return []any{
		&r.ID, &r.Kind, &r.URL, db.JSON(&r.Types), &r.Paused, &r.Failures, &r.LastError, &r.RetryAt, &r.GivenUp, &r.CreatedAt,
		&r.secret, &r.oldSecret, &r.rotatedAt,
	}
}

func readReceivers(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Receiver, error) {
	receivers, err := db.All(ctx, q, (*Receiver).fields, `
		SELECT id, kind, url, types, paused, failures, last_error, retry_at, given_up, created_at, secret, old_secret, rotated_at
		FROM receivers `+clauses, args...)
	if err != nil {
		return nil, fmt.Errorf("read receivers: %w", err)
	}
	return receivers, nil
}

// Standing is a receiver with its backlog.
type Standing struct {
	Receiver
	Backlog  int       `json:"backlog" doc:"How many events wait."`
	OldestAt time.Time `json:"oldest_at,omitzero" doc:"When the oldest of them was queued."`
}

// Receivers lists all the receivers, oldest first.
func (s *Service) Receivers(ctx context.Context) ([]Standing, error) {
	receivers, err := readReceivers(ctx, s.DB, `ORDER BY id`)
	if err != nil {
		return nil, err
	}
	standings := make([]Standing, len(receivers))
	for i, r := range receivers {
		standings[i], err = db.One(ctx, s.DB, func(s *Standing) []any { return []any{&s.Backlog, &s.OldestAt} },
			`SELECT COALESCE(SUM(unsent), 0), MIN(created_at) FROM deliveries`+s.DB.UseIndex("deliveries_by_due")+`WHERE receiver_id = ? AND due_at >= 0`, r.ID)
		if err != nil {
			return nil, fmt.Errorf("count the backlog of receiver %s: %w", r.ID, err)
		}
		standings[i].Receiver = r
	}
	return standings, nil
}

// Change is what to alter in a receiver. A nil field stays.
type Change struct {
	URL    *string `json:"url,omitempty"`
	Types  []Type  `json:"types,omitempty" maxItems:"16" doc:"The types to queue from now on; none, to queue nothing."`
	Paused *bool   `json:"paused,omitempty"`
}

func (s *Service) apply(r *Receiver, c Change) error {
	if c.URL != nil {
		if r.Kind != Webhook {
			return ErrNotAWebhook
		}
		if err := networks(s.WebhookNetworks).checkURL(*c.URL); err != nil {
			return err
		}
		r.URL = *c.URL
	}
	if c.Types != nil {
		possible := r.Kind.types()
		if slices.ContainsFunc(c.Types, func(t Type) bool { return !slices.Contains(possible, t) }) {
			return fault.Invalid("types", "must be among %v", possible)
		}
		r.Types = slices.DeleteFunc(possible, func(t Type) bool { return !slices.Contains(c.Types, t) })
	}
	if c.Paused != nil {
		r.Paused = *c.Paused
	}
	return nil
}

// Keyed is a webhook with its secret, which is shown only when it is made.
type Keyed struct {
	Receiver
	Secret string `json:"secret" doc:"Verifies the signatures. It is not shown again."`
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// AddWebhook adds a webhook for some types of event, or for all if types is nil.
func (s *Service) AddWebhook(ctx context.Context, url string, types []Type) (Keyed, error) {
	r := Receiver{Kind: Webhook, Types: Webhook.types(), secret: newSecret()}
	if err := s.apply(&r, Change{URL: &url, Types: types}); err != nil {
		return Keyed{}, err
	}
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (Keyed, error) {
		others, err := readReceivers(ctx, tx, `WHERE kind = ?`+tx.ForUpdate(), Webhook)
		if err != nil {
			return Keyed{}, err
		}
		if len(others) >= maxWebhooks {
			return Keyed{}, ErrTooManyWebhooks
		}
		r.ID, r.CreatedAt = id.Receiver(tx.NewID()), tx.Now()
		return Keyed{r, r.secret}, tx.Insert(ctx, "receivers (id, kind, url, types, secret, created_at)",
			r.ID, r.Kind, r.URL, db.JSON(r.Types), r.secret, r.CreatedAt)
	})
}

// Change alters a receiver, and ends its wait after a failure.
func (s *Service) Change(ctx context.Context, receiver id.Receiver, c Change) (Receiver, error) {
	return s.edit(ctx, receiver, func(r *Receiver) error { return s.apply(r, c) })
}

// RotateSecret gives a webhook a new secret. The one before signs too for a day.
func (s *Service) RotateSecret(ctx context.Context, receiver id.Receiver) (Keyed, error) {
	r, err := s.edit(ctx, receiver, func(r *Receiver) error {
		if r.Kind != Webhook {
			return ErrNotAWebhook
		}
		r.secret, r.oldSecret, r.rotatedAt = newSecret(), r.secret, s.DB.Now()
		return nil
	})
	return Keyed{r, r.secret}, err
}

func (s *Service) edit(ctx context.Context, receiver id.Receiver, change func(*Receiver) error) (Receiver, error) {
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (Receiver, error) {
		r, err := db.First(readReceivers(ctx, tx, `WHERE id = ?`+tx.ForUpdate(), receiver))
		if err == nil {
			err = change(&r)
		}
		if err != nil {
			return r, err
		}
		r.RetryAt = time.Time{}
		return r, tx.Exec(ctx, `UPDATE receivers SET url = ?, types = ?, paused = ?, secret = ?, old_secret = ?, rotated_at = ?, retry_at = NULL WHERE id = ?`,
			r.URL, db.JSON(r.Types), r.Paused, r.secret, r.oldSecret, r.rotatedAt, r.ID)
	})
}

// Remove removes a receiver. Its deliveries are no longer sent or shown, and go as they expire.
func (s *Service) Remove(ctx context.Context, receiver id.Receiver) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		r, err := db.First(readReceivers(ctx, tx, `WHERE id = ?`, receiver))
		if err != nil {
			return err
		}
		if r.Kind != Webhook && s.senders[r.Kind] != nil {
			return ErrSetByFlag
		}
		return tx.Exec(ctx, `DELETE FROM receivers WHERE id = ?`, receiver)
	})
}
