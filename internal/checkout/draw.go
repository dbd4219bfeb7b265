package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
)

// sealAfter leaves time for the entries that were accepted just before the end.
const sealAfter = 2 * time.Second

// The refusals of a public value.
var (
	ErrValueTooEarly = fault.Conflict("entries_not_listed", "the public value is taken only once the entries are published")
	ErrValueGiven    = fault.Conflict("value_given", "the sale already has another public value")
	ErrNoValueNamed  = fault.Conflict("no_public_value", "the sale named no public value")
)

// Entered is how a request to enter a draw ended.
type Entered struct {
	Entry   draw.Entry
	Refusal *fault.Error
}

// Enter puts buyers into their offers' draws, each once. Each request is written as a claim.
// It holds the offers' locks, so no entry can follow the seal.
func Enter(ctx context.Context, tx *db.Tx, rules *Hoarding, requests []Claim) ([]Entered, error) {
	b := newBooks(tx, rules)
	if err := b.lockOffers(ctx, offersOf(requests)...); err != nil {
		return nil, err
	}
	vetting, err := rules.Vet(ctx, tx, b.offers, requests, tx.Now())
	if err != nil {
		return nil, err
	}
	results, draws, taken := make([]Entered, len(requests)), map[id.Offer]*sale.Draw{}, map[id.Offer][]id.Buyer{}
	for i, c := range requests {
		if results[i].Refusal = entryRefusal(vetting, b.offers[c.Offer], c); results[i].Refusal != nil {
			continue
		}
		if draws[c.Offer] == nil {
			if draws[c.Offer], err = sale.GetDraw(ctx, tx, c.Offer); err != nil {
				return nil, err
			}
		}
		results[i].Entry, taken[c.Offer] = draws[c.Offer].EntryOf(c.Buyer), append(taken[c.Offer], c.Buyer)
	}
	for offer, buyers := range taken {
		if err := sale.InsertEntries(ctx, tx, offer, buyers); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func entryRefusal(vetting *Vetting, offer *sale.Offer, c Claim) *fault.Error {
	if offer == nil {
		return fault.ErrNotFound
	}
	if refusal := offer.EntryRefusal(c.AcceptedAt); refusal != nil {
		return refusal
	}
	return vetting.Bar(offer, c)
}

// SweepDraws makes some of the draws that are due, and reports whether there may be more.
func (s *Service) SweepDraws(ctx context.Context) (bool, error) {
	const chunk = 64
	due, err := sale.DueDraws(ctx, s.DB, s.DB.Now().Add(-sealAfter), chunk)
	for _, offer := range due {
		if failure := s.makeDraw(ctx, offer); failure != nil {
			err = errors.Join(err, fmt.Errorf("draw offer %s: %w", offer, failure))
		}
	}
	return len(due) == chunk, err
}

// makeDraw takes a draw as far as it can go. Each step is short and builds only on
// what earlier ones committed, so after a crash, or on two nodes at once, the result is the same.
func (s *Service) makeDraw(ctx context.Context, offer id.Offer) error {
	o, d, err := s.advance(ctx, offer, sale.Entering, func(o *sale.Offer, _ *sale.Draw) { o.Stage = sale.Sealed })
	if err != nil || o.Stage != sale.Sealed && o.Stage != sale.Valued {
		return err
	}
	entries, err := d.List(ctx, s.DB)
	if err != nil {
		return err
	}
	digest := draw.Digest(entries)
	// The list must be out before the value is known, or it could be chosen to suit the value.
	if o.Stage == sale.Sealed && o.PublicValueSource != "" && len(entries) > 0 {
		_, _, err := s.advance(ctx, offer, sale.Sealed, func(o *sale.Offer, d *sale.Draw) {
			o.Stage, d.Entries, d.Digest = sale.Listed, len(entries), digest
		})
		return err
	}
	if o.Stage == sale.Valued && digest != d.Digest {
		return errors.New("the entries are not those that were published")
	}
	d.Digest = digest
	if err := d.Stage(ctx, s.DB, entries); err != nil {
		return err
	}
	// The ranking becomes the line, and the winners are simply the first in it.
	_, _, err = s.advance(ctx, offer, o.Stage, func(o *sale.Offer, d *sale.Draw) {
		d.Entries, d.Digest, d.Units = len(entries), digest, o.Available
		o.Stage, o.Tail, o.Waiting = sale.Drawn, len(entries), len(entries)
	})
	return err
}

// advance makes a change to a draw that is still at a stage, and returns the draw either way.
func (s *Service) advance(ctx context.Context, offer id.Offer, from sale.Stage, change func(*sale.Offer, *sale.Draw)) (o *sale.Offer, d *sale.Draw, err error) {
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		if o, err = b.lockOffer(ctx, offer); err != nil {
			return err
		}
		if d, err = sale.GetDraw(ctx, b.tx, offer); err != nil || o.Stage != from || o.Closed {
			return err
		}
		change(o, d)
		b.changed[offer] = true
		return d.Save(ctx, b.tx)
	})
	return o, d, err
}

