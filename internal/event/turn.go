package event

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// A turn opens no delivery past these counts. It hands out no event after
// turnLength, and is cut off at turnLimit, before its lease ends.
const (
	turnEvents     = 4096
	turnDeliveries = 64
	turnLength     = 10 * time.Second
	turnLimit      = 50 * time.Second
	lease          = time.Minute
)

// backoff is a wait that doubles with each failure.
type backoff struct{ first, longest time.Duration }

func (b backoff) after(failures int) time.Duration {
	return min(b.first<<min(failures-1, 16), b.longest)
}

// A receiver that takes nothing is left alone for a while. A delivery has a
// wait of its own, so that an event which a receiver chokes on holds up no other.
var (
	receiverBackoff = backoff{time.Second, time.Minute}
	deliveryBackoff = backoff{5 * time.Second, 30 * time.Minute}
)

// turn is one worker's spell of sending to one receiver.
type turn struct {
	*Service
	receiver Receiver
	holder   int64
	batches  []*batch
	parcels  []*parcel
}

// begin leases a receiver. One that is not ready, as when another worker has it, is not found.
func (s *Service) begin(ctx context.Context, receiver id.Receiver) (*turn, error) {
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (*turn, error) {
		t := &turn{Service: s, holder: tx.NewID()}
		err := tx.UpdateOne(ctx, `UPDATE receivers SET holder = ?, leased_until = ? WHERE id = ? AND `+ready,
			t.holder, tx.Now().Add(lease), receiver, tx.Now(), tx.Now())
		if err == nil {
			t.receiver, err = db.First(readReceivers(ctx, tx, `WHERE id = ?`, receiver))
		}
		return t, err
	})
}

// play sends about budget events, records what became of them, and reports whether there may be more.
func (t *turn) play(ctx context.Context, budget int) (more bool, err error) {
	sending, cancel := context.WithTimeout(ctx, turnLimit)
	defer cancel()
	due, err := db.Values[id.Delivery](sending, t.DB,
		`SELECT id FROM deliveries`+t.DB.UseIndex("deliveries_by_due")+`WHERE receiver_id = ? AND due_at <= ? ORDER BY due_at LIMIT ?`,
		t.receiver.ID, t.DB.Now(), turnDeliveries)
	if len(due) > 0 {
		t.senders[t.receiver.Kind].send(sending, t.receiver, t.unpack(sending, due, budget, &err))
	}
	if ctx.Err() != nil {
		// That the node is stopping says nothing about the receiver.
		for _, p := range t.parcels {
			if p.outcome == waiting {
				p.err = nil
			}
		}
	}
	unreadable := err != nil && ctx.Err() == nil && !errors.Is(err, db.ErrUnavailable)
	return len(due) == turnDeliveries || len(t.parcels) >= budget, errors.Join(err, t.settle(context.WithoutCancel(ctx), unreadable))
}

// unpack reads each delivery only when the sender comes to it, so a dead receiver costs little.
func (t *turn) unpack(ctx context.Context, due []id.Delivery, budget int, failure *error) iter.Seq[*parcel] {
	return func(yield func(*parcel) bool) {
		began := time.Now()
		for _, delivery := range due {
			if len(t.parcels) >= budget {
				return
			}
			parcels, err := t.open(ctx, delivery)
			if err != nil && !errors.Is(err, fault.ErrNotFound) {
				*failure = err
				return
			}
			for _, p := range parcels {
				if t.parcels = append(t.parcels, p); p.outcome == waiting && !yield(p) || time.Since(began) > turnLength {
					return
				}
			}
		}
	}
}

func (t *turn) open(ctx context.Context, delivery id.Delivery) ([]*parcel, error) {
	b, err := readBatch(ctx, t.DB, delivery)
	if err != nil || b.Status != Pending {
		return nil, err
	}
	var parcels []*parcel
	for i, letter := range b.outcomes {
		if outcome(letter) == waiting {
			parcels = append(parcels, &parcel{batch: b, index: i, outcome: waiting})
		}
	}
	events, err := render(ctx, t.DB, b.Type, db.Keys(parcels, func(p *parcel) subject { return b.subjects[p.index] }))
	if err != nil {
		return nil, err
	}
	for i, p := range parcels {
		if p.Event = events[i]; p.Event == nil {
			p.outcome = skipped
		}
	}
	// A sender stops after a run of failures, so the same events must not always lead.
	if b.Attempts > 0 {
		rand.Shuffle(len(parcels), func(i, j int) { parcels[i], parcels[j] = parcels[j], parcels[i] })
	}
	t.batches = append(t.batches, b)
	return parcels, nil
}

