package catalog

import (
	"context"
	"errors"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// The refusals that brands and categories share.
var (
	ErrNameTaken = fault.Conflict("name_taken", "this name is in use")
	ErrInUse     = fault.Conflict("in_use", "move what it holds elsewhere first")
)

// Brand is a maker's name. No two brands have the same.
type Brand struct {
	ID   id.Brand `json:"id"`
	Name string   `json:"name"`
}

// ListBrands lists brands, newest first: those whose name has the words of text.
func ListBrands(ctx context.Context, q db.Querier, text string, page db.Page) (db.List[Brand], error) {
	var where db.Where
	where.AndWords("CAST(name AS CHAR)", text) // On MySQL a name is bytes, which have no case.
	brands, err := db.All(ctx, q, func(b *Brand) []any { return []any{&b.ID, &b.Name} },
		`SELECT id, name FROM brands WHERE`+where.String()+`AND id < ? ORDER BY id DESC LIMIT ?`, where.Args(page.Before(), page.Fetch())...)
	return db.Cut(page, brands, func(b Brand) id.Brand { return b.ID }), err
}

// CreateBrand adds a brand.
func (c *Catalog) CreateBrand(ctx context.Context, name string) (Brand, error) {
	if err := fault.Text("name", name, maxName); err != nil {
		return Brand{}, err
	}
	return db.Writing(ctx, c.db, func(ctx context.Context, tx *db.Tx) (Brand, error) {
		b := Brand{ID: id.Brand(tx.NewID()), Name: name}
		return b, nameSaved(tx.Insert(ctx, "brands (id, name)", b.ID, b.Name))
	})
}

// RenameBrand renames a brand on all its products.
func (c *Catalog) RenameBrand(ctx context.Context, brand id.Brand, name string) (Brand, error) {
	if err := fault.Text("name", name, maxName); err != nil {
		return Brand{}, err
	}
	return Brand{ID: brand, Name: name}, c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := nameSaved(tx.UpdateOne(ctx, `UPDATE brands SET name = ? WHERE id = ?`, name, brand)); err != nil {
			return err
		}
		products, err := db.Values[id.Product](ctx, tx, `SELECT id FROM products WHERE brand_id = ?`, brand)
		if err != nil {
			return err
		}
		return c.changed(ctx, tx, products...)
	})
}

// DeleteBrand removes a brand that no product has.
func (c *Catalog) DeleteBrand(ctx context.Context, brand id.Brand) error {
	return c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return deleteUnused(ctx, tx, "brands", "brand_id", int64(brand))
	})
}

// deleteUnused deletes first: a product that is taking the row holds its lock, and so is seen.
func deleteUnused(ctx context.Context, tx *db.Tx, table, column string, row int64) error {
	if err := tx.UpdateOne(ctx, `DELETE FROM `+table+` WHERE id = ?`, row); err != nil {
		return err
	}
	users, err := db.Values[int64](ctx, tx, `SELECT id FROM products WHERE `+column+` = ? LIMIT 1`, row)
	if len(users) > 0 {
		return ErrInUse
	}
	return err
}

// brandNamed locks a brand, which it creates when new. No name is id 0.
func brandNamed(ctx context.Context, tx *db.Tx, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	return named(ctx, tx, "brands", name)
}

func named(ctx context.Context, tx *db.Tx, table, name string) (int64, error) {
	if err := tx.Upsert(ctx, table+" (id, name)", "name = name", tx.NewID(), name); err != nil {
		return 0, fmt.Errorf("add to %s: %w", table, err)
	}
	return db.Value[int64](ctx, tx, `SELECT id FROM `+table+` WHERE name = ?`, name)
}

func nameSaved(err error) error {
	if errors.Is(err, db.ErrDuplicate) {
		return ErrNameTaken
	}
	return err
}
