package checkout

import (
	"context"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// books gathers what one transaction does to offers and stock, to write each once.
type books struct {
	tx      *db.Tx
	rules   *Hoarding
	offers  map[id.Offer]*sale.Offer
	changed map[id.Offer]bool
	moves   []stock.Move
}

func newBooks(tx *db.Tx, rules *Hoarding) *books {
	return &books{tx: tx, rules: rules, offers: map[id.Offer]*sale.Offer{}, changed: map[id.Offer]bool{}}
}

// lockOffers is a transaction's first step, taken once. It passes over ids that name no offer.
func (b *books) lockOffers(ctx context.Context, ids ...id.Offer) error {
	locked, err := sale.Lock(ctx, b.tx, ids...)
	b.offers = db.ByKey(locked, func(o sale.Offer) id.Offer { return o.ID })
	return err
}

func (b *books) lockOffer(ctx context.Context, offer id.Offer) (*sale.Offer, error) {
	if err := b.lockOffers(ctx, offer); err != nil {
		return nil, err
	}
	if b.offers[offer] == nil {
		return nil, fault.ErrNotFound
	}
	return b.offers[offer], nil
}

// lockOrders locks those of the orders that exist, after the offers and SKUs whose units they hold.
func (b *books) lockOrders(ctx context.Context, ids ...id.Order) ([]order.Order, error) {
	orders, err := order.Find(ctx, b.tx, ids...)
	if err != nil {
		return nil, err
	}
	if err := b.lockOffers(ctx, distinct(orders, func(o order.Order) id.Offer { return o.Offer })...); err != nil {
		return nil, err
	}
	var skus []id.SKU
	for _, o := range orders {
		// A rehearsal's offer may have been erased since its orders were read.
		if offer := b.offers[o.Offer]; offer == nil || !offer.TakesBack() {
			skus = append(skus, db.Keys(o.Lines, func(l order.Line) id.SKU { return l.SKU })...)
		}
	}
	if _, err := stock.Lock(ctx, b.tx, skus); err != nil {
		return nil, err
	}
	return order.Lock(ctx, b.tx, orders)
}

// move notes units changing place, and keeps a locked offer's counts in step.
func (b *books) move(m stock.Move) {
	m = m.Forward()
	if offer := b.offers[m.Offer]; offer != nil {
		*count(offer, m.From) -= m.Quantity
		*count(offer, m.To) += m.Quantity
		b.changed[m.Offer] = true
	}
	b.moves = append(b.moves, m)
}

// count is the offer's own count of a place. The part of its quota that is with the SKU is Returned.
func count(o *sale.Offer, place stock.Place) *int {
	switch place {
	case stock.Offered:
		return &o.Available
	case stock.Held:
		return &o.Held
	case stock.Sold:
		return &o.Sold
	default:
		return &o.Returned
	}
}

// moveLines moves all of an order's units.
func (b *books) moveLines(o order.Order, from, to stock.Place, reason string) {
	for _, line := range o.Lines {
		b.move(stock.Move{SKU: line.SKU, Offer: o.Offer, From: from, To: to, Quantity: line.Quantity, Reason: reason})
	}
}

func (b *books) save(ctx context.Context) ([]sale.Offer, error) {
	if err := stock.Apply(ctx, b.tx, b.moves); err != nil {
		return nil, err
	}
	changed := db.Keys(slices.Sorted(maps.Keys(b.changed)), func(offer id.Offer) sale.Offer { return *b.offers[offer] })
	return changed, sale.Save(ctx, b.tx, changed)
}

// distinct returns the items' non-zero ids, each once, in order.
func distinct[T any, K ~int64](items []T, key func(T) K) []K {
	keys := db.Keys(items, key)
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(k K) bool { return k == 0 })
}
