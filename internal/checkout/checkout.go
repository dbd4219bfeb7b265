// Package checkout holds the transactions that span capabilities: stocking,
// offering, claiming, placing, cancelling, paying, shipping and refunding.
//
// Each locks offers first, then SKUs' stock, buyers, carts, orders, coupons and
// last points, each in id order. Each moves units through one set of books, so
// the counts and the ledger change together, and reports the offers that it changed.
package checkout

import (
	"context"
	"log/slog"

	"flashmall/internal/cart"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/money"
	"flashmall/internal/payment"
	"flashmall/internal/sale"
	"flashmall/internal/sign"
)

// Service runs the transactions.
type Service struct {
	DB      *db.DB
	Catalog *catalog.Catalog
	Terms   Terms
	// Shipping is the fee of an ordinary order whose goods cost this much.
	Shipping func(goods money.Amount) money.Amount
	Rules    *Hoarding
	Carts    *cart.Store
	// Tokens seals checkout tokens.
	Tokens    *sign.Key
	Providers payment.Providers
	Log       *slog.Logger
	// OffersChanged hears of each commit that changed offers, before its caller does.
	OffersChanged func([]sale.Offer)

	receipts *batcher.Batcher[payment.Payment, payment.Refund]
}

// write runs change with fresh books, gives any units that it freed to those who
// wait for them, and saves the books, all in one transaction. It returns the offers that changed.
func (s *Service) write(ctx context.Context, change func(context.Context, *books) error) ([]sale.Offer, error) {
	changed, err := db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) ([]sale.Offer, error) {
		b := newBooks(tx, s.Rules)
		if err := change(ctx, b); err != nil {
			return nil, err
		}
		if err := b.serveLines(ctx); err != nil {
			return nil, err
		}
		return b.save(ctx)
	})
	if len(changed) > 0 {
		s.OffersChanged(changed)
	}
	return changed, err
}
