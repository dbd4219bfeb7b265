package event

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// logChunk is how many deliveries one transaction replays or expires.
const logChunk = 128

// Status is where a delivery stands.
type Status string

// The statuses.
const (
	Pending   Status = "pending"
	Delivered Status = "delivered"
	Failed    Status = "failed"
)

// outcome is what became of one event of a delivery, as the letter that is stored.
type outcome byte

const (
	waiting outcome = '.'
	sent    outcome = 's'
	// skipped events call for nothing, such as a notice to a buyer with no email.
	skipped outcome = '-'
	// refused events will never be taken, so only a replay tries them again.
	refused outcome = 'x'
)

func (o outcome) String() string {
	return map[outcome]string{waiting: "unsent", sent: "sent", skipped: "skipped", refused: "refused"}[o]
}

// Delivery is a batch of events of one type for one receiver.
type Delivery struct {
	ID        id.Delivery `json:"id"`
	Receiver  id.Receiver `json:"receiver_id"`
	Type      Type        `json:"type"`
	Status    Status      `json:"status" enum:"pending,delivered,failed"`
	Count     int         `json:"count" doc:"How many events it holds."`
	Unsent    int         `json:"unsent"`
	Attempts  int         `json:"attempts" doc:"How many tries have failed since it was queued or replayed."`
	LastError string      `json:"last_error,omitempty"`
	CreatedAt time.Time   `json:"created_at"`
	TriedAt   time.Time   `json:"tried_at,omitzero"`
	DueAt     time.Time   `json:"due_at,omitzero" doc:"The next try, while it is pending."`
	ExpiresAt time.Time   `json:"expires_at" doc:"When a pending delivery fails, and any other leaves the log."`

	revision int
}

const deliveryColumns = `id, receiver_id, event_type, status, events, unsent, attempts, last_error, created_at, tried_at, due_at, expires_at, revision`

func (d *Delivery) fields() []any {
	return []any{
		&d.ID, &d.Receiver, &d.Type, &d.Status, &d.Count, &d.Unsent, &d.Attempts, &d.LastError,
		&d.CreatedAt, &d.TriedAt, &d.DueAt, &d.ExpiresAt, &d.revision,
	}
}

func deliveryKey(d Delivery) id.Delivery { return d.ID }

// batch is a delivery with its events.
type batch struct {
	Delivery
	outcomes []byte
	subjects []subject
}

func readBatch(ctx context.Context, q db.Querier, delivery id.Delivery) (*batch, error) {
	b, err := db.One(ctx, q, func(b *batch) []any { return append(b.fields(), &b.outcomes, db.JSON(&b.subjects)) },
		`SELECT `+deliveryColumns+`, outcomes, subjects FROM deliveries WHERE id = ?`, delivery)
	if err != nil {
		return nil, fmt.Errorf("read delivery %s: %w", delivery, err)
	}
	for len(b.outcomes) < len(b.subjects) {
		b.outcomes = append(b.outcomes, byte(waiting))
	}
	return &b, nil
}

// Deliveries lists a receiver's deliveries, newest first. An empty status matches all.
func (s *Service) Deliveries(ctx context.Context, receiver id.Receiver, status Status, page db.Page) (db.List[Delivery], error) {
	if _, err := db.First(readReceivers(ctx, s.DB, `WHERE id = ?`, receiver)); err != nil {
		return db.List[Delivery]{}, err
	}
	index, where, args := "deliveries_by_receiver", `WHERE receiver_id = ? AND id < ?`, []any{receiver, page.Before()}
	if status != "" {
		index, where, args = "deliveries_by_status", where+` AND status = ?`, append(args, status)
	}
	deliveries, err := db.All(ctx, s.DB, (*Delivery).fields,
		`SELECT `+deliveryColumns+` FROM deliveries`+s.DB.UseIndex(index)+where+` ORDER BY id DESC LIMIT ?`, append(args, page.Fetch())...)
	return db.Cut(page, deliveries, deliveryKey), err
}

// Itemised is a delivery with what became of each event.
type Itemised struct {
	Delivery
	Events []Entry `json:"events"`
}

// Entry is one event of a delivery.
type Entry struct {
	ID      string   `json:"id"`
	Order   id.Order `json:"order_id"`
	Outcome string   `json:"outcome" enum:"unsent,sent,skipped,refused"`
}

// Delivery reads one delivery.
func (s *Service) Delivery(ctx context.Context, delivery id.Delivery) (Itemised, error) {
	b, err := readBatch(ctx, s.DB, delivery)
	if err != nil {
		return Itemised{}, err
	}
	entries := make([]Entry, len(b.subjects))
	for i, each := range b.subjects {
		entries[i] = Entry{ID: each.eventID(b.Type), Order: each.order(), Outcome: outcome(b.outcomes[i]).String()}
	}
	return Itemised{b.Delivery, entries}, nil
}

