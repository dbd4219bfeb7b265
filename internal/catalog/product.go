package catalog

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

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

const (
	productColumns = `p.id, p.merchant_id, p.title, COALESCE(b.name, ''), COALESCE(c.name, ''), p.specs, p.pictures, p.listed`
	fromProducts   = ` FROM products p LEFT JOIN brands b ON b.id = p.brand_id LEFT JOIN categories c ON c.id = p.category_id `
	selectProducts = `SELECT ` + productColumns + fromProducts
)

// Detail is all that the catalog knows of a product.
type Detail struct {
	Product
	// Description is plain text. Only a Detail has it, because it may be long.
	Description string `json:"description"`
	SKUs        []SKU  `json:"skus"`
}

// Details reads those of the products that exist, listed or not.
func Details(ctx context.Context, q db.Querier, ids ...id.Product) (map[id.Product]Detail, error) {
	details, err := db.All(ctx, q, func(d *Detail) []any { return append(d.fields(), &d.Description) },
		`SELECT `+productColumns+`, p.description`+fromProducts+`WHERE p.id IN (?)`, db.In(ids))
	if err != nil {
		return nil, fmt.Errorf("read products: %w", err)
	}
	skus, err := SKUsOf(ctx, q, ids...)
	if err != nil {
		return nil, fmt.Errorf("read SKUs: %w", err)
	}
	byProduct := map[id.Product][]SKU{}
	for _, sku := range skus {
		byProduct[sku.Product] = append(byProduct[sku.Product], sku)
	}
	byID := make(map[id.Product]Detail, len(details))
	for _, d := range details {
		d.SKUs = byProduct[d.ID]
		byID[d.ID] = d
	}
	return byID, nil
}

// Products reads those of the products that exist.
func Products(ctx context.Context, q db.Querier, ids ...id.Product) ([]Product, error) {
	products, err := db.All(ctx, q, (*Product).fields, selectProducts+`WHERE p.id IN (?)`, db.In(ids))
	if err != nil {
		return nil, fmt.Errorf("read products: %w", err)
	}
	return products, nil
}
