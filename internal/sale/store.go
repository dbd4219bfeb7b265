package sale

import (
	"context"
	"fmt"
	"strings"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	fixedColumns    = "id, sale_id, sku_id, merchant_id, title, price, limit_per_buyer, " + termColumns
	changingColumns = "quota, available, held, sold, returned, paused, closed, lost_claims, last_claim, won_claims, version, " +
		"stage, waiting, line_head, line_tail, ran_out"
	selectOffers = `SELECT ` + fixedColumns + `, ` + changingColumns + ` FROM offers `
)

func (o *Offer) fields() []any {
	fields := append(make([]any, 0, 32), &o.ID, &o.Sale, &o.SKU, &o.Merchant, &o.Title, &o.Price, &o.LimitPerBuyer)
	return append(append(fields, o.Terms.fields()...),
		&o.Quota, &o.Available, &o.Held, &o.Sold, &o.Returned, &o.Paused, &o.Closed, &o.LostClaims, &o.LastClaim, &o.WonClaims, &o.Version,
		&o.Stage, &o.Waiting, &o.Head, &o.Tail, &o.RanOut)
}

func (o *Offer) appendChanging(values []any) []any {
	return append(values, o.Quota, o.Available, o.Held, o.Sold, o.Returned, o.Paused, o.Closed, o.LostClaims, o.LastClaim, o.WonClaims, o.Version,
		o.Stage, o.Waiting, o.Head, o.Tail, o.RanOut)
}

// AddOffer adds an offer with no units yet, and fills in its id and its sale's terms.
func AddOffer(ctx context.Context, tx *db.Tx, o *Offer) error {
	if err := fault.Range("limit_per_buyer", o.LimitPerBuyer, 1, MaxQuantity); err != nil {
		return err
	}
	s, err := Get(ctx, tx, o.Sale)
	if err != nil {
		return err
	}
	o.ID, o.Terms = id.Offer(tx.NewID()), s.Terms
	return insertOffer(ctx, tx, o)
}

func insertOffer(ctx context.Context, tx *db.Tx, o *Offer) error {
	values := append([]any{o.ID, o.Sale, o.SKU, o.Merchant, o.Title, o.Price, o.LimitPerBuyer}, o.values()...)
	err := tx.Insert(ctx, "offers ("+fixedColumns+", "+changingColumns+", changed_at)", append(o.appendChanging(values), tx.Now())...)
	if err != nil {
		return fmt.Errorf("add offer: %w", err)
	}
	if o.Mode == ModeDraw {
		return openDraw(ctx, tx, o.ID)
	}
	return nil
}

// Offers reads those of the offers that exist.
func Offers(ctx context.Context, q db.Querier, ids ...id.Offer) ([]Offer, error) {
	return offers(ctx, q, ids, "")
}

// Lock is Offers, kept unchanged until the commit. Whoever changes an offer, or
// one of its orders, holds this lock.
func Lock(ctx context.Context, tx *db.Tx, ids ...id.Offer) ([]Offer, error) {
	return offers(ctx, tx, ids, tx.ForUpdate())
}

func offers(ctx context.Context, q db.Querier, ids []id.Offer, lock string) ([]Offer, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := db.All(ctx, q, (*Offer).fields, selectOffers+`WHERE id IN (?) ORDER BY id`+lock, db.In(ids))
	if err != nil {
		return nil, fmt.Errorf("read offers: %w", err)
	}
	return found, nil
}

// Save raises the versions of locked offers and stores them.
func Save(ctx context.Context, tx *db.Tx, changed []Offer) error {
	var rows []any
	for i := range changed {
		changed[i].Version++
		changed[i].RanOut = changed[i].RanOut || changed[i].Available == 0
		rows = append(changed[i].appendChanging(rows), tx.Now(), changed[i].ID)
	}
	if err := tx.Overwrite(ctx, "offers", strings.Split(changingColumns+", changed_at", ", "), rows...); err != nil {
		return fmt.Errorf("save offers: %w", err)
	}
	return nil
}

// OffersOf lists a sale's offers in the order they were added: one merchant's, or with zero everybody's.
func OffersOf(ctx context.Context, q db.Querier, sale id.Sale, merchant id.Merchant, page db.Page) (db.List[Offer], error) {
	found, err := db.All(ctx, q, (*Offer).fields, selectOffers+`WHERE sale_id = ? AND ? IN (0, merchant_id) AND id > ? ORDER BY id LIMIT ?`,
		sale, merchant, page.Cursor, page.Fetch())
	return db.Cut(page, found, func(o Offer) id.Offer { return o.ID }), err
}

// Overdue returns up to limit offers that ended before a moment and are not yet closed. A draw outlives its end, and is left out.
func Overdue(ctx context.Context, q db.Querier, before time.Time, limit int) ([]Offer, error) {
	return db.All(ctx, q, (*Offer).fields, selectOffers+`WHERE closed = 0 AND ends_at <= ? AND mode = ? ORDER BY ends_at LIMIT ?`, before, ModeRace, limit)
}

// Stamp tells a reader whether its copy of an offer is current.
type Stamp struct {
	Offer   id.Offer
	Version int64
}

func (s *Stamp) fields() []any { return []any{&s.Offer, &s.Version} }

// ChangedSince stamps the offers that changed at or after a moment.
func ChangedSince(ctx context.Context, q db.Querier, since time.Time) ([]Stamp, error) {
	return db.All(ctx, q, (*Stamp).fields, `SELECT id, version FROM offers`+q.UseIndex("offers_by_change")+`WHERE changed_at >= ?`, since)
}

// Current stamps the offers that are not closed and start within the Horizon.
func Current(ctx context.Context, q db.Querier, now time.Time) ([]Stamp, error) {
	return db.All(ctx, q, (*Stamp).fields, `SELECT id, version FROM offers WHERE closed = 0 AND starts_at < ?`, now.Add(Horizon))
}
