package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	maxSKUs       = 500
	maxAttributes = 50
)

// ErrCodeTaken refuses a SKU code that is in use.
var ErrCodeTaken = fault.Conflict("code_taken", "another SKU has this code")

// Create adds a product and its SKUs, and fills in their ids.
func Create(ctx context.Context, tx *db.Tx, product *Product, skus []SKU) error {
	if err := check(product, skus); err != nil {
		return err
	}
	brand, err := named(ctx, tx, "brands", product.Brand)
	if err != nil {
		return err
	}
	category, err := named(ctx, tx, "categories", product.Category)
	if err != nil {
		return err
	}
	product.ID, product.Listed = id.Product(tx.NewID()), true
	err = tx.Insert(ctx, "products (id, merchant_id, title, brand_id, category_id, specs, pictures, listed, created_at)",
		product.ID, product.Merchant, product.Title, brand, category, db.JSON(product.Specs), db.JSON(product.Pictures), product.Listed, tx.Now())
	if err != nil {
		return fmt.Errorf("add product: %w", err)
	}

	for i := range skus {
		sku := &skus[i]
		sku.ID, sku.Product, sku.Listed = id.SKU(tx.NewID()), product.ID, true
		err := tx.Insert(ctx, "skus (id, product_id, code, price, options, listed)", sku.ID, sku.Product, sku.Code, sku.Price, db.JSON(sku.Options), sku.Listed)
		if errors.Is(err, db.ErrDuplicate) {
			return ErrCodeTaken.With("sku_code", sku.Code)
		}
		if err != nil {
			return fmt.Errorf("add SKU: %w", err)
		}
	}
	return nil
}

func check(product *Product, skus []SKU) error {
	if len(skus) == 0 || len(skus) > maxSKUs {
		return fault.Invalid("skus", "must hold from 1 to %d SKUs", maxSKUs)
	}
	err := cmp.Or(
		fault.Text("title", product.Title, 200),
		fault.OptionalText("brand", product.Brand, 100),
		fault.OptionalText("category", product.Category, 100),
		checkAttributes("specs", product.Specs),
	)
	for _, sku := range skus {
		err = cmp.Or(err, fault.Text("code", sku.Code, 64), CheckPrice(sku.Price), checkAttributes("options", sku.Options))
	}
	return err
}

func checkAttributes(field string, attributes map[string]string) error {
	if len(attributes) > maxAttributes {
		return fault.Invalid(field, "must hold at most %d names", maxAttributes)
	}
	for name, value := range attributes {
		if err := cmp.Or(fault.Text(field, name, 50), fault.Text(field, value, 200)); err != nil {
			return err
		}
	}
	return nil
}

// named returns the id of a brand or a category, which it creates when new. No name is id 0.
func named(ctx context.Context, tx *db.Tx, table, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	if err := tx.Upsert(ctx, table+" (id, name)", "name = name", tx.NewID(), name); err != nil {
		return 0, fmt.Errorf("add to %s: %w", table, err)
	}
	return db.Value[int64](ctx, tx, `SELECT id FROM `+table+` WHERE name = ?`, name)
}
