package reward

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// maxUsable bounds the coupons that a confirmation page offers.
const maxUsable = 50

// The refusals of claiming and spending a coupon.
var (
	ErrCouponsGone       = fault.Conflict("coupons_gone", "this coupon is no longer given out")
	ErrCouponLimit       = fault.Conflict("coupon_limit_reached", "you have claimed as many of this coupon as one buyer may")
	ErrCouponUnavailable = fault.Conflict("coupon_unavailable", "the coupon cannot be used on this order")
)

// State is where a buyer's coupon stands.
type State string

// The states.
const (
	Upcoming State = "upcoming"
	Usable   State = "usable"
	Used     State = "used"
	Expired  State = "expired"
)

// HeldCoupon is one buyer's copy of a coupon.
type HeldCoupon struct {
	ID     id.HeldCoupon `json:"id"`
	Coupon id.Coupon     `json:"coupon_id"`
	Terms
	State State    `json:"state" enum:"upcoming,usable,used,expired"`
	Order id.Order `json:"order_id,omitzero" doc:"The order that it is spent on."`
}

func (h *HeldCoupon) stateAt(now time.Time) State {
	switch {
	case h.Order != 0:
		return Used
	case h.ended(now):
		return Expired
	case now.Before(h.StartsAt):
		return Upcoming
	}
	return Usable
}

// Discount is what the coupon takes off goods of this price, or why it cannot.
func (h *HeldCoupon) Discount(goods money.Amount) (money.Amount, error) {
	switch {
	case h.State != Usable:
		return 0, ErrCouponUnavailable.With("reason", h.State)
	case goods < h.MinSpend:
		return 0, ErrCouponUnavailable.With("reason", "min_spend").With("min_spend", h.MinSpend)
	}
	return min(h.AmountOff, goods), nil
}

func held(ctx context.Context, q db.Querier, now time.Time, clauses string, args ...any) ([]HeldCoupon, error) {
	coupons, err := db.All(ctx, q, func(h *HeldCoupon) []any { return append(h.fields(), &h.ID, &h.Coupon, &h.Order) },
		`SELECT `+termColumns+`, h.id, c.id, h.order_id FROM held_coupons h JOIN coupons c ON c.id = h.coupon_id WHERE h.buyer_id = ? `+clauses,
		args...)
	if err != nil {
		return nil, fmt.Errorf("read a buyer's coupons: %w", err)
	}
	for i := range coupons {
		coupons[i].State = coupons[i].stateAt(now)
	}
	return coupons, nil
}

// Held reads one of a buyer's own coupons.
func Held(ctx context.Context, q db.Querier, now time.Time, who id.Buyer, coupon id.HeldCoupon) (HeldCoupon, error) {
	return db.First(held(ctx, q, now, `AND h.id = ?`, who, coupon))
}

// AllHeld lists a buyer's coupons, newest first.
func AllHeld(ctx context.Context, q db.Querier, now time.Time, who id.Buyer, page db.Page) (db.List[HeldCoupon], error) {
	coupons, err := held(ctx, q, now, `AND h.id < ? ORDER BY h.id DESC LIMIT ?`, who, page.Before(), page.Fetch())
	return db.Cut(page, coupons, func(h HeldCoupon) id.HeldCoupon { return h.ID }), err
}

// UsableOn returns a buyer's best coupons for goods of this price, the largest first.
func UsableOn(ctx context.Context, q db.Querier, now time.Time, who id.Buyer, goods money.Amount) ([]HeldCoupon, error) {
	return held(ctx, q, now, `
		AND h.order_id = 0 AND min_spend <= ? AND starts_at <= ? AND (ends_at IS NULL OR ends_at > ?)
		ORDER BY amount_off DESC, h.id LIMIT ?`, who, goods, now, now, maxUsable)
}

// Claim gives a buyer a copy of a coupon.
func Claim(ctx context.Context, database *db.DB, who id.Buyer, coupon id.Coupon) (HeldCoupon, error) {
	return db.Writing(ctx, database, func(ctx context.Context, tx *db.Tx) (HeldCoupon, error) {
		c, err := db.One(ctx, tx, (*Coupon).fields, selectCoupons+`WHERE id = ?`+tx.ForUpdate(), coupon)
		if err != nil {
			return HeldCoupon{}, err
		}
		copies, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM held_coupons WHERE buyer_id = ? AND coupon_id = ?`, who, coupon)
		switch {
		case err != nil:
			return HeldCoupon{}, fmt.Errorf("count the copies of coupon %s: %w", coupon, err)
		case copies >= c.LimitPerBuyer:
			return HeldCoupon{}, ErrCouponLimit
		case c.Claimed >= c.Supply || c.ended(tx.Now()):
			return HeldCoupon{}, ErrCouponsGone
		}
		h := HeldCoupon{ID: id.HeldCoupon(tx.NewID()), Coupon: coupon, Terms: c.Terms}
		h.State = h.stateAt(tx.Now())
		if err := tx.Exec(ctx, `UPDATE coupons SET claimed = claimed + 1 WHERE id = ?`, coupon); err != nil {
			return HeldCoupon{}, fmt.Errorf("claim coupon %s: %w", coupon, err)
		}
		return h, tx.Insert(ctx, "held_coupons (id, coupon_id, buyer_id, order_id, created_at)", h.ID, coupon, who, 0, tx.Now())
	})
}

// SpendCoupon ties a coupon to an order. Of several callers exactly one succeeds.
func SpendCoupon(ctx context.Context, tx *db.Tx, coupon id.HeldCoupon, order id.Order) error {
	changed, err := tx.Update(ctx, `UPDATE held_coupons SET order_id = ? WHERE id = ? AND order_id = 0`, order, coupon)
	if err != nil {
		return fmt.Errorf("spend coupon %s: %w", coupon, err)
	}
	if changed == 0 {
		return ErrCouponUnavailable.With("reason", Used)
	}
	return nil
}

// ReturnCoupons makes the coupons of orders that were undone unspent again.
func ReturnCoupons(ctx context.Context, tx *db.Tx, coupons []id.HeldCoupon) error {
	if len(coupons) == 0 {
		return nil
	}
	if err := tx.Exec(ctx, `UPDATE held_coupons SET order_id = 0 WHERE id IN (?)`, db.In(coupons)); err != nil {
		return fmt.Errorf("return coupons: %w", err)
	}
	return nil
}
