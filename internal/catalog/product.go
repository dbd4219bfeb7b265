// Package catalog describes what is for sale: products, their SKUs and prices.
// It knows nothing of how many units there are.
package catalog

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// House is the merchant that stands for the shop itself.
const House id.Merchant = 1

// Product is a thing for sale.
type Product struct {
	ID       id.Product        `json:"id"`
	Merchant id.Merchant       `json:"merchant_id"`
	Title    string            `json:"title"`
	Brand    string            `json:"brand,omitempty"`
	Category string            `json:"category,omitempty"`
	Specs    map[string]string `json:"specs,omitempty"`
	// Pictures are URLs; the first is the cover.
	Pictures []string `json:"pictures,omitempty"`
	Listed   bool     `json:"listed"`
}

func (p *Product) fields() []any {
	return []any{&p.ID, &p.Merchant, &p.Title, &p.Brand, &p.Category, db.JSON(&p.Specs), db.JSON(&p.Pictures), &p.Listed}
}

const selectProducts = `
	SELECT p.id, p.merchant_id, p.title, COALESCE(b.name, ''), COALESCE(c.name, ''), p.specs, p.pictures, p.listed
	FROM products p LEFT JOIN brands b ON b.id = p.brand_id LEFT JOIN categories c ON c.id = p.category_id `

// Products reads those of the products that exist.
func Products(ctx context.Context, q db.Querier, ids ...id.Product) ([]Product, error) {
	products, err := db.All(ctx, q, (*Product).fields, selectProducts+`WHERE p.id IN (?)`, db.In(ids))
	if err != nil {
		return nil, fmt.Errorf("read products: %w", err)
	}
	return products, nil
}

// ListProducts lists products, newest first.
func ListProducts(ctx context.Context, q db.Querier, page db.Page) (db.List[Product], error) {
	products, err := db.All(ctx, q, (*Product).fields,
		selectProducts+`WHERE p.id < ? ORDER BY p.id DESC LIMIT ?`, page.Before(), page.Fetch())
	return db.Cut(page, products, func(p Product) id.Product { return p.ID }), err
}
