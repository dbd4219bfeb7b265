package catalog

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/fault"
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

// SKUEdit replaces those of a SKU's fields that it has.
type SKUEdit struct {
	Code    *string            `json:"code,omitempty"`
	Price   *money.Amount      `json:"price,omitempty" doc:"Offers and orders keep their prices."`
	Options *map[string]string `json:"options,omitempty"`
	Picture *string            `json:"picture,omitempty"`
	Listed  *bool              `json:"listed,omitempty"`
}

// SKUChange is an edit of one of a product's SKUs.
type SKUChange struct {
	ID id.SKU `json:"id"`
	SKUEdit
}

// Revision is changes to a product that stand or fall together, so that two SKUs can trade their options.
type Revision struct {
	// Product may be nil.
	Product *ProductEdit
	Changed []SKUChange
	// Added get their ids filled in.
	Added []SKU
}

// Revise changes a product and its SKUs.
func (c *Catalog) Revise(ctx context.Context, tx *db.Tx, product id.Product, r Revision) error {
	if len(r.Changed) > maxSKUs {
		return errSKUCount
	}
	if err := lockRow(ctx, tx, "products", int64(product)); err != nil {
		return err
	}
	details, err := Details(ctx, tx, product)
	if err != nil {
		return err
	}
	d := details[product]
	if r.Product != nil {
		if err := c.editProduct(ctx, tx, &d, *r.Product); err != nil {
			return err
		}
	}
	skus := db.ByKey(d.SKUs, func(s SKU) id.SKU { return s.ID })
	for _, change := range r.Changed {
		if skus[change.ID] == nil {
			return fault.Invalid("skus", "must name only this product's SKUs")
		}
		if err := skus[change.ID].edit(ctx, tx, change.SKUEdit); err != nil {
			return err
		}
	}
	if err := CheckVariants(append(d.SKUs, r.Added...)); err != nil {
		return err
	}
	if err := insertSKUs(ctx, tx, product, r.Added); err != nil {
		return err
	}
	return c.changed(ctx, tx, product)
}

// EditSKU changes a SKU.
func (c *Catalog) EditSKU(ctx context.Context, sku id.SKU, edit SKUEdit) error {
	return c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		s, err := db.First(SKUs(ctx, tx, sku))
		if err != nil {
			return err
		}
		return c.Revise(ctx, tx, s.Product, Revision{Changed: []SKUChange{{sku, edit}}})
	})
}

func (c *Catalog) editProduct(ctx context.Context, tx *db.Tx, d *Detail, edit ProductEdit) error {
	*d = edit.onto(*d)
	columns, values, err := c.productRow(ctx, tx, d, edit.Brand, edit.Category)
	if err != nil {
		return err
	}
	if err := tx.Overwrite(ctx, "products", columns, append(values, d.ID)...); err != nil {
		return fmt.Errorf("save product: %w", err)
	}
	return nil
}

// edit needs the lock of the SKU's product.
func (s *SKU) edit(ctx context.Context, tx *db.Tx, edit SKUEdit) error {
	*s = edit.onto(*s)
	if err := s.check(); err != nil {
		return err
	}
	return s.saved(tx.Overwrite(ctx, "skus", []string{"code", "price", "options", "picture", "listed"},
		s.Code, s.Price, db.JSON(s.Options), s.Picture, s.Listed, s.ID))
}

func replace[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
