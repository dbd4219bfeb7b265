package catalog

import (
	"context"
	"errors"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// House is the merchant that stands for the shop itself. Its name is empty.
const House id.Merchant = 1

// Merchant is who sells a product, and ships it.
type Merchant struct {
	ID   id.Merchant `json:"id"`
	Name string      `json:"name"`
}

func (m *Merchant) fields() []any { return []any{&m.ID, &m.Name} }

// CreateMerchant adds a merchant.
func (c *Catalog) CreateMerchant(ctx context.Context, name string) (Merchant, error) {
	if err := fault.Text("name", name, maxName); err != nil {
		return Merchant{}, err
	}
	return db.Writing(ctx, c.db, func(ctx context.Context, tx *db.Tx) (Merchant, error) {
		m := Merchant{ID: id.Merchant(tx.NewID()), Name: name}
		return m, tx.Insert(ctx, "merchants (id, name)", m.ID, m.Name)
	})
}

// RenameMerchant renames any merchant but the shop itself.
func (c *Catalog) RenameMerchant(ctx context.Context, merchant id.Merchant, name string) (Merchant, error) {
	if err := fault.Text("name", name, maxName); err != nil {
		return Merchant{}, err
	}
	return Merchant{ID: merchant, Name: name}, c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := tx.UpdateOne(ctx, `UPDATE merchants SET name = ? WHERE id = ? AND id <> ?`, name, merchant, House); err != nil {
			return err
		}
		products, err := db.Values[id.Product](ctx, tx, `SELECT id FROM products WHERE merchant_id = ?`, merchant)
		if err != nil {
			return err
		}
		return c.changed(ctx, tx, products...)
	})
}

// Merchants reads those of the merchants that exist.
func Merchants(ctx context.Context, q db.Querier, ids ...id.Merchant) ([]Merchant, error) {
	return db.All(ctx, q, (*Merchant).fields, `SELECT id, name FROM merchants WHERE id IN (?)`, db.In(ids))
}

// ListMerchants lists merchants, newest first.
func ListMerchants(ctx context.Context, q db.Querier, page db.Page) (db.List[Merchant], error) {
	merchants, err := db.All(ctx, q, (*Merchant).fields,
		`SELECT id, name FROM merchants WHERE id < ? ORDER BY id DESC LIMIT ?`, page.Before(), page.Fetch())
	return db.Cut(page, merchants, func(m Merchant) id.Merchant { return m.ID }), err
}

func checkMerchant(ctx context.Context, q db.Querier, merchant id.Merchant) error {
	_, err := db.First(Merchants(ctx, q, merchant))
	if errors.Is(err, fault.ErrNotFound) {
		return fault.Invalid("merchant_id", "names no merchant")
	}
	return err
}

var errNewCategory = fault.Invalid("category", "must name a category that the shop has")

// MayPlace checks that the merchant by may put a product under an owner and in a
// category: only under themselves, and never in a new category, which every
// buyer would see. For the shop's own staff, by is 0.
func (c *Catalog) MayPlace(ctx context.Context, by, owner id.Merchant, category string) error {
	switch {
	case by == 0:
		return nil
	case owner != by:
		return fault.ErrForbidden.Saying("a merchant's products stay their own")
	case category == "":
		return nil
	}
	_, err := db.Value[id.Category](ctx, c.db, `SELECT id FROM categories WHERE name = ?`, category)
	if errors.Is(err, fault.ErrNotFound) {
		return errNewCategory
	}
	return err
}
