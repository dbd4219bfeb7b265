// Package sale runs timed offers of limited stock.
//
// A sale is open from StartsAt up to, but excluding, EndsAt, because the clock
// says so and not because a job ran. The database enforces each quota, so
// losing memory or Redis cannot oversell.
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

// Guard is what a buyer must pass before claiming.
type Guard string

// The guards.
const (
	GuardCaptcha Guard = "captcha"
	GuardTicket  Guard = "ticket"
	GuardNone    Guard = "none"
)

// Mode is how winners are chosen.
type Mode string

// The modes.
const (
	// ModeRace serves claims in the order they arrive.
	ModeRace Mode = "race"
	// ModeDraw takes entries during the window, and ranks them by lot at its end.
	ModeDraw Mode = "draw"
)

const (
	// MaxPayWithin bounds the time to pay a flash order.
	MaxPayWithin  = 7 * 24 * time.Hour
	maxAccountAge = 10 * 365 * 24 * time.Hour
)

// Terms are what a sale sets for all its offers.
type Terms struct {
	StartsAt         time.Time `json:"starts_at"`
	EndsAt           time.Time `json:"ends_at"`
	PayWithinSeconds int       `json:"pay_within_seconds"`
	Guard            Guard     `json:"guard"`
	Mode             Mode      `json:"mode"`
	// Resell puts a cancelled order's units back on offer. Otherwise they go to the SKU.
	Resell bool `json:"resell"`
	Fairness
}

// Fairness are the terms that most sales do without.
type Fairness struct {
	InvitedOnly          bool   `json:"invited_only" required:"false" doc:"Only the buyers on the sale's list of invites may take part."`
	MinAccountAgeSeconds int    `json:"min_account_age_seconds" required:"false" doc:"How old a buyer's account must be to take part."`
	PublicValueSource    string `json:"public_value_source" required:"false" doc:"For a draw: names a value that nobody can know until after the end, which the draw waits for and mixes in."`
}

// MinAccountAge is how old an account must be to take part.
func (f *Fairness) MinAccountAge() time.Duration {
	return time.Duration(f.MinAccountAgeSeconds) * time.Second
}

const termColumns = "starts_at, ends_at, pay_within_seconds, guard, mode, resell, invited_only, min_account_age_seconds, public_value_source"

func (t *Terms) fields() []any {
	return []any{&t.StartsAt, &t.EndsAt, &t.PayWithinSeconds, &t.Guard, &t.Mode, &t.Resell, &t.InvitedOnly, &t.MinAccountAgeSeconds, &t.PublicValueSource}
}

func (t *Terms) values() []any {
	return []any{t.StartsAt, t.EndsAt, t.PayWithinSeconds, t.Guard, t.Mode, t.Resell, t.InvitedOnly, t.MinAccountAgeSeconds, t.PublicValueSource}
}

// PayWithin is how long a winner has to pay.
func (t *Terms) PayWithin() time.Duration { return time.Duration(t.PayWithinSeconds) * time.Second }

func (t *Terms) check() error {
	switch {
	case t.StartsAt.Unix() <= 0:
		return fault.Invalid("starts_at", "must be after 1970")
	case t.EndsAt.UTC().Year() >= 9999:
		return fault.Invalid("ends_at", "must be before the year 9999")
	case !t.EndsAt.After(t.StartsAt):
		return fault.Invalid("ends_at", "must be after starts_at")
	case t.Guard != GuardCaptcha && t.Guard != GuardTicket && t.Guard != GuardNone:
		return fault.Invalid("guard", "must be %q, %q or %q", GuardCaptcha, GuardTicket, GuardNone)
	case t.Mode != ModeRace && t.Mode != ModeDraw:
		return fault.Invalid("mode", "must be %q or %q", ModeRace, ModeDraw)
	case t.Mode != ModeDraw && t.PublicValueSource != "":
		return fault.Invalid("public_value_source", "is only for a draw")
	}
	return cmp.Or(
		fault.Range("pay_within_seconds", t.PayWithinSeconds, 1, int(MaxPayWithin.Seconds())),
		fault.Range("min_account_age_seconds", t.MinAccountAgeSeconds, 0, int(maxAccountAge.Seconds())),
		fault.OptionalText("public_value_source", t.PublicValueSource, 200))
}

// Sale is a time window that holds offers.
type Sale struct {
	ID    id.Sale `json:"id"`
	Title string  `json:"title"`
	Terms
}

func (s *Sale) fields() []any { return append([]any{&s.ID, &s.Title}, s.Terms.fields()...) }

const selectSales = `SELECT id, title, ` + termColumns + ` FROM sales `

// Create adds a sale.
func Create(ctx context.Context, tx *db.Tx, title string, terms Terms) (Sale, error) {
	terms.StartsAt = terms.StartsAt.UTC().Truncate(time.Millisecond)
	terms.EndsAt = terms.EndsAt.UTC().Truncate(time.Millisecond)
	if err := cmp.Or(fault.Text("title", title, 200), terms.check()); err != nil {
		return Sale{}, err
	}
	s := Sale{ID: id.Sale(tx.NewID()), Title: title, Terms: terms}
	if err := tx.Insert(ctx, "sales (id, title, "+termColumns+")", append([]any{s.ID, s.Title}, terms.values()...)...); err != nil {
		return Sale{}, fmt.Errorf("add sale: %w", err)
	}
	return s, nil
}

// Get reads one sale.
func Get(ctx context.Context, q db.Querier, sale id.Sale) (Sale, error) {
	return db.One(ctx, q, (*Sale).fields, selectSales+`WHERE id = ?`, sale)
}

// Today returns the sales with offers that touch now's day in the shop's zone,
// and then the next ones of the coming two days, by start. Of a very full day it
// keeps the sales nearest to now.
func Today(ctx context.Context, q db.Querier, now time.Time, zone *time.Location) ([]Sale, error) {
	const maxEnded, maxOthers = 12, 100
	const withOffers = selectSales + `WHERE EXISTS (SELECT 1 FROM offers WHERE sale_id = sales.id) AND `
	year, month, day := now.In(zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	return db.All(ctx, q, (*Sale).fields, `
		SELECT * FROM (`+withOffers+`ends_at > ? AND ends_at <= ? ORDER BY ends_at DESC LIMIT ?) ended
		UNION ALL
		SELECT * FROM (`+withOffers+`ends_at > ? AND starts_at < ? ORDER BY starts_at LIMIT ?) others
		ORDER BY starts_at, id`,
		midnight, now, maxEnded, now, now.Add(Horizon), maxOthers)
}
