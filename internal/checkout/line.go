package checkout

import (
	"context"
	"errors"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// serveChunk is about 10 ms of work. What a transaction leaves unserved stays the line's, and SweepLines goes on.
const serveChunk = 512

// Joined is how a request for a place in line ended.
type Joined struct {
	Refusal *fault.Error
	// Position is 0 for a buyer who was in the line already.
	Position int
	// Served means that a unit was free, and that the place has become an order.
	Served bool
}

// Join puts buyers at the end of their offers' lines, in the order given. Each
// request is written as a claim, whose quantity means "up to". It also returns the offers that changed.
func Join(ctx context.Context, tx *db.Tx, rules *Hoarding, requests []Claim, claimants Claimants) ([]Joined, []sale.Offer, error) {
	b := newBooks(tx, rules)
	if err := b.lockOffers(ctx, offersOf(requests)...); err != nil {
		return nil, nil, err
	}
	past, err := b.history(ctx, requests, claimants)
	if err != nil {
		return nil, nil, err
	}
	vetting, err := rules.Vet(ctx, tx, b.offers, requests, tx.Now())
	if err != nil {
		return nil, nil, err
	}
	waiting, err := b.alreadyWaiting(ctx, requests)
	if err != nil {
		return nil, nil, err
	}

	results, places := make([]Joined, len(requests)), make([]int, len(requests))
	var added []sale.Waiter
	for i, c := range requests {
		offer, who := b.offers[c.Offer], holder{c.Offer, c.Buyer}
		if results[i].Refusal = b.joinRefusal(past, vetting, offer, c); results[i].Refusal != nil || waiting[who] {
			continue
		}
		added, waiting[who], b.changed[c.Offer] = append(added, offer.Append(c.Buyer, c.Quantity)), true, true
		results[i].Position, places[i] = offer.Waiting, offer.Tail
	}
	if err := sale.InsertWaiters(ctx, tx, added); err != nil {
		return nil, nil, err
	}
	if err := b.serveLines(ctx); err != nil {
		return nil, nil, err
	}
	for i, place := range places {
		results[i].Served = place > 0 && place <= b.offers[requests[i].Offer].Head
	}
	changed, err := b.save(ctx)
	return results, changed, err
}

// joinRefusal lets in those whom nothing but the stock keeps from winning.
func (b *books) joinRefusal(past history, vetting *Vetting, offer *sale.Offer, c Claim) *fault.Error {
	if refusal := past.judge(offer, c).Refusal; refusal != nil && refusal != sale.ErrSoldOut {
		return refusal
	}
	// Whoever joins just after a unit came back gets it. But the line is no way round
	// the gate while the race is on, nor round the hoarding rules, which spare its orders.
	if offer.Free() > 0 && (!offer.RanOut || b.rules.watches()) {
		return sale.ErrInStock
	}
	return vetting.Bar(offer, c)
}

func (b *books) alreadyWaiting(ctx context.Context, requests []Claim) (map[holder]bool, error) {
	waiting := make(map[holder]bool, len(requests))
	for offer, buyers := range buyersByOffer(requests) {
		if b.offers[offer] == nil || b.offers[offer].Waiting == 0 {
			continue
		}
		waiters, err := sale.Waiters(ctx, b.tx, offer, buyers)
		if err != nil {
			return nil, err
		}
		for _, w := range waiters {
			waiting[holder{offer, w.Buyer}] = w.Place > b.offers[offer].Head
		}
	}
	return waiting, nil
}

func buyersByOffer(claims []Claim) map[id.Offer][]id.Buyer {
	buyers := map[id.Offer][]id.Buyer{}
	for _, c := range claims {
		buyers[c.Offer] = append(buyers[c.Offer], c.Buyer)
	}
	return buyers
}

// serveLines claims the locked offers' available units for those who wait, in line order.
func (b *books) serveLines(ctx context.Context) error {
	var claims []Claim
	for _, each := range slices.Sorted(maps.Keys(b.offers)) {
		offer := b.offers[each]
		if !offer.Serving(b.tx.Now()) || len(claims) == serveChunk {
			continue
		}
		next, err := sale.Next(ctx, b.tx, offer, min(offer.Available, serveChunk-len(claims)))
		if err != nil {
			return err
		}
		for _, w := range next {
			claims = append(claims, Claim{Identity: identityOf(w), Quantity: w.Quantity, AcceptedAt: b.tx.Now(), place: w.Place})
		}
	}
	if len(claims) == 0 {
		return nil
	}
	past, err := readHistory(ctx, b.tx, b.offers, buyersOf(claims), len(claims))
	if err != nil {
		return err
	}
	// They were vetted when they joined or entered.
	_, err = b.decide(ctx, claims, past, nil)
	return err
}

// judgeInLine judges the claim of the first in line, for as much of their quantity
// as the stock and their limit allow. Unless the units have run out, their turn is over.
func (b *books) judgeInLine(past history, offer *sale.Offer, c *Claim) Outcome {
	if offer.Available == 0 {
		return Outcome{Refusal: sale.ErrSoldOut}
	}
	offer.Pass(c.place)
	b.changed[offer.ID] = true
	c.Quantity = max(1, min(c.Quantity, offer.Available, offer.LimitPerBuyer-past.holdings[holder{c.Offer, c.Buyer}].units))
	return past.judge(offer.AtHead(), *c)
}

func identityOf(w sale.Waiter) order.Identity {
	return order.Identity{Offer: w.Offer, Buyer: w.Buyer, Key: order.LineKey(w.Place)}
}

// SweepLines serves some of those who are due a unit, and reports whether there may be more.
func (s *Service) SweepLines(ctx context.Context) (bool, error) {
	due, err := sale.Unserved(ctx, s.DB, s.DB.Now(), 32)
	if err != nil || len(due) == 0 {
		return false, err
	}
	changed, err := s.write(ctx, func(ctx context.Context, b *books) error { return b.lockOffers(ctx, due...) })
	return len(changed) > 0, err
}

// Leave takes a buyer out of an offer's line, and succeeds again when repeated. An order that they got stays.
func (s *Service) Leave(ctx context.Context, offer id.Offer, buyer id.Buyer) error {
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		locked, err := b.lockOffer(ctx, offer)
		switch {
		case err != nil || locked.Closed:
			return err
		case locked.Mode == sale.ModeDraw && locked.Stage != sale.Drawn:
			// Success would be untrue: the entry stays, and may become an order.
			return sale.ErrDrawOnly.Saying("an entry stays in its draw; there is a line to leave once the draw is made")
		case locked.Waiting == 0:
			return nil
		}
		w, err := sale.Find(ctx, b.tx, locked, buyer)
		switch {
		case errors.Is(err, sale.ErrNotInLine):
			return nil
		case err != nil || w.Place <= locked.Head:
			return err
		}
		b.changed[offer] = true
		return sale.Leave(ctx, b.tx, locked, w)
	})
	return err
}

