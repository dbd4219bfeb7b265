package catalog

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Reoffered tells the pages that show some SKUs that the terms of their offers have changed.
func (c *Catalog) Reoffered(ctx context.Context, tx *db.Tx, skus []id.SKU) error {
	found, err := SKUs(ctx, tx, skus...)
	if err != nil {
		return err
	}
	if err := c.items.Invalidate(ctx, tx, skus...); err != nil {
		return err
	}
	return c.details.Invalidate(ctx, tx, db.Keys(found, func(s SKU) id.Product { return s.Product })...)
}

// Coded returns the SKU of each of the codes that has one.
func Coded(ctx context.Context, q db.Querier, codes []string) (map[string]id.SKU, error) {
	found, err := SKUsCoded(ctx, q, codes)
	ids := make(map[string]id.SKU, len(found))
	for _, sku := range found {
		ids[sku.Code] = sku.ID
	}
	return ids, err
}
