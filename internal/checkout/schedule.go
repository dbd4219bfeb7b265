package checkout

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// CreateSale adds a sale with no offers yet.
func (s *Service) CreateSale(ctx context.Context, title string, terms sale.Terms) (sale.Sale, error) {
	return db.First(s.PublishSales(ctx, title, []sale.Terms{terms}))
}

// PublishSales adds a sale for each of the terms, or none.
func (s *Service) PublishSales(ctx context.Context, title string, terms []sale.Terms) ([]sale.Sale, error) {
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (sales []sale.Sale, err error) {
		sales = make([]sale.Sale, len(terms))
		for i := 0; i < len(terms) && err == nil; i++ {
			sales[i], err = sale.Create(ctx, tx, title, terms[i])
		}
		return sales, err
	})
}

// EditSale gives a sale that has not started, and all its offers, new terms.
func (s *Service) EditSale(ctx context.Context, target id.Sale, title string, terms sale.Terms) (edited sale.Sale, err error) {
	err = s.beforeStart(ctx, target, func(ctx context.Context, b *books, locked sale.Sale) error {
		edited = locked
		return sale.Revise(ctx, b.tx, &edited, b.offers, title, terms)
	})
	return edited, err
}

// WithdrawSale removes a sale that has not started. Its offers' quotas go back to their SKUs.
func (s *Service) WithdrawSale(ctx context.Context, target id.Sale) error {
	return s.beforeStart(ctx, target, func(ctx context.Context, b *books, _ sale.Sale) error {
		for _, o := range b.offers {
			o.Closed = true
			b.move(stock.Move{SKU: o.SKU, Offer: o.ID, From: stock.Offered, To: stock.Available, Quantity: o.Available, Reason: "quota"})
		}
		return sale.Remove(ctx, b.tx, target)
	})
}

// beforeStart changes a sale with it and all its offers locked, and tells every node and page.
func (s *Service) beforeStart(ctx context.Context, target id.Sale, change func(context.Context, *books, sale.Sale) error) error {
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		locked, err := sale.LockSale(ctx, b.tx, target)
		if err != nil {
			return err
		}
		if !b.tx.Now().Before(locked.StartsAt) {
			return sale.ErrStarted
		}
		placed, err := sale.Placements(ctx, b.tx, []id.Sale{target})
		if err != nil {
			return err
		}
		if err := b.lockOffers(ctx, db.Keys(placed, func(p sale.Placement) id.Offer { return p.Offer })...); err != nil {
			return err
		}
		for _, o := range b.offers {
			// The sale may have started while this waited for the locks, or by another node's clock.
			if o.LastClaim != 0 {
				return sale.ErrStarted
			}
			b.changed[o.ID] = true
		}
		if err := change(ctx, b, locked); err != nil {
			return err
		}
		return s.Catalog.Reoffered(ctx, b.tx, distinct(placed, func(p sale.Placement) id.SKU { return p.SKU }))
	})
	return err
}
