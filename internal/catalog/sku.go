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
	Listed  bool              `json:"listed"`
	// UnitsSold follows the orders by a moment.
	UnitsSold int `json:"units_sold"`
}

func (s *SKU) fields() []any {
	return []any{&s.ID, &s.Product, &s.Code, &s.Price, db.JSON(&s.Options), &s.Listed, &s.UnitsSold}
}

const selectSKUs = `
	SELECT s.id, s.product_id, s.code, s.price, s.options, s.listed, COALESCE(c.units, 0)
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
	products, err := Products(ctx, q, db.Keys(skus, func(s SKU) id.Product { return s.Product })...)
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
	if len(i.Product.Pictures) == 0 {
		return ""
	}
	return i.Product.Pictures[0]
}

// CheckPrice checks a selling price.
func CheckPrice(price money.Amount) error { return fault.Range("price", price, 1, money.MaxPrice) }

// SetPrice changes a SKU's ordinary price. Offers and orders keep theirs.
func SetPrice(ctx context.Context, tx *db.Tx, sku id.SKU, price money.Amount) error {
	if err := CheckPrice(price); err != nil {
		return err
	}
	return tx.UpdateOne(ctx, `UPDATE skus SET price = ? WHERE id = ?`, price, sku)
}

// CountSales adds to the SKUs' sales counts.
func CountSales(ctx context.Context, tx *db.Tx, units map[id.SKU]int) error {
	var rows []any
	for _, sku := range slices.Sorted(maps.Keys(units)) {
		rows = append(rows, sku, units[sku])
	}
	return tx.Upsert(ctx, "sales_counts (id, units)", "units = units + excluded.units", rows...)
}
