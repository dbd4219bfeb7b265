package catalog

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Heat says which products are hot.
func (c *Catalog) Heat() *cache.Heat[id.Product] { return c.details.Heat }

// Feature makes the products of SKUs hot, in place of those of the last call.
func (c *Catalog) Feature(ctx context.Context, skus []id.SKU) error {
	var products []id.Product
	for chunk := range slices.Chunk(skus, 1024) {
		found, err := db.Values[id.Product](ctx, c.db, `SELECT product_id FROM skus WHERE id IN (?)`, db.In(chunk))
		if err != nil {
			return fmt.Errorf("read featured products: %w", err)
		}
		products = append(products, found...)
	}
	return c.details.Feature(ctx, products)
}