// The statuses of a Place.
const (
	InLine     = "waiting"
	Served     = "served"
	LineClosed = "closed"
)

// Place is where a buyer stands in a line.
type Place struct {
	Status   string `json:"status" enum:"waiting,served,closed" doc:"closed: the line ended before their turn."`
	Position int    `json:"position,omitzero" doc:"1 is next."`
	Quantity int    `json:"quantity" doc:"The most units that they asked for."`
	Turn
}

// Turn is the order that a place became.
type Turn struct {
	Order       id.Order     `json:"order_id,omitzero"`
	OrderStatus order.Status `json:"order_status,omitempty"`
}

// PlaceOf reads a buyer's latest place in an offer's line.
func PlaceOf(ctx context.Context, database *db.DB, offer id.Offer, buyer id.Buyer) (Place, error) {
	o, err := db.First(sale.Offers(ctx, database, offer))
	if err != nil {
		return Place{}, err
	}
	w, err := sale.Find(ctx, database, &o, buyer)
	if err != nil {
		return Place{}, err
	}
	return placeOf(ctx, database, &o, w)
}

func placeOf(ctx context.Context, database *db.DB, o *sale.Offer, w sale.Waiter) (place Place, err error) {
	place = Place{Status: LineClosed, Quantity: w.Quantity}
	switch {
	case w.Place <= o.Head:
		outcome, err := Foresee(ctx, database, Claim{Identity: identityOf(w)})
		if err != nil || outcome.Order == 0 {
			return place, err
		}
		placed, err := db.First(order.Find(ctx, database, outcome.Order))
		place.Status, place.Turn = Served, Turn{placed.ID, placed.Status}
		return place, err
	case o.AtHead().State(database.Now()) != sale.Ended:
		place.Status = InLine
		place.Position, err = sale.Position(ctx, database, o, w.Place)
	}
	return place, err
}