// SweepSpentDraws closes some of the draws whose lines can get no more, and reports whether there may be more.
func (s *Service) SweepSpentDraws(ctx context.Context) (bool, error) {
	const chunk = 256
	spent, err := sale.SpentDraws(ctx, s.DB, s.DB.Now(), chunk)
	if err != nil || len(spent) == 0 {
		return false, err
	}
	return len(spent) == chunk, s.closeOffers(ctx, spent, (*sale.Offer).Spent)
}

// GivePublicValue lets a sale's draws go on. It cannot be changed, and succeeds again when repeated.
func (s *Service) GivePublicValue(ctx context.Context, target id.Sale, value string) error {
	if err := fault.Text("value", value, 200); err != nil {
		return err
	}
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		named, err := sale.Get(ctx, b.tx, target)
		if err != nil {
			return err
		}
		if named.PublicValueSource == "" {
			return ErrNoValueNamed
		}
		offers, err := sale.Draws(ctx, b.tx, target)
		if err == nil {
			err = b.lockOffers(ctx, offers...)
		}
		for _, o := range b.offers {
			if err == nil && (!o.Closed || o.Stage == sale.Drawn) {
				err = b.giveValue(ctx, o, value)
			}
		}
		return err
	})
	return err
}

func (b *books) giveValue(ctx context.Context, o *sale.Offer, value string) error {
	d, err := sale.GetDraw(ctx, b.tx, o.ID)
	switch {
	case err != nil:
		return err
	case o.Stage == sale.Entering || o.Stage == sale.Sealed:
		return ErrValueTooEarly
	case d.PublicValue != "" && d.PublicValue != value:
		return ErrValueGiven
	case o.Stage != sale.Listed:
		return nil
	}
	o.Stage, d.PublicValue, b.changed[o.ID] = sale.Valued, value, true
	return d.Save(ctx, b.tx)
}

// OwnEntry is a buyer's entry in a draw, and what has come of it.
type OwnEntry struct {
	Entry    draw.Entry `json:"entry"`
	Status   string     `json:"status" enum:"entered,waiting,served,left,closed" doc:"entered lasts until the draw. The rest are of the line that it makes."`
	Rank     int        `json:"rank,omitzero"`
	Winner   bool       `json:"winner" doc:"Whether the entry is among the draw's winners. Others may be served later."`
	Position int        `json:"position,omitzero" doc:"In the line; 1 is next."`
	Turn
}

// EntryOf reads a buyer's entry in an offer's draw.
func EntryOf(ctx context.Context, database *db.DB, offer id.Offer, buyer id.Buyer) (OwnEntry, error) {
	o, err := db.First(sale.Offers(ctx, database, offer))
	if err != nil {
		return OwnEntry{}, err
	}
	entered, err := sale.HasEntered(ctx, database, offer, buyer)
	if err != nil {
		return OwnEntry{}, err
	}
	if !entered {
		return OwnEntry{}, fault.ErrNotFound.Saying("you have no entry in this offer")
	}
	d, err := sale.GetDraw(ctx, database, offer)
	if err != nil {
		return OwnEntry{}, err
	}
	own := OwnEntry{Entry: d.EntryOf(buyer), Status: "entered"}
	if o.Stage != sale.Drawn {
		return own, nil
	}
	rank, left, err := d.RankOf(ctx, database, buyer)
	if own.Status, own.Rank, own.Winner = "left", rank, rank <= d.Units; err != nil || left {
		return own, err
	}
	place, err := placeOf(ctx, database, &o, sale.Waiter{Offer: offer, Buyer: buyer, Place: rank})
	own.Status, own.Position, own.Turn = place.Status, place.Position, place.Turn
	return own, err
}
