package checkout

import (
	"cmp"
	"context"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// NewOffer puts a SKU into a sale.
type NewOffer struct {
	Sale          id.Sale
	SKU           id.SKU
	Price         money.Amount
	Quota         int
	LimitPerBuyer int
}

// AddOffer adds an offer, whose quota leaves the SKU's stock.
func (s *Service) AddOffer(ctx context.Context, n NewOffer) (sale.Offer, error) {
	if err := cmp.Or(catalog.CheckPrice(n.Price), fault.Range("quota", n.Quota, 1, stock.MaxUnits)); err != nil {
		return sale.Offer{}, err
	}
	return db.First(s.write(ctx, func(ctx context.Context, b *books) error {
		_, err := sale.LockSale(ctx, b.tx, n.Sale)
		if err == nil {
			_, err = s.addOffer(ctx, b, n)
		}
		return err
	}))
}

// addOffer adds an offer to a locked sale.
func (s *Service) addOffer(ctx context.Context, b *books, n NewOffer) (*sale.Offer, error) {
	items, err := catalog.Items(ctx, b.tx, n.SKU)
	if err != nil {
		return nil, err
	}
	item, found := items[n.SKU]
	if !found {
		return nil, fault.ErrNotFound.Saying("there is no such SKU")
	}
	if !item.Listed {
		return nil, catalog.ErrDelisted
	}
	if err := s.Catalog.Offered(ctx, b.tx, item.Product.ID); err != nil {
		return nil, err
	}
	offer := &sale.Offer{
		Sale: n.Sale, SKU: n.SKU, Merchant: item.Product.Merchant, Title: item.Title(), Price: n.Price, LimitPerBuyer: n.LimitPerBuyer,
	}
	if err := sale.AddOffer(ctx, b.tx, offer); err != nil {
		return nil, err
	}
	b.offers[offer.ID] = offer
	return offer, b.changeQuota(offer, n.Quota)
}

// ChangeQuota moves units from the SKU to the offer, or with a negative delta back.
func (s *Service) ChangeQuota(ctx context.Context, offer id.Offer, delta int) (sale.Offer, error) {
	if err := checkDelta(delta); err != nil {
		return sale.Offer{}, err
	}
	return db.First(s.write(ctx, func(ctx context.Context, b *books) error {
		locked, err := b.lockOffer(ctx, offer)
		if err != nil {
			return err
		}
		return b.changeQuota(locked, delta)
	}))
}

func (b *books) changeQuota(offer *sale.Offer, delta int) error {
	switch {
	case offer.Closed:
		return sale.ErrEnded
	case delta < 0 && offer.Serving(b.tx.Now()):
		return stock.ErrOutOfStock.With("available", 0)
	case offer.Available+delta < 0:
		return stock.ErrOutOfStock.With("available", offer.Available)
	}
	// The quota first grows by units that are still with the SKU, and then they move.
	offer.Quota += delta
	offer.Returned += delta
	offer.RanOut = false
	b.move(stock.Move{SKU: offer.SKU, Offer: offer.ID, From: stock.Available, To: stock.Offered, Quantity: delta, Reason: "quota"})
	return nil
}

// SetPaused stops or resumes an offer's claims. Its orders are untouched.
func (s *Service) SetPaused(ctx context.Context, offer id.Offer, paused bool) (sale.Offer, error) {
	return db.First(s.write(ctx, func(ctx context.Context, b *books) error {
		locked, err := b.lockOffer(ctx, offer)
		if err == nil {
			locked.Paused, b.changed[offer] = paused, true
		}
		return err
	}))
}

// CloseOffers ends offers for good. Their unsold units, and any that come back later, go to the SKU.
func (s *Service) CloseOffers(ctx context.Context, offers []id.Offer) error {
	return s.closeOffers(ctx, offers, func(*sale.Offer) bool { return true })
}

// closeOffers closes those that are over once they are locked, and their lines with them.
func (s *Service) closeOffers(ctx context.Context, offers []id.Offer, over func(*sale.Offer) bool) error {
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		err := b.lockOffers(ctx, offers...)
		for _, o := range b.offers {
			if !o.Closed && over(o) {
				o.Closed, o.Waiting = true, 0
				b.move(stock.Move{SKU: o.SKU, Offer: o.ID, From: stock.Offered, To: stock.Available, Quantity: o.Available, Reason: "sale ended"})
			}
		}
		return err
	})
	return err
}
