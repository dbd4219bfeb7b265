// Package reward keeps coupons and loyalty points.
//
// No coupon is claimed past its supply or its limit per buyer, and a buyer's
// copy is spent on one order at a time. Every change of points is an entry in
// a ledger, and no balance is ever negative.
package reward

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

const (
	maxSupply   = 1_000_000_000
	maxPerBuyer = 100
)

// Terms are what a coupon gives, and when.
type Terms struct {
	Title     string       `json:"title"`
	AmountOff money.Amount `json:"amount_off"`
	MinSpend  money.Amount `json:"min_spend" required:"false" doc:"The least that the goods must cost, before any discount."`
	StartsAt  time.Time    `json:"starts_at" required:"false" doc:"When it can first be spent; at once by default."`
	EndsAt    time.Time    `json:"ends_at,omitzero" doc:"When it can no longer be claimed or spent; never by default."`
}

const termColumns = "title, amount_off, min_spend, starts_at, ends_at"

func (t *Terms) fields() []any {
	return []any{&t.Title, &t.AmountOff, &t.MinSpend, &t.StartsAt, &t.EndsAt}
}

func (t *Terms) ended(now time.Time) bool { return !t.EndsAt.IsZero() && !now.Before(t.EndsAt) }

// Coupon is a supply of discounts that buyers can claim.
type Coupon struct {
	ID id.Coupon `json:"id"`
	Terms
	LimitPerBuyer int         `json:"limit_per_buyer"`
	Supply        int         `json:"supply"`
	Claimed       int         `json:"claimed"`
	State         CouponState `json:"state,omitempty" enum:"open,gone,ended" doc:"Only lists give it."`
}

const (
	couponColumns = termColumns + ", id, limit_per_buyer, supply, claimed"
	selectCoupons = `SELECT ` + couponColumns + ` FROM coupons `
)

func (c *Coupon) fields() []any {
	return append(c.Terms.fields(), &c.ID, &c.LimitPerBuyer, &c.Supply, &c.Claimed)
}

func (c *Coupon) check(now time.Time) error {
	// RFC 3339 cannot write a later year, so every list with the coupon would fail.
	const lastYear = 9999
	switch {
	case c.StartsAt.Unix() <= 0 || c.StartsAt.Year() > lastYear:
		return fault.Invalid("starts_at", "must be from 1970 to %d, in UTC", lastYear)
	case c.EndsAt.Year() > lastYear:
		return fault.Invalid("ends_at", "must be in %d at the latest, in UTC", lastYear)
	case c.ended(now) || c.ended(c.StartsAt):
		return fault.Invalid("ends_at", "must be in the future, and after starts_at")
	}
	return cmp.Or(
		fault.Text("title", c.Title, 100),
		fault.Range("amount_off", c.AmountOff, 1, money.MaxPrice),
		fault.Range("min_spend", c.MinSpend, 0, money.MaxPrice),
		fault.Range("supply", c.Supply, 1, maxSupply),
		fault.Range("limit_per_buyer", c.LimitPerBuyer, 1, maxPerBuyer),
	)
}

// CreateCoupon adds a coupon, which can be claimed at once.
func CreateCoupon(ctx context.Context, database *db.DB, c Coupon) (Coupon, error) {
	if c.StartsAt.IsZero() {
		c.StartsAt = database.Now()
	}
	c.StartsAt, c.EndsAt = c.StartsAt.UTC().Truncate(time.Millisecond), c.EndsAt.UTC().Truncate(time.Millisecond)
	if err := c.check(database.Now()); err != nil {
		return Coupon{}, err
	}
	return db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (Coupon, error) {
		c.ID = id.Coupon(tx.NewID())
		err := tx.Insert(ctx, "coupons ("+couponColumns+")",
			c.Title, c.AmountOff, c.MinSpend, c.StartsAt, c.EndsAt, c.ID, c.LimitPerBuyer, c.Supply, 0)
		if err != nil {
			return Coupon{}, fmt.Errorf("add coupon: %w", err)
		}
		return c, nil
	})
}

// CloseCoupon gives out no more of a coupon. The copies already claimed stay good.
func CloseCoupon(ctx context.Context, database *db.DB, coupon id.Coupon) (Coupon, error) {
	return db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (Coupon, error) {
		if err := tx.Exec(ctx, `UPDATE coupons SET supply = claimed WHERE id = ?`, coupon); err != nil {
			return Coupon{}, fmt.Errorf("close coupon %s: %w", coupon, err)
		}
		return db.One(ctx, tx, (*Coupon).fields, selectCoupons+`WHERE id = ?`, coupon)
	})
}

// AddSupply changes how many copies there are. It cannot take back claimed ones.
func AddSupply(ctx context.Context, database *db.DB, coupon id.Coupon, delta int) (Coupon, error) {
	return db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (Coupon, error) {
		c, err := db.One(ctx, tx, (*Coupon).fields, selectCoupons+`WHERE id = ?`+tx.ForUpdate(), coupon)
		if err != nil {
			return Coupon{}, err
		}
		if err := fault.Range("delta", delta, c.Claimed-c.Supply, maxSupply-c.Supply); err != nil {
			return Coupon{}, err
		}
		c.Supply += delta
		return c, tx.Exec(ctx, `UPDATE coupons SET supply = ? WHERE id = ?`, c.Supply, coupon)
	})
}

// CouponState is whether buyers can still claim a coupon.
type CouponState string

// The states.
const (
	CouponOpen  CouponState = "open"
	CouponGone  CouponState = "gone"
	CouponEnded CouponState = "ended"
)

func (c *Coupon) state(now time.Time) CouponState {
	switch {
	case c.ended(now):
		return CouponEnded
	case c.Claimed >= c.Supply:
		return CouponGone
	}
	return CouponOpen
}

// CouponFilter narrows a list of coupons. A zero field matches all.
type CouponFilter struct {
	// Text is words that are all in the title.
	Text  string
	State CouponState
}

// Coupons lists coupons, newest first.
func Coupons(ctx context.Context, q db.Querier, now time.Time, f CouponFilter, page db.Page) (db.List[Coupon], error) {
	const running = ` AND (ends_at IS NULL OR ends_at > ?)`
	var where db.Where
	where.AndWords("title", f.Text)
	where.AndIf(f.State == CouponOpen, `claimed < supply`+running, now)
	where.AndIf(f.State == CouponGone, `claimed >= supply`+running, now)
	where.AndIf(f.State == CouponEnded, `ends_at <= ?`, now)
	coupons, err := db.All(ctx, q, (*Coupon).fields, selectCoupons+`WHERE`+where.String()+`AND id < ? ORDER BY id DESC LIMIT ?`,
		where.Args(page.Before(), page.Fetch())...)
	for i := range coupons {
		coupons[i].State = coupons[i].state(now)
	}
	return db.Cut(page, coupons, func(c Coupon) id.Coupon { return c.ID }), err
}

// Claimable lists the coupons that have copies left and have not ended, newest first.
func Claimable(ctx context.Context, q db.Querier, now time.Time, page db.Page) (db.List[Coupon], error) {
	return Coupons(ctx, q, now, CouponFilter{State: CouponOpen}, page)
}
