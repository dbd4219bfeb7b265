package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// ErrCodeTaken refuses a SKU code that is in use.
var ErrCodeTaken = fault.Conflict("code_taken", "another SKU has this code")

// Create adds a product and its SKUs, and fills in their ids.
func (c *Catalog) Create(ctx context.Context, tx *db.Tx, d *Detail) error {
	if err := CheckVariants(d.SKUs); err != nil {
		return err
	}
	columns, values, err := c.productRow(ctx, tx, d, &d.Brand, &d.Category)
	if err != nil {
		return err
	}
	d.ID = id.Product(tx.NewID())
	if err := tx.Insert(ctx, "products ("+strings.Join(columns, ", ")+", id, created_at)", append(values, d.ID, tx.Now())...); err != nil {
		return fmt.Errorf("add product: %w", err)
	}
	if err := insertSKUs(ctx, tx, d.ID, d.SKUs); err != nil {
		return err
	}
	return c.changed(ctx, tx, d.ID)
}

// productRow checks a product and returns what to write. The brand and the category, which it creates
// when new, are among that only when given: a name that was merely read may be in the middle of a rename.
func (c *Catalog) productRow(ctx context.Context, tx *db.Tx, d *Detail, brand, category *string) (columns []string, values []any, err error) {
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	if err := checkMerchant(ctx, tx, d.Merchant); err != nil {
		return nil, nil, err
	}
	columns = []string{"merchant_id", "title", "specs", "pictures", "listed", "description"}
	values = []any{d.Merchant, d.Title, db.JSON(d.Specs), db.JSON(d.Pictures), d.Listed, d.Description}
	var row int64
	if brand != nil {
		row, err = brandNamed(ctx, tx, *brand)
		columns, values = append(columns, "brand_id"), append(values, row)
	}
	if category != nil && err == nil {
		row, err = c.categoryNamed(ctx, tx, *category)
		columns, values = append(columns, "category_id"), append(values, row)
	}
	return columns, values, err
}

func insertSKUs(ctx context.Context, tx *db.Tx, product id.Product, skus []SKU) error {
	for i := range skus {
		skus[i].Product = product
		if err := insertSKU(ctx, tx, &skus[i]); err != nil {
			return err
		}
	}
	return nil
}

func insertSKU(ctx context.Context, tx *db.Tx, sku *SKU) error {
	if err := sku.check(); err != nil {
		return err
	}
	sku.ID = id.SKU(tx.NewID())
	return sku.saved(tx.Insert(ctx, "skus (id, product_id, code, price, options, picture, listed)",
		sku.ID, sku.Product, sku.Code, sku.Price, db.JSON(sku.Options), sku.Picture, sku.Listed))
}

// saved explains the outcome of writing the SKU's row.
func (s *SKU) saved(err error) error {
	switch {
	case errors.Is(err, db.ErrDuplicate):
		return ErrCodeTaken.With("sku_code", s.Code)
	case err != nil:
		return fmt.Errorf("save SKU: %w", err)
	}
	return nil
}

// lockRow keeps a row unchanged until the commit, or returns fault.ErrNotFound.
func lockRow(ctx context.Context, tx *db.Tx, table string, row int64) error {
	_, err := db.Value[int64](ctx, tx, `SELECT id FROM `+table+` WHERE id = ?`+tx.ForUpdate(), row)
	return err
}
