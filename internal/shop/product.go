package shop

import (
	"context"
	"slices"
	"time"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// ProductPage is a product as a shopper sees it.
type ProductPage struct {
	catalog.Product
	Description  string           `json:"description" doc:"Plain text."`
	CategoryPath []string         `json:"category_path" doc:"From the top category down to the product's."`
	SKUs         []Variant        `json:"skus"`
	Options      []catalog.Option `json:"options"`
	ServerTime   time.Time        `json:"server_time" doc:"For a countdown that does not trust the device's clock."`
}

// Variant is a SKU as a shopper sees it.
type Variant struct {
	catalog.SKU
	Available int           `json:"available" doc:"The units to be had at the ordinary price."`
	Offer     *VariantOffer `json:"offer,omitempty" doc:"Its offer in a live sale, or else in the next one."`
}

// VariantOffer is a SKU's place in a sale.
type VariantOffer struct {
	ID       id.Offer     `json:"id"`
	Price    money.Amount `json:"price"`
	State    sale.State   `json:"state"`
	StartsAt time.Time    `json:"starts_at"`
	EndsAt   time.Time    `json:"ends_at"`
}

// ProductPage reads a product with its listed SKUs. One that has none is not found.
// What operators edit comes from the cache, and what buyers change from SQL.
func (s *Shop) ProductPage(ctx context.Context, product id.Product) (ProductPage, error) {
	detail, err := s.Catalog.Detail(ctx, product)
	if err != nil {
		return ProductPage{}, err
	}
	skus := slices.DeleteFunc(slices.Clone(detail.SKUs), func(sku catalog.SKU) bool { return !sku.Listed })
	if !detail.Listed || len(skus) == 0 {
		return ProductPage{}, fault.ErrNotFound
	}
	tree, err := s.Catalog.Tree(ctx)
	if err != nil {
		return ProductPage{}, err
	}
	page := ProductPage{
		Product: detail.Product, Description: detail.Description, Options: catalog.Options(skus), ServerTime: s.Now(),
		CategoryPath: db.Keys(tree.Path(detail.Category), func(b catalog.Branch) string { return b.Name }),
	}
	page.SKUs, err = s.variants(ctx, skus, page.ServerTime)
	return page, err
}

func (s *Shop) variants(ctx context.Context, skus []catalog.SKU, now time.Time) ([]Variant, error) {
	ids := db.Keys(skus, func(sku catalog.SKU) id.SKU { return sku.ID })
	levels, err := stock.Levels(ctx, s.DB, ids)
	if err != nil {
		return nil, err
	}
	sold, err := catalog.UnitsSold(ctx, s.DB, ids)
	if err != nil {
		return nil, err
	}
	ahead, err := sale.Ahead(ctx, s.DB, ids, now)
	if err != nil {
		return nil, err
	}
	offers := map[id.SKU]*VariantOffer{}
	for _, o := range ahead {
		state := o.State(now)
		// An offer that can no longer be won gives way to one that can.
		if shown := offers[o.SKU]; shown == nil || !winnable(shown.State) && winnable(state) {
			offers[o.SKU] = &VariantOffer{ID: o.ID, Price: o.Price, State: state, StartsAt: o.StartsAt, EndsAt: o.EndsAt}
		}
	}
	return db.Keys(skus, func(sku catalog.SKU) Variant {
		sku.UnitsSold = sold[sku.ID]
		return Variant{SKU: sku, Available: levels[sku.ID].Available, Offer: offers[sku.ID]}
	}), nil
}

func winnable(state sale.State) bool { return state == sale.Open || state == sale.Upcoming }
