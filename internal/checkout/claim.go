package checkout

import (
	"context"
	"maps"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// Claim is one attempt to buy an offer.
type Claim struct {
	order.Identity
	Quantity int
	// AcceptedAt is when the shop took the claim in; the sale's window is judged by it.
	AcceptedAt time.Time
	// Promised means that the buyer may ask after this claim, so even a loss is recorded.
	Promised bool
	// Abandoned means that the claim is in no queue: unless it has a row, it is recorded lost.
	Abandoned bool

	// place is the buyer's place, in a claim that is made for the first in a line.
	place int
}

// Outcome is how a claim ended. The zero value means that it has not.
type Outcome struct {
	Order   id.Order
	Refusal *fault.Error
	// Recorded means that the claim has a row, and so will always end this way.
	Recorded bool
}

// Decision is what one batch of claims came to.
type Decision struct {
	// Outcomes has one for each claim.
	Outcomes []Outcome
	// Offers are the claims' offers as the batch left them.
	Offers []sale.Offer
	// Since has each of those offers' LastClaim from before the batch.
	Since []int64
	// Added has, by offer, the buyer of each row that the batch wrote.
	Added map[id.Offer][]id.Buyer
}

// Claimants spares a batch from looking up the buyers who are new to a locked
// offer, of which it has this many claims. It returns a test that holds for
// every buyer with a row on the offer, or nil when it cannot be sure.
type Claimants func(ctx context.Context, tx *db.Tx, offer *sale.Offer, claims int) (func(id.Buyer) bool, error)

// Decide judges claims in the order given and writes the winners' orders, with
// one lock on each offer.
func Decide(ctx context.Context, tx *db.Tx, rules *Hoarding, claims []Claim, claimants Claimants) (Decision, error) {
	b := newBooks(tx, rules)
	if err := b.lockOffers(ctx, offersOf(claims)...); err != nil {
		return Decision{}, err
	}
	past, err := b.history(ctx, claims, claimants)
	if err != nil {
		return Decision{}, err
	}
	vetting, err := b.vetClaims(ctx, claims)
	if err != nil {
		return Decision{}, err
	}
	locked := slices.Collect(maps.Values(b.offers))
	since := db.Keys(locked, func(o *sale.Offer) int64 { return o.LastClaim })
	d, err := b.decide(ctx, claims, past, vetting)
	if err != nil {
		return Decision{}, err
	}
	changed, err := b.save(ctx)
	for _, o := range changed {
		*b.offers[o.ID] = o
	}
	d.Offers, d.Since = db.Keys(locked, func(o *sale.Offer) sale.Offer { return *o }), since
	return d, err
}

func offersOf(claims []Claim) []id.Offer {
	return distinct(claims, func(c Claim) id.Offer { return c.Offer })
}

// history reads what the claims' buyers have done on the locked offers.
func (b *books) history(ctx context.Context, claims []Claim, claimants Claimants) (history, error) {
	returning, err := b.returningBuyers(ctx, claims, claimants)
	if err != nil {
		return history{}, err
	}
	return readHistory(ctx, b.tx, b.offers, returning, len(claims))
}

// decide is the only way to a flash order, from a race, a waitlist or a draw. It fills in Outcomes and Added.
func (b *books) decide(ctx context.Context, claims []Claim, past history, vetting *Vetting) (Decision, error) {
	d := Decision{Outcomes: make([]Outcome, len(claims)), Added: map[id.Offer][]id.Buyer{}}
	orders := make([]order.Order, 0, len(claims))
	var losses []order.Loss
	// longer are the orders that have more time to pay than their offer says.
	var longer []order.Order
	for i, c := range claims {
		offer := b.offers[c.Offer]
		var outcome Outcome
		if c.place > 0 {
			outcome = b.judgeInLine(past, offer, &c)
		} else if outcome = past.judge(offer, c); vetting != nil && outcome == (Outcome{}) {
			outcome.Refusal = vetting.Refusal(offer, c)
		}
		switch {
		case offer == nil || outcome.Recorded:
		case outcome.Refusal == nil:
			won := b.win(offer, c)
			vetting.count(c.Buyer)
			if c.place > 0 && b.rules.WaitlistPayWithin > offer.PayWithin() {
				longer = append(longer, won)
			}
			orders, d.Added[c.Offer] = append(orders, won), append(d.Added[c.Offer], c.Buyer)
			outcome = past.add(order.Record{Identity: c.Identity, Order: won.ID, Holding: c.Quantity})
		case c.Promised || c.Abandoned:
			losses, d.Added[c.Offer] = append(losses, b.lose(offer, c, outcome.Refusal)), append(d.Added[c.Offer], c.Buyer)
			past.add(order.Record{Identity: c.Identity, Code: outcome.Refusal.Code})
			outcome.Recorded = true
		}
		d.Outcomes[i] = outcome
	}

	if err := order.Insert(ctx, b.tx, orders); err != nil {
		return Decision{}, err
	}
	if err := order.Enlist(ctx, b.tx, longer...); err != nil {
		return Decision{}, err
	}
	return d, order.InsertLosses(ctx, b.tx, losses)
}

func (b *books) win(offer *sale.Offer, c Claim) order.Order {
	offer.LastClaim = b.tx.NewIDAfter(offer.LastClaim)
	offer.WonClaims++
	payWithin := offer.PayWithin()
	if c.place > 0 {
		payWithin = max(payWithin, b.rules.WaitlistPayWithin)
	}
	won := order.Order{
		ID: id.Order(offer.LastClaim), Buyer: c.Buyer, Offer: offer.ID, ClaimKey: c.Key,
		Total: offer.Price.Times(c.Quantity), DueAt: b.tx.Now().Add(payWithin),
		Lines: []order.Line{{SKU: offer.SKU, Merchant: offer.Merchant, Title: offer.Title, Quantity: c.Quantity, Price: offer.Price}},
	}
	b.moveLines(won, stock.Offered, stock.Held, "claimed")
	return won
}

func (b *books) lose(offer *sale.Offer, c Claim, why *fault.Error) order.Loss {
	offer.LastClaim = b.tx.NewIDAfter(offer.LastClaim)
	offer.LostClaims++
	b.changed[offer.ID] = true
	return order.Loss{Identity: c.Identity, ID: offer.LastClaim, Code: why.Code}
}

// Foresee returns what Decide would say of a claim now, with no lock and no
// write. The zero Outcome means that it would win.
func Foresee(ctx context.Context, q db.Querier, c Claim) (Outcome, error) {
	// The offer is read first, so that a win which its counts show is in the history too.
	offer, err := db.First(sale.Offers(ctx, q, c.Offer))
	if err != nil {
		return Outcome{}, err
	}
	past, err := readHistory(ctx, q, map[id.Offer]*sale.Offer{offer.ID: &offer}, []id.Buyer{c.Buyer}, 0)
	if err != nil {
		return Outcome{}, err
	}
	return past.judge(&offer, c), nil
}
