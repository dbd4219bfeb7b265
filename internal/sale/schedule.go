package sale

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// MaxDays bounds how many days running a sale is published for at once.
const MaxDays = 92

// The refusals of changing a sale.
var (
	ErrStarted   = fault.Conflict("started", "the sale has started; pause its offers instead")
	ErrModeFixed = fault.Conflict("mode_fixed", "a sale that has offers keeps its mode")
)

// Daily returns the terms for some days running, each at the same time by the zone's clocks.
func (t Terms) Daily(days int, zone *time.Location) ([]Terms, error) {
	if err := fault.Range("days", days, 1, MaxDays); err != nil {
		return nil, err
	}
	later := func(moment time.Time, days int) time.Time { return moment.In(zone).AddDate(0, 0, days) }
	if days > 1 && t.EndsAt.After(later(t.StartsAt, 1)) {
		return nil, fault.Invalid("ends_at", "must be within a day of starts_at in a sale that repeats")
	}
	all := []Terms{t}
	for day := 1; day < days; day++ {
		next := t
		next.StartsAt, next.EndsAt = later(t.StartsAt, day), later(t.EndsAt, day)
		all = append(all, next)
	}
	return all, nil
}

// LockSale is Get, kept unchanged until the commit. It comes before every other lock,
// and is held by whoever adds offers to the sale, changes its terms or changes its enrolments.
func LockSale(ctx context.Context, tx *db.Tx, sale id.Sale) (Sale, error) {
	return db.One(ctx, tx, (*Sale).fields, selectSales+`WHERE id = ?`+tx.ForUpdate(), sale)
}

// Revise gives a locked sale and its locked offers new terms. The caller must Save the offers.
func Revise(ctx context.Context, tx *db.Tx, s *Sale, offers map[id.Offer]*Offer, title string, terms Terms) error {
	terms.StartsAt, terms.EndsAt = terms.StartsAt.UTC().Truncate(time.Millisecond), terms.EndsAt.UTC().Truncate(time.Millisecond)
	if err := cmp.Or(fault.Text("title", title, 200), terms.check()); err != nil {
		return err
	}
	switch {
	case terms.Mode != s.Mode && len(offers) > 0:
		return ErrModeFixed
	case terms.StartsAt.Before(tx.Now()):
		return fault.Invalid("starts_at", "must be in the future")
	}
	s.Title, s.Terms = title, terms
	for _, o := range offers {
		o.Terms = terms
	}
	set := strings.ReplaceAll(termColumns, ",", " = ?,") + " = ?"
	if err := tx.Exec(ctx, `UPDATE sales SET `+set+`, title = ? WHERE id = ?`, append(terms.values(), title, s.ID)...); err != nil {
		return fmt.Errorf("change sale %s: %w", s.ID, err)
	}
	return tx.Exec(ctx, `UPDATE offers SET `+set+` WHERE sale_id = ?`, append(terms.values(), s.ID)...)
}

// Remove deletes a locked sale whose offers are closed, and withdraws its enrolments. The offers stay, for the ledger names them.
func Remove(ctx context.Context, tx *db.Tx, sale id.Sale) error {
	err := tx.Exec(ctx, `UPDATE enrolments SET status = ?, decided_at = ? WHERE sale_id = ? AND status IN (?, ?)`,
		EnrolmentWithdrawn, tx.Now(), sale, EnrolmentPending, EnrolmentApproved)
	if err != nil {
		return fmt.Errorf("withdraw the enrolments of sale %s: %w", sale, err)
	}
	return tx.Exec(ctx, `DELETE FROM sales WHERE id = ?`, sale)
}

// ByIDs reads those of the sales that exist.
func ByIDs(ctx context.Context, q db.Querier, ids []id.Sale) ([]Sale, error) {
	return db.All(ctx, q, (*Sale).fields, selectSales+`WHERE id IN (?)`, db.In(ids))
}

// Period is a part of the schedule.
type Period string

// The periods.
const (
	// PeriodCurrent is the sales that are live or to come, the earliest first.
	PeriodCurrent Period = "current"
	// PeriodEnded is the rest, the latest first.
	PeriodEnded Period = "ended"
)

// List lists the sales whose title has some text. With no period it lists all, the last created first.
func List(ctx context.Context, q db.Querier, period Period, text string, now time.Time, page db.Page) (db.List[Sale], error) {
	const cursor = `(SELECT starts_at, id FROM sales WHERE id = ?)`
	rest, args := `id < ? ORDER BY id DESC`, []any{page.Before()}
	switch period {
	case PeriodCurrent:
		rest, args = `ends_at > ? AND (? = 0 OR (starts_at, id) > `+cursor+`) ORDER BY starts_at, id`, []any{now, page.Cursor, page.Cursor}
	case PeriodEnded:
		rest, args = `ends_at <= ? AND (? = 0 OR (starts_at, id) < `+cursor+`) ORDER BY starts_at DESC, id DESC`, []any{now, page.Cursor, page.Cursor}
	}
	sales, err := db.All(ctx, q, (*Sale).fields, selectSales+`WHERE INSTR(LOWER(title), ?) > 0 AND `+rest+` LIMIT ?`,
		append(append([]any{strings.ToLower(strings.TrimSpace(text))}, args...), page.Fetch())...)
	return db.Cut(page, sales, func(s Sale) id.Sale { return s.ID }), err
}

// Listing is a sale with how far it has been filled.
type Listing struct {
	Sale
	Offers  int `json:"offers"`
	Pending int `json:"pending" doc:"Enrolments that wait for a decision."`
}

// Listings counts the sales' offers and pending enrolments: one merchant's, or with zero everybody's.
func Listings(ctx context.Context, q db.Querier, merchant id.Merchant, sales ...Sale) ([]Listing, error) {
	listings := db.Keys(sales, func(s Sale) Listing { return Listing{Sale: s} })
	byID := db.ByKey(listings, func(l Listing) id.Sale { return l.ID })
	ids := db.In(db.Keys(sales, func(s Sale) id.Sale { return s.ID }))
	const theirs = `sale_id IN (?) AND ? IN (0, merchant_id) GROUP BY sale_id`
	return listings, db.Each(ctx, q, func(row db.Row) error {
		var sale id.Sale
		var offers, pending int
		if err := row.Scan(&sale, &offers, &pending); err != nil {
			return err
		}
		byID[sale].Offers += offers
		byID[sale].Pending += pending
		return nil
	}, `SELECT sale_id, COUNT(*), 0 FROM offers WHERE `+theirs+` UNION ALL SELECT sale_id, 0, COUNT(*) FROM enrolments WHERE status = ? AND `+theirs,
		ids, merchant, EnrolmentPending, ids, merchant)
}
