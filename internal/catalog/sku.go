package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// SKU is one variant of a product.
type SKU struct {
	ID      id.SKU            `json:"id"`
	Product id.Product        `json:"product_id"`
	Code    string            `json:"code"`
	Price   money.Amount      `json:"price"`
	Options map[string]string `json:"options,omitempty"`
	Picture string            `json:"picture,omitempty" doc:"Shown in place of the product's cover."`
	Listed  bool              `json:"listed"`
	// UnitsSold follows the orders by a moment, and in a cached SKU by minutes.
	UnitsSold int `json:"units_sold"`
}

func (s *SKU) fields() []any {
	return []any{&s.ID, &s.Product, &s.Code, &s.Price, db.JSON(&s.Options), &s.Picture, &s.Listed, &s.UnitsSold}
}

const selectSKUs = `
	SELECT s.id, s.product_id, s.code, s.price, s.options, s.picture, s.listed, COALESCE(c.units, 0)
	FROM skus s LEFT JOIN sales_counts c ON c.id = s.id `

// SKUs reads those of the SKUs that exist.
func SKUs(ctx context.Context, q db.Querier, ids ...id.SKU) ([]SKU, error) {
	return db.All(ctx, q, (*SKU).fields, selectSKUs+`WHERE s.id IN (?)`, db.In(ids))
}

// SKUsOf reads the SKUs of products, in the order they were added.
func SKUsOf(ctx context.Context, q db.Querier, products ...id.Product) ([]SKU, error) {
	return db.All(ctx, q, (*SKU).fields, selectSKUs+`WHERE s.product_id IN (?) ORDER BY s.id`, db.In(products))
}

// Item is a SKU together with its product.
type Item struct {
	SKU     SKU
	Product Product
	// Listed is true when both are listed. Only then may the item be bought.
	Listed bool
}

// ErrDelisted refuses to sell an item that is not listed.
var ErrDelisted = fault.Conflict("delisted", "this item is not on sale")

// Items reads those of the SKUs that exist, with their products.
func Items(ctx context.Context, q db.Querier, ids ...id.SKU) (map[id.SKU]Item, error) {
	skus, err := SKUs(ctx, q, ids...)
	if err != nil {
		return nil, fmt.Errorf("read SKUs: %w", err)
	}
	products, err := Products(ctx, q, slices.Compact(db.Keys(skus, func(s SKU) id.Product { return s.Product }))...)
	if err != nil {
		return nil, err
	}
	byID := db.ByKey(products, func(p Product) id.Product { return p.ID })
	items := make(map[id.SKU]Item, len(skus))
	for _, sku := range skus {
		product := *byID[sku.Product]
		items[sku.ID] = Item{SKU: sku, Product: product, Listed: sku.Listed && product.Listed}
	}
	return items, nil
}

// Title names the variant as an order shows it: the product, then its option values.
func (i Item) Title() string {
	const longest = 255
	words := []string{i.Product.Title}
	for _, name := range slices.Sorted(maps.Keys(i.SKU.Options)) {
		words = append(words, i.SKU.Options[name])
	}
	title := []rune(strings.Join(words, " "))
	return string(title[:min(len(title), longest)])
}

// Cover is the URL of the item's first picture, or empty.
func (i Item) Cover() string {
	if i.SKU.Picture != "" || len(i.Product.Pictures) == 0 {
		return i.SKU.Picture
	}
	return i.Product.Pictures[0]
}

// CheckPrice checks a selling price.
func CheckPrice(price money.Amount) error { return fault.Range("price", price, 1, money.MaxPrice) }

// SKUIDsOf lists the SKUs of products.
func SKUIDsOf(ctx context.Context, q db.Querier, products ...id.Product) ([]id.SKU, error) {
	return db.Values[id.SKU](ctx, q, `SELECT id FROM skus WHERE product_id IN (?)`, db.In(products))
}

// SKUIDsAfter lists up to limit SKUs in id order, to walk the whole catalog.
func SKUIDsAfter(ctx context.Context, q db.Querier, after id.SKU, limit int) ([]id.SKU, error) {
	return db.Values[id.SKU](ctx, q, `SELECT id FROM skus WHERE id > ? ORDER BY id LIMIT ?`, after, limit)
}

// CountSKUs counts every SKU, listed or not.
func CountSKUs(ctx context.Context, q db.Querier) (int, error) {
	return db.Value[int](ctx, q, `SELECT COUNT(*) FROM skus WHERE product_id <> ?`, reserved)
}
