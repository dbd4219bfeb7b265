package shop

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale"
)

// maxFeatured bounds the offers that are hot only because of their sale, and so their products.
const maxFeatured = 10_000

// hotKeys are what the shop needs to serve a crowd that reads one thing.
type hotKeys struct {
	offers *cache.Heat[id.Offer]
	// pages spare SQL the stock of a busy product.
	pages *cache.Cache[id.Product, ProductPage]
}

func (s *Shop) watchHotKeys() {
	s.hot.offers = cache.NewHeat[id.Offer](s.Caches, "offers")
	s.hot.pages = cache.New(s.Caches, "product-stock", cache.Options{Levels: cache.ProcessOnly, Size: 1024, TTL: 250 * time.Millisecond},
		func(ctx context.Context, products []id.Product) (map[id.Product]ProductPage, error) {
			pages := map[id.Product]ProductPage{}
			for _, product := range products {
				if page, err := s.ProductPage(ctx, product); err == nil {
					pages[product] = page
				} else if !errors.Is(err, fault.ErrNotFound) {
					return nil, err
				}
			}
			return pages, nil
		})
	s.Catalog.OnTreeChanged(s.hot.pages.ForgetAll)
	s.Catalog.OnProductsChanged(func(products []id.Product, all bool) {
		if all {
			s.hot.pages.ForgetAll()
		}
		s.hot.pages.Forget(products...)
	})
}

// ReadProduct is ProductPage for the public, and reports whether the product is hot.
// While a crowd reads it, its stock and offers may be a quarter of a second old.
func (s *Shop) ReadProduct(ctx context.Context, product id.Product) (page ProductPage, hot bool, err error) {
	heat := s.Catalog.Heat()
	if !heat.Busy(product) {
		page, err = s.ProductPage(ctx, product)
		return page, heat.Hot(product), err
	}
	heat.Count(product)
	page, err = s.hot.pages.Peek(ctx, product)
	page.ServerTime = s.Now()
	return page, true, err
}

// ReadOffer counts a public read of an offer, and reports whether the offer is hot.
func (s *Shop) ReadOffer(o *sale.Offer, now time.Time) (hot bool) {
	s.hot.offers.Count(o.ID)
	return o.Featured(now) || s.hot.offers.Busy(o.ID)
}

// FeatureSaleItems makes the offers and products of live and coming sales hot.
func (s *Shop) FeatureSaleItems(ctx context.Context) error {
	if s.Settings.Role == RoleWorker {
		return nil
	}
	features, err := sale.Features(ctx, s.DB, s.Now(), maxFeatured)
	if err != nil {
		return err
	}
	err = s.hot.offers.Feature(ctx, db.Keys(features, func(f sale.Feature) id.Offer { return f.Offer }))
	if err != nil || !s.Settings.Role.Does(RoleShop) {
		return err
	}
	return s.Catalog.Feature(ctx, db.Keys(features, func(f sale.Feature) id.SKU { return f.SKU }))
}
