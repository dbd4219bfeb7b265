package sale

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	// MaxRehearsed bounds a rehearsal's buyers, and its quota.
	MaxRehearsed  = 1_000_000
	maxRehearsals = 4
	// A rehearsal's sale lasts rehearsalLasts, but it is removed once it has not been renewed for rehearsalLease.
	rehearsalLasts, rehearsalLease = time.Hour, time.Minute
)

// ErrTooManyRehearsals refuses one more rehearsal at the same time.
var ErrTooManyRehearsals = fault.Conflict("too_many_rehearsals", "four rehearsals are running; stop one, or wait a minute for an abandoned one to go")

// Rehearsal is a free offer that is in no sale and sells no product, for buyers
// who have no accounts. The offer, its stock and the sale it names all have its
// id, and its buyers have the ids that follow.
type Rehearsal struct {
	ID       id.Offer  `json:"id" doc:"Also the id of its offer."`
	Buyers   int       `json:"buyers"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	DueAt    time.Time `json:"due_at" doc:"When it is removed, unless it is renewed."`
}

const rehearsalColumns = "id, buyers, starts_at, ends_at, due_at"

func (r *Rehearsal) fields() []any { return []any{&r.ID, &r.Buyers, &r.StartsAt, &r.EndsAt, &r.DueAt} }

// AddRehearsal adds a rehearsal that opens now, and its offer with no units yet.
func AddRehearsal(ctx context.Context, tx *db.Tx, buyers int, guard Guard, payWithinSeconds int) (Rehearsal, *Offer, error) {
	now, self := tx.Now(), tx.NewID()|id.Rehearsal
	r := Rehearsal{ID: id.Offer(self), Buyers: buyers, StartsAt: now, EndsAt: now.Add(rehearsalLasts), DueAt: now.Add(rehearsalLease)}
	// Each claim's id follows the last one's, and so bears the mark too. The start is early for nodes whose clocks are behind.
	o := &Offer{
		ID: r.ID, Sale: id.Sale(self), SKU: id.SKU(self), Title: "Rehearsal", LimitPerBuyer: 1, LastClaim: self,
		Terms: Terms{StartsAt: now.Add(-time.Minute), EndsAt: r.EndsAt, PayWithinSeconds: payWithinSeconds, Guard: guard, Mode: ModeRace, Resell: true},
	}
	running, err := Rehearsals(ctx, tx)
	if err == nil && len(running) >= maxRehearsals {
		err = ErrTooManyRehearsals
	}
	if err = cmp.Or(fault.Range("buyers", buyers, 1, MaxRehearsed), o.check(), err); err != nil {
		return Rehearsal{}, nil, err
	}
	if err := tx.Insert(ctx, "rehearsals ("+rehearsalColumns+")", r.ID, r.Buyers, r.StartsAt, r.EndsAt, r.DueAt); err != nil {
		return Rehearsal{}, nil, fmt.Errorf("add a rehearsal: %w", err)
	}
	return r, o, insertOffer(ctx, tx, o)
}

// Rehearsals lists those that are running or not yet removed, oldest first.
func Rehearsals(ctx context.Context, q db.Querier) ([]Rehearsal, error) {
	return db.All(ctx, q, (*Rehearsal).fields, `SELECT `+rehearsalColumns+` FROM rehearsals ORDER BY id`)
}

// GetRehearsal reads one rehearsal.
func GetRehearsal(ctx context.Context, q db.Querier, rehearsal id.Offer) (Rehearsal, error) {
	return db.One(ctx, q, (*Rehearsal).fields, `SELECT `+rehearsalColumns+` FROM rehearsals WHERE id = ?`, rehearsal)
}

// RenewRehearsal keeps a rehearsal for another minute. One that is due for removal or has ended is not found.
func RenewRehearsal(ctx context.Context, tx *db.Tx, rehearsal id.Offer) error {
	return tx.UpdateOne(ctx, `UPDATE rehearsals SET due_at = ? WHERE id = ? AND due_at > ? AND ends_at > ?`,
		tx.Now().Add(rehearsalLease), rehearsal, tx.Now(), tx.Now())
}

// StopRehearsal makes a rehearsal due for removal, by every node's clock.
func StopRehearsal(ctx context.Context, tx *db.Tx, rehearsal id.Offer) error {
	return tx.UpdateOne(ctx, `UPDATE rehearsals SET due_at = ? WHERE id = ?`, tx.Now().Add(-rehearsalLease), rehearsal)
}

// EraseRehearsal deletes a rehearsal and its offer.
func EraseRehearsal(ctx context.Context, tx *db.Tx, rehearsal id.Offer) error {
	if err := tx.Exec(ctx, `DELETE FROM offers WHERE id = ?`, rehearsal); err != nil {
		return err
	}
	return tx.Exec(ctx, `DELETE FROM rehearsals WHERE id = ?`, rehearsal)
}