// verdict is what a turn showed of its receiver.
type verdict struct {
	sent, refused, failed int
	// failure is the first that may pass, and failures has one for each delivery.
	failure  error
	failures map[*batch]error
	plea     plea
}

func (t *turn) judge() verdict {
	v := verdict{failures: map[*batch]error{}}
	for _, p := range t.parcels {
		p.batch.outcomes[p.index] = byte(p.outcome)
		switch {
		case p.outcome == sent:
			v.sent++
		case p.outcome == refused:
			v.refused++
			p.batch.LastError = brief(p.err)
		case p.err != nil:
			v.failed++
			v.failure, v.failures[p.batch] = cmp.Or(v.failure, p.err), p.err
			if asked, ok := errors.AsType[plea](p.err); ok {
				v.plea = asked
			}
		}
	}
	return v
}

// settle records the turn, and ends its lease. After a delivery that could not be read, the next turn waits.
func (t *turn) settle(ctx context.Context, unreadable bool) error {
	v, r := t.judge(), t.receiver
	t.metrics.sent.WithLabelValues(r.labels()...).Add(float64(v.sent))
	t.metrics.failed.WithLabelValues(r.labels()...).Add(float64(v.failed + v.refused))
	var wait time.Duration
	switch {
	case v.sent+v.refused > 0:
		if r.Failures > 0 {
			t.Log.InfoContext(ctx, "a receiver has recovered", "receiver", r.ID, "kind", r.Kind)
		}
		r.Failures, r.LastError = 0, ""
	case v.failed > 0:
		if r.Failures == 0 {
			t.Log.WarnContext(ctx, "a receiver is failing", "receiver", r.ID, "kind", r.Kind, "error", v.failure)
		}
		r.Failures, r.LastError = r.Failures+1, brief(v.failure)
		wait = receiverBackoff.after(r.Failures)
	}
	if unreadable {
		wait = receiverBackoff.longest
	}
	if v.plea.gone {
		t.Log.WarnContext(ctx, "a webhook says that it is gone, and is paused", "receiver", r.ID)
	}
	return t.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		var retryAt time.Time
		if wait := max(wait, v.plea.wait); wait > 0 {
			retryAt = tx.Now().Add(wait)
		}
		err := tx.Exec(ctx, `
			UPDATE receivers SET leased_until = NULL, failures = ?, last_error = ?, retry_at = ?, paused = (paused OR ? AND url = ?)
			WHERE id = ? AND holder = ?`, r.Failures, r.LastError, retryAt, v.plea.gone, r.URL, r.ID, t.holder)
		for _, b := range t.batches {
			if err == nil {
				err = t.record(ctx, tx, b, v.failures[b])
			}
		}
		if err != nil {
			return fmt.Errorf("record the deliveries: %w", err)
		}
		return nil
	})
}

// record stores a delivery's outcomes, unless it was replayed, or sent by another worker, meanwhile.
func (t *turn) record(ctx context.Context, tx *db.Tx, b *batch, failure error) error {
	d, left := b.Delivery, bytes.Count(b.outcomes, []byte{byte(waiting)})
	d.Unsent = left + bytes.Count(b.outcomes, []byte{byte(refused)})
	switch {
	case failure != nil:
		d.Attempts, d.LastError = d.Attempts+1, brief(failure)
		d.DueAt = tx.Now().Add(deliveryBackoff.after(d.Attempts))
	case left == 0:
		d.Status, d.DueAt, d.ExpiresAt = Delivered, time.Time{}, tx.Now().Add(t.EventLogFor)
		if d.Unsent > 0 {
			d.Status = Failed
		}
	}
	changed, err := tx.Update(ctx, `
		UPDATE deliveries SET status = ?, unsent = ?, attempts = ?, last_error = ?, tried_at = ?, due_at = ?, expires_at = ?, outcomes = ?,
			revision = revision + 1
		WHERE id = ? AND revision = ?`,
		d.Status, d.Unsent, d.Attempts, d.LastError, tx.Now(), d.DueAt, d.ExpiresAt, string(b.outcomes), d.ID, d.revision)
	if err != nil || changed == 0 || d.Status != Failed {
		return err
	}
	return t.giveUp(ctx, tx, t.receiver, d.Unsent, d.LastError)
}

// brief fits an error, which may quote a receiver's bytes, into a column.
func brief(err error) string {
	text := []rune(strings.Join(strings.Fields(err.Error()), " "))
	return string(slices.DeleteFunc(text[:min(len(text), 255)], func(r rune) bool { return r < ' ' }))
}
