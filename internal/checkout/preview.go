package checkout

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/cart"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/order"
	"flashmall/internal/reward"
)

const tokenLife = 30 * time.Minute

// ErrNothingSelected refuses to check out a cart with no selected line.
var ErrNothingSelected = fault.Conflict("nothing_selected", "no line of the cart is selected")

// Choice is what a buyer picks on the confirmation page.
type Choice struct {
	Address id.Address    `json:"address_id,omitzero" doc:"Without one, the preview has no token."`
	Coupon  id.HeldCoupon `json:"coupon_id,omitzero" doc:"The buyer's own."`
	Points  money.Points  `json:"points,omitempty" minimum:"0" doc:"The most to spend; only those needed are."`
	Items   []order.Units `json:"items,omitempty" minItems:"1" maxItems:"100" doc:"Buy these now, and leave the cart alone."`
}

// Preview is a confirmation page.
type Preview struct {
	Token     string     `json:"token,omitempty" doc:"Places this order, once."`
	ExpiresAt time.Time  `json:"expires_at,omitzero"`
	Items     []CartItem `json:"items"`
	order.Breakdown
	Shipping     money.Amount `json:"shipping"`
	Total        money.Amount `json:"total"`
	PointsEarned money.Points `json:"points_earned" doc:"What paying would earn."`

	Addresses     []account.Address   `json:"addresses"`
	Coupons       []reward.HeldCoupon `json:"coupons" doc:"The buyer's that fit this order, the largest first."`
	PointsBalance money.Points        `json:"points_balance"`
	PointsUsable  money.Points        `json:"points_usable" doc:"The most that this order can take."`
}

// Preview prices the selected lines of a buyer's cart, or the items of the choice. It holds nothing.
func (s *Service) Preview(ctx context.Context, who id.Buyer, choice Choice) (Preview, error) {
	lines, err := s.chosenLines(ctx, who, choice.Items)
	if err != nil {
		return Preview{}, err
	}
	var p Preview
	if p.Items, err = s.describe(ctx, lines); err != nil {
		return Preview{}, err
	}
	o := order.Order{Buyer: who, Coupon: choice.Coupon, Lines: db.Keys(p.Items, func(item CartItem) order.Line {
		return order.Line{SKU: item.SKU, Quantity: item.Quantity, Price: item.Price}
	})}
	if err := s.price(ctx, s.DB, s.DB.Now(), &o, choice.Points); err != nil {
		return Preview{}, err
	}
	p.Breakdown, p.Shipping, p.Total, p.PointsEarned = o.Breakdown(), o.Shipping, o.Total, s.Terms.pointsFor(o.Total-o.Shipping)
	if err := s.addOptions(ctx, who, &p); err != nil {
		return Preview{}, err
	}
	switch {
	case choice.Points > p.PointsBalance:
		return Preview{}, reward.ErrPointsUnavailable.With("points", p.PointsBalance)
	case choice.Address == 0:
		return p, nil
	case !slices.ContainsFunc(p.Addresses, func(a account.Address) bool { return a.ID == choice.Address }):
		return Preview{}, fault.ErrNotFound.Saying("there is no such address")
	}
	latest, err := order.Latest(ctx, s.DB, who)
	p.ExpiresAt = s.DB.Now().Add(tokenLife)
	p.Token = intent{
		Buyer: who, Key: rand.Int64(), After: latest, ExpiresMilli: p.ExpiresAt.UnixMilli(), FromCart: choice.Items == nil,
		Address: choice.Address, Coupon: choice.Coupon, Points: p.Points, Total: p.Total,
		Lines: db.Keys(o.Lines, func(l order.Line) intendedLine { return intendedLine{l.SKU, l.Quantity, l.Price} }),
	}.seal(s.Tokens)
	return p, err
}

// chosenLines are the items to buy now, one line to a SKU, or without any the cart's selection.
func (s *Service) chosenLines(ctx context.Context, who id.Buyer, items []order.Units) (lines []cart.Line, err error) {
	var c cart.Cart
	if items == nil {
		if c, err = s.Carts.Get(ctx, cart.Owner{Buyer: who}); err != nil {
			return nil, err
		}
	}
	for _, item := range slices.Backward(items) {
		if err := fault.Range("quantity", item.Quantity, 1, cart.MaxQuantity); err != nil {
			return nil, err
		}
		line := c.Line(item.SKU)
		line.Quantity += item.Quantity
		if err := c.Put(line); err != nil {
			return nil, err
		}
	}
	if lines = c.Selected(); len(lines) == 0 {
		return nil, ErrNothingSelected
	}
	return lines, nil
}

// price sets an order's discounts, shipping and total, for the preview and the submit alike.
func (s *Service) price(ctx context.Context, q db.Querier, now time.Time, o *order.Order, points money.Points) error {
	if points < 0 {
		return fault.Invalid("points", "must not be negative")
	}
	goods, discount := o.Breakdown().Subtotal, money.Amount(0)
	if o.Coupon != 0 {
		coupon, err := reward.Held(ctx, q, now, o.Buyer, o.Coupon)
		if err != nil {
			return err
		}
		if discount, err = coupon.Discount(goods); err != nil {
			return err
		}
	}
	o.Price(discount, points, s.Shipping(goods))
	return nil
}

// addOptions adds what the buyer can choose from.
func (s *Service) addOptions(ctx context.Context, who id.Buyer, p *Preview) error {
	// One page holds any address book.
	addresses, err := account.Addresses(ctx, s.DB, who, db.Page{Limit: 1000})
	if err != nil {
		return err
	}
	balance, err := reward.BalanceOf(ctx, s.DB, who)
	if err != nil {
		return err
	}
	p.Addresses, p.PointsBalance, p.PointsUsable = addresses.Items, balance.Points, min(balance.Points, money.Points(p.Subtotal-p.Discount))
	p.Coupons, err = reward.UsableOn(ctx, s.DB, s.DB.Now(), who, p.Subtotal)
	return err
}
