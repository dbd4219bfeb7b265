package catalog

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// ProductEdit replaces those of a product's fields that it has.
type ProductEdit struct {
	Title       *string            `json:"title,omitempty"`
	Brand       *string            `json:"brand,omitempty" doc:"A name; created when new. Empty for none."`
	Category    *string            `json:"category,omitempty" doc:"A name; created when new. Empty for none."`
	Merchant    *id.Merchant       `json:"merchant_id,omitempty" doc:"Offers and orders that exist keep their merchant."`
	Description *string            `json:"description,omitempty"`
	Specs       *map[string]string `json:"specs,omitempty"`
	Pictures    *[]string          `json:"pictures,omitempty"`
	Listed      *bool              `json:"listed,omitempty" doc:"False takes all its SKUs off sale."`
}

// EditProduct changes a product.
func (c *Catalog) EditProduct(ctx context.Context, product id.Product, edit ProductEdit) error {
	return c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := lockRow(ctx, tx, "products", int64(product)); err != nil {
			return err
		}
		details, err := Details(ctx, tx, product)
		if err != nil {
			return err
		}
		d := details[product]
		replace(&d.Title, edit.Title)
		replace(&d.Brand, edit.Brand)
		replace(&d.Category, edit.Category)
		replace(&d.Merchant, edit.Merchant)
		replace(&d.Description, edit.Description)
		replace(&d.Specs, edit.Specs)
		replace(&d.Pictures, edit.Pictures)
		replace(&d.Listed, edit.Listed)
		columns, values, err := c.productRow(ctx, tx, &d, edit.Brand, edit.Category)
		if err != nil {
			return err
		}
		if err := tx.Overwrite(ctx, "products", columns, append(values, product)...); err != nil {
			return fmt.Errorf("save product: %w", err)
		}
		return c.changed(ctx, tx, product)
	})
}

// SKUEdit replaces those of a SKU's fields that it has.
type SKUEdit struct {
	Code    *string            `json:"code,omitempty"`
	Price   *money.Amount      `json:"price,omitempty" doc:"Offers and orders keep their prices."`
	Options *map[string]string `json:"options,omitempty"`
	Picture *string            `json:"picture,omitempty"`
	Listed  *bool              `json:"listed,omitempty"`
}

// EditSKU changes a SKU.
func (c *Catalog) EditSKU(ctx context.Context, sku id.SKU, edit SKUEdit) error {
	return c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := lockRow(ctx, tx, "skus", int64(sku)); err != nil {
			return err
		}
		s, err := db.First(SKUs(ctx, tx, sku))
		if err != nil {
			return err
		}
		replace(&s.Code, edit.Code)
		replace(&s.Price, edit.Price)
		replace(&s.Options, edit.Options)
		replace(&s.Picture, edit.Picture)
		replace(&s.Listed, edit.Listed)
		if err := s.check(); err != nil {
			return err
		}
		err = tx.Overwrite(ctx, "skus", []string{"code", "price", "options", "picture", "listed"},
			s.Code, s.Price, db.JSON(s.Options), s.Picture, s.Listed, sku)
		if err != nil {
			return s.saved(err)
		}
		return c.changed(ctx, tx, s.Product)
	})
}

func replace[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
