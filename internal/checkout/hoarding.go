package checkout

import (
	"context"
	"errors"
	"slices"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// Hoarding are the shop's rules against holding units without paying. Each is a flag of "flashmall serve".
type Hoarding struct {
	MaxUnpaid         int           `group:"Hoarding" help:"The most unpaid flash orders that a buyer may have, over all offers (default: no cap)."`
	CoolOffAfter      int           `group:"Hoarding" placeholder:"LAPSES" help:"Cool off a buyer who lets this many flash orders lapse within --lapse-window (default: never)."`
	LapseWindow       time.Duration `group:"Hoarding" default:"168h" help:"How long a lapse counts towards a cool-off."`
	CoolOff           time.Duration `group:"Hoarding" default:"24h" help:"How long after the last lapse such a buyer is kept from sales."`
	WaitlistPayWithin time.Duration `group:"Hoarding" help:"The time to pay an order from a waitlist or a draw, if it is longer than the sale's."`
}

// Check reports the first rule that cannot work.
func (h *Hoarding) Check() error {
	const year = 365 * 24 * time.Hour
	switch {
	case h.MaxUnpaid < 0 || h.CoolOffAfter < 0:
		return errors.New("--max-unpaid and --cool-off-after must not be negative")
	case min(h.LapseWindow, h.CoolOff) < time.Second || max(h.LapseWindow, h.CoolOff) > year:
		return errors.New("--lapse-window and --cool-off must be from 1s to 8760h")
	case h.WaitlistPayWithin < 0 || h.WaitlistPayWithin > sale.MaxPayWithin:
		return errors.New("--waitlist-pay-within must be from 0 to 168h")
	}
	return nil
}

func (h *Hoarding) watches() bool { return h.MaxUnpaid > 0 || h.CoolOffAfter > 0 }

// Vets reports whether it matters to an offer who the buyer is.
func (h *Hoarding) Vets(o *sale.Offer) bool {
	return h.watches() || o.InvitedOnly || o.MinAccountAgeSeconds > 0
}

// coolsUntil is when the cool-off that these lapses earned ends, if they earned one.
func (h *Hoarding) coolsUntil(lapses []time.Time) time.Time {
	if h.CoolOffAfter == 0 || len(lapses) < h.CoolOffAfter {
		return time.Time{}
	}
	lapses = slices.SortedFunc(slices.Values(lapses), time.Time.Compare)
	last := lapses[len(lapses)-1]
	if last.Sub(lapses[len(lapses)-h.CoolOffAfter]) >= h.LapseWindow {
		return time.Time{}
	}
	return last.Add(h.CoolOff)
}

// Vetting is what keeps some buyers from some offers. A nil one keeps nobody.
type Vetting struct {
	rules    *Hoarding
	conducts map[id.Buyer]order.Conduct
	invited  map[invite]bool
}

type invite struct {
	sale  id.Sale
	buyer id.Buyer
}

// Vet reads what the rules in use need to know of the claims' buyers. With none in use, it reads nothing.
func (h *Hoarding) Vet(ctx context.Context, q db.Querier, offers map[id.Offer]*sale.Offer, claims []Claim, now time.Time) (*Vetting, error) {
	needed := false
	for _, o := range offers {
		needed = needed || h.Vets(o)
	}
	if !needed {
		return nil, nil
	}
	v, guests := &Vetting{rules: h, invited: map[invite]bool{}}, map[id.Sale][]id.Buyer{}
	for _, c := range claims {
		if o := offers[c.Offer]; o != nil && o.InvitedOnly {
			guests[o.Sale] = append(guests[o.Sale], c.Buyer)
		}
	}
	for each, buyers := range guests {
		invited, err := sale.Invited(ctx, q, each, buyers)
		if err != nil {
			return nil, err
		}
		for _, buyer := range invited {
			v.invited[invite{each, buyer}] = true
		}
	}
	var err error
	if h.watches() {
		v.conducts, err = order.Conducts(ctx, q, buyersOf(claims), now.Add(-h.LapseWindow-h.CoolOff))
	}
	return v, err
}

func buyersOf(claims []Claim) []id.Buyer {
	return distinct(claims, func(c Claim) id.Buyer { return c.Buyer })
}

// vetClaims is Vet for claims that may win. Only a cap spans offers, so only a cap needs the buyers' locks.
func (b *books) vetClaims(ctx context.Context, claims []Claim) (*Vetting, error) {
	if b.rules.MaxUnpaid > 0 {
		if err := account.LockAll(ctx, b.tx, buyersOf(claims)); err != nil {
			return nil, err
		}
	}
	return b.rules.Vet(ctx, b.tx, b.offers, claims, b.tx.Now())
}

// Bar is why a buyer may take no part in an offer, or nil.
func (v *Vetting) Bar(o *sale.Offer, c Claim) *fault.Error {
	if v == nil {
		return nil
	}
	if o.InvitedOnly && !v.invited[invite{o.Sale, c.Buyer}] {
		return sale.ErrNotInvited
	}
	if until := c.Buyer.MadeAt().Add(o.MinAccountAge()); o.MinAccountAgeSeconds > 0 && c.AcceptedAt.Before(until) {
		return sale.ErrAccountTooNew.With("until", until)
	}
	if until := v.rules.coolsUntil(v.conducts[c.Buyer].Lapses); c.AcceptedAt.Before(until) {
		return sale.ErrCoolingOff.With("until", until)
	}
	return nil
}

// Refusal is why a claim that the offer would let win must not, or nil.
func (v *Vetting) Refusal(o *sale.Offer, c Claim) *fault.Error {
	refusal := v.Bar(o, c)
	if refusal == nil && v != nil && v.rules.MaxUnpaid > 0 && v.conducts[c.Buyer].Unpaid >= v.rules.MaxUnpaid {
		return sale.ErrTooManyUnpaid
	}
	return refusal
}

// count takes in a buyer's new order.
func (v *Vetting) count(buyer id.Buyer) {
	if v != nil && v.conducts != nil {
		conduct := v.conducts[buyer]
		conduct.Unpaid++
		v.conducts[buyer] = conduct
	}
}
