package sale

import (
	"context"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// The refusals of a waitlist.
var (
	ErrInStock   = fault.Conflict("in_stock", "there are units to claim, so there is no line")
	ErrNotInLine = fault.ErrNotFound.Saying("you have no place in this offer's line")
)

// Line is the state of an offer's waitlist. Its places are numbered from 1:
// in a race as buyers join, and in a draw by rank.
type Line struct {
	Waiting int `json:"waiting" doc:"Buyers in the line."`
	// Head is the last place that was dealt with, and Tail the last that was given out.
	Head int `json:"-"`
	Tail int `json:"-"`
	// RanOut means that the offer has had no unit available since it was last given some.
	RanOut bool `json:"-"`
}

// Free is how many units ordinary claims may have: none, while anyone waits.
func (o *Offer) Free() int {
	if o.Waiting > 0 {
		return 0
	}
	return o.Available
}

// JoinRefusal is why nobody can join the line at a moment, or nil.
func (o *Offer) JoinRefusal(at time.Time) *fault.Error {
	if refusal := o.Refusal(at, 1, 0); refusal != ErrSoldOut {
		return refusal
	}
	return nil
}

// AtHead is the offer as the first in line finds it: a race with nobody ahead.
// A race's line ends with the sale, and a draw's when the offer is closed.
func (o *Offer) AtHead() *Offer {
	seen := *o
	if seen.Waiting = 0; o.Mode == ModeDraw {
		seen.Mode, seen.Stage, seen.EndsAt = ModeRace, Entering, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return &seen
}

// Serving reports whether the first in line is due a unit.
func (o *Offer) Serving(at time.Time) bool {
	return o.Waiting > 0 && o.AtHead().Refusal(at, 1, 0) == nil
}

// Unserved returns up to limit offers that are Serving.
func Unserved(ctx context.Context, q db.Querier, now time.Time, limit int) ([]id.Offer, error) {
	return db.Values[id.Offer](ctx, q, `SELECT id FROM offers`+q.UseIndex("offers_by_line")+`
		WHERE waiting > 0 AND available > 0 AND paused = 0 AND (ends_at > ? OR mode = ?) LIMIT ?`, now, ModeDraw, limit)
}

// Waiter is a buyer's place in a line.
type Waiter struct {
	Offer id.Offer
	Buyer id.Buyer
	Place int
	// Quantity is the most units that the buyer wants.
	Quantity int
}

func (w *Waiter) fields() []any { return []any{&w.Offer, &w.Buyer, &w.Place, &w.Quantity} }

const selectWaiters = `SELECT offer_id, buyer_id, place, quantity FROM waitlist `

// Waiters reads the latest places of those of the buyers who joined a race's line and did not leave it.
func Waiters(ctx context.Context, q db.Querier, offer id.Offer, buyers []id.Buyer) ([]Waiter, error) {
	var waiters []Waiter
	for some := range slices.Chunk(buyers, listChunk) {
		found, err := db.All(ctx, q, (*Waiter).fields, selectWaiters+`WHERE offer_id = ? AND buyer_id IN (?)`, offer, db.In(some))
		if err != nil {
			return nil, fmt.Errorf("read the waitlist of offer %s: %w", offer, err)
		}
		waiters = append(waiters, found...)
	}
	return waiters, nil
}

// Append gives a buyer the last place in a locked offer's line. InsertWaiters stores it.
func (o *Offer) Append(buyer id.Buyer, quantity int) Waiter {
	o.Tail++
	o.Waiting++
	return Waiter{Offer: o.ID, Buyer: buyer, Place: o.Tail, Quantity: quantity}
}

// InsertWaiters stores new places.
func InsertWaiters(ctx context.Context, tx *db.Tx, waiters []Waiter) error {
	rows := make([]any, 0, 4*len(waiters))
	for _, w := range waiters {
		rows = append(rows, w.Offer, w.Buyer, w.Place, w.Quantity)
	}
	err := tx.Upsert(ctx, "waitlist (offer_id, buyer_id, place, quantity)", "place = excluded.place, quantity = excluded.quantity", rows...)
	if err != nil {
		return fmt.Errorf("add to a waitlist: %w", err)
	}
	return nil
}

// Next reads up to limit buyers from the front of an offer's line.
func Next(ctx context.Context, q db.Querier, o *Offer, limit int) ([]Waiter, error) {
	if o.Mode == ModeDraw {
		return nextRanked(ctx, q, o, limit)
	}
	return db.All(ctx, q, (*Waiter).fields,
		selectWaiters+q.UseIndex("waitlist_by_place")+`WHERE offer_id = ? AND place > ? ORDER BY place LIMIT ?`, o.ID, o.Head, limit)
}

// Pass takes the first in line, who has this place, out of a locked offer's line.
func (o *Offer) Pass(place int) {
	o.Head = place
	o.Waiting--
}

// Leave gives up a place that is still waiting in a locked offer's line.
func Leave(ctx context.Context, tx *db.Tx, o *Offer, w Waiter) error {
	o.Waiting--
	if err := tx.Insert(ctx, "line_exits (offer_id, place)", o.ID, w.Place); err != nil {
		return fmt.Errorf("leave a line: %w", err)
	}
	return tx.Exec(ctx, `DELETE FROM waitlist WHERE offer_id = ? AND buyer_id = ?`, o.ID, w.Buyer)
}

// Find returns a buyer's latest place, whether or not the line has passed it, or else ErrNotInLine.
func Find(ctx context.Context, q db.Querier, o *Offer, buyer id.Buyer) (Waiter, error) {
	var found []Waiter
	var err error
	if o.Mode == ModeDraw {
		found, err = findRanked(ctx, q, o, buyer)
	} else {
		found, err = Waiters(ctx, q, o.ID, []id.Buyer{buyer})
	}
	if err == nil && len(found) == 0 {
		err = ErrNotInLine
	}
	return db.First(found, err)
}

// Position counts from 1 to a place that is still waiting.
func Position(ctx context.Context, q db.Querier, o *Offer, place int) (int, error) {
	gone, err := db.Value[int](ctx, q, `SELECT COUNT(*) FROM line_exits WHERE offer_id = ? AND place > ? AND place < ?`, o.ID, o.Head, place)
	return place - o.Head - gone, err
}