// Replay sends a delivery again at once: what is unsent of it, or all of one that was delivered.
func (s *Service) Replay(ctx context.Context, delivery id.Delivery) error {
	b, err := readBatch(ctx, s.DB, delivery)
	if err != nil {
		return err
	}
	return s.requeue(ctx, b.Receiver, []id.Delivery{delivery}, b.Status == Delivered)
}

// ReplayAll sends at once all that a receiver has not taken; or, given a time,
// every event queued for it since. It returns the number of deliveries.
func (s *Service) ReplayAll(ctx context.Context, receiver id.Receiver, since time.Time) (int, error) {
	if since.IsZero() {
		// Pending first, so that none is met twice.
		pending, err := s.replayEach(ctx, receiver, Pending, since)
		if err != nil {
			return pending, err
		}
		failed, err := s.replayEach(ctx, receiver, Failed, since)
		return pending + failed, err
	}
	return s.replayEach(ctx, receiver, "", since)
}

func (s *Service) replayEach(ctx context.Context, receiver id.Receiver, status Status, since time.Time) (count int, err error) {
	for page := (db.Page{Limit: logChunk}); ; {
		list, err := s.Deliveries(ctx, receiver, status, page)
		var chosen []id.Delivery
		for _, d := range list.Items {
			if !d.CreatedAt.Before(since) {
				chosen = append(chosen, d.ID)
			}
		}
		if err != nil || len(chosen) == 0 {
			return count, err
		}
		if err := s.requeue(ctx, receiver, chosen, !since.IsZero()); err != nil {
			return count, err
		}
		if count, page.Cursor = count+len(chosen), list.Next; list.Next == 0 {
			return count, nil
		}
	}
}

func (s *Service) requeue(ctx context.Context, receiver id.Receiver, deliveries []id.Delivery, whole bool) error {
	reset := fmt.Sprintf(`outcomes = REPLACE(outcomes, '%c', '%c')`, refused, waiting)
	if whole {
		reset = `outcomes = '', unsent = events`
	}
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := tx.UpdateOne(ctx, `UPDATE receivers SET retry_at = NULL WHERE id = ?`, receiver); err != nil {
			return err
		}
		return tx.Exec(ctx, `UPDATE deliveries SET `+reset+`, status = ?, attempts = 0, due_at = ?, expires_at = ?, revision = revision + 1 WHERE id IN (?)`,
			Pending, tx.Now(), tx.Now().Add(s.EventRetryFor), db.In(deliveries))
	})
}

// Expire fails some of the deliveries that have been pending too long, deletes
// some that ended long ago, and reports whether there may be more.
func (s *Service) Expire(ctx context.Context) (bool, error) {
	due, err := db.Values[id.Delivery](ctx, s.DB, `SELECT id FROM deliveries WHERE expires_at <= ? LIMIT ?`, s.DB.Now(), logChunk)
	if err != nil || len(due) == 0 {
		return false, err
	}
	return len(due) == logChunk, s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		receivers, err := readReceivers(ctx, tx, `ORDER BY id`+tx.ForUpdate())
		if err != nil {
			return err
		}
		expired, err := db.All(ctx, tx, (*Delivery).fields,
			`SELECT `+deliveryColumns+` FROM deliveries WHERE id IN (?) AND expires_at <= ?`+tx.ForUpdate(), db.In(due), tx.Now())
		if err != nil {
			return err
		}
		var failing, leaving []id.Delivery
		unsent := map[id.Receiver]int{}
		for _, d := range expired {
			if d.Status == Pending {
				failing, unsent[d.Receiver] = append(failing, d.ID), unsent[d.Receiver]+d.Unsent
			} else {
				leaving = append(leaving, d.ID)
			}
		}
		for _, r := range receivers {
			if err := s.giveUp(ctx, tx, r, unsent[r.ID], cmp.Or(r.LastError, "they waited for all of --event-retry-for")); err != nil {
				return err
			}
		}
		err = tx.Exec(ctx, `UPDATE deliveries SET status = ?, due_at = NULL, expires_at = ?, revision = revision + 1 WHERE id IN (?)`,
			Failed, tx.Now().Add(s.EventLogFor), db.In(failing))
		if err != nil {
			return err
		}
		return tx.Exec(ctx, `DELETE FROM deliveries WHERE id IN (?)`, db.In(leaving))
	})
}

// giveUp makes it known that some events of a receiver have ended as failed.
func (s *Service) giveUp(ctx context.Context, tx *db.Tx, r Receiver, events int, why string) error {
	if events == 0 {
		return nil
	}
	tx.AfterCommit(func() {
		s.metrics.givenUp.WithLabelValues(r.labels()...).Add(float64(events))
		s.Log.Error("gave up on events; they can be replayed", "receiver", r.ID, "kind", r.Kind, "events", events, "error", why)
	})
	return tx.Exec(ctx, `UPDATE receivers SET given_up = given_up + ? WHERE id = ?`, events, r.ID)
}
