package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// SalesCounted announces the SKUs whose sales counts have changed.
const SalesCounted outbox.Topic[[]id.SKU] = "catalog.sales_counted"

// CountSales adds to the SKUs' sales counts.
func CountSales(ctx context.Context, tx *db.Tx, units map[id.SKU]int) error {
	skus := slices.Sorted(maps.Keys(units))
	var rows []any
	for _, sku := range skus {
		rows = append(rows, sku, units[sku])
	}
	if err := tx.Upsert(ctx, "sales_counts (id, units)", "units = units + excluded.units", rows...); err != nil {
		return fmt.Errorf("count sales: %w", err)
	}
	return SalesCounted.Add(ctx, tx, skus)
}

// UnitsSold reads the SKUs' sales counts. It leaves out those that never sold.
func UnitsSold(ctx context.Context, q db.Querier, skus []id.SKU) (map[id.SKU]int, error) {
	sold := map[id.SKU]int{}
	return sold, db.Each(ctx, q, func(row db.Row) error {
		var sku id.SKU
		var units int
		err := row.Scan(&sku, &units)
		sold[sku] = units
		return err
	}, `SELECT id, units FROM sales_counts WHERE id IN (?)`, db.In(skus))
}
