package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// Upsert adds or changes one product and some of its SKUs, as part of an import.
type Upsert struct {
	// ID is zero for a new product, which needs a title and a merchant.
	ID id.Product `json:"id,omitzero"`
	ProductEdit
	SKUs []SKUUpsert `json:"skus,omitempty"`
}

// SKUUpsert adds or changes one SKU.
type SKUUpsert struct {
	// ID is zero for a new SKU, which needs a price and a reserved code.
	ID id.SKU `json:"id,omitzero"`
	SKUEdit
}

// onto returns the product as the edit would leave it.
func (e ProductEdit) onto(d Detail) Detail {
	replace(&d.Title, e.Title)
	replace(&d.Brand, e.Brand)
	replace(&d.Category, e.Category)
	replace(&d.Merchant, e.Merchant)
	replace(&d.Description, e.Description)
	replace(&d.Specs, e.Specs)
	replace(&d.Pictures, e.Pictures)
	replace(&d.Listed, e.Listed)
	return d
}

// onto returns the SKU as the edit would leave it.
func (e SKUEdit) onto(s SKU) SKU {
	replace(&s.Code, e.Code)
	replace(&s.Price, e.Price)
	replace(&s.Options, e.Options)
	replace(&s.Picture, e.Picture)
	replace(&s.Listed, e.Listed)
	return s
}

// Check checks the fields that the edit has.
func (e ProductEdit) Check() error {
	d := e.onto(Detail{Product: Product{Title: "any"}})
	return d.check()
}

// Check checks the fields that the edit has.
func (e SKUEdit) Check() error {
	s := e.onto(SKU{Code: "any", Price: 1})
	return s.check()
}

// CheckSKUCount checks how many SKUs a product would have.
func CheckSKUCount(count int) error {
	if count > maxSKUs {
		return fault.Invalid("product", "would make a product of more than %d SKUs", maxSKUs)
	}
	return nil
}

// CategoryRoom returns a check for the name of each category that an import uses, which
// fails once the new ones are too many. As in MayPlace, by is 0 or a merchant, who may add none.
func CategoryRoom(ctx context.Context, q db.Querier, by id.Merchant) (func(name string) error, error) {
	all, err := categories(ctx, q, "")
	names := db.ByKey(all, func(c Category) string { return c.Name })
	return func(name string) error {
		switch _, known := names[name]; {
		case known:
		case by != 0:
			return errNewCategory
		case len(names) >= maxCategories:
			return errTooManyCategories
		}
		names[name] = nil
		return nil
	}, err
}

// SKUsCoded reads the SKUs that have these codes.
func SKUsCoded(ctx context.Context, q db.Querier, codes []string) ([]SKU, error) {
	return db.All(ctx, q, (*SKU).fields, selectSKUs+`WHERE s.code IN (?) AND s.product_id <> ?`, db.In(codes), reserved)
}

// EachTitle visits all of a merchant's products.
func EachTitle(ctx context.Context, q db.Querier, merchant id.Merchant, visit func(id.Product, string)) error {
	const page = 10_000
	for after := id.Product(0); ; {
		some, err := db.All(ctx, q, func(p *Product) []any { return []any{&p.ID, &p.Title} },
			`SELECT id, title FROM products WHERE id > ? AND merchant_id = ? ORDER BY id LIMIT ?`, after, merchant, page)
		for _, p := range some {
			after = p.ID
			visit(p.ID, p.Title)
		}
		if err != nil || len(some) < page {
			return err
		}
	}
}

// reserved is the product of the rows that only hold a code for an import. Their
// ids are negative, so no list and no request reaches them, but the unique index does.
const reserved id.Product = -1

const skuTarget = "skus (id, product_id, code, price, options, picture, listed)"

// Reserve keeps codes from being taken until UpsertAll uses them, or Unreserve frees them.
func Reserve(ctx context.Context, tx *db.Tx, codes []string) error {
	var rows []any
	for _, code := range codes {
		rows = append(rows, -tx.NewID(), reserved, code, 0, "null", "", false)
	}
	err := tx.Insert(ctx, skuTarget, rows...)
	if errors.Is(err, db.ErrDuplicate) {
		return ErrCodeTaken.Saying("a code in the file has just been given to another SKU; nothing has changed, so import the file again")
	}
	return err
}

// Unreserve frees some reserved codes, and reports whether there were any.
func Unreserve(ctx context.Context, tx *db.Tx) (bool, error) {
	held, err := db.Values[int64](ctx, tx, `SELECT id FROM skus WHERE product_id = ? LIMIT 512`, reserved)
	if err != nil || len(held) == 0 {
		return false, err
	}
	return true, tx.Exec(ctx, `DELETE FROM skus WHERE id IN (?)`, db.In(held))
}

// UpsertAll makes upserts that have been checked, and returns the new SKUs by code. It refuses nothing.
func (c *Catalog) UpsertAll(ctx context.Context, tx *db.Tx, upserts []Upsert) (map[string]id.SKU, error) {
	brands, shelves, err := c.namesIn(ctx, tx, upserts)
	if err != nil {
		return nil, err
	}
	added := map[string]id.SKU{}
	var touched []id.Product
	var newProducts, newSKUs []any
	products, skus := cells{}, cells{}
	for _, r := range upserts {
		d := r.onto(Detail{Product: Product{ID: r.ID, Listed: true}})
		if r.ID == 0 {
			d.ID = id.Product(tx.NewID())
			newProducts = append(newProducts, d.ID, d.Merchant, d.Title, brands[d.Brand], shelves[d.Category],
				db.JSON(d.Specs), db.JSON(d.Pictures), d.Listed, d.Description, tx.Now())
		} else {
			products.set(r.Title != nil, "title", d.Title, d.ID)
			products.set(r.Brand != nil, "brand_id", brands[d.Brand], d.ID)
			products.set(r.Category != nil, "category_id", shelves[d.Category], d.ID)
			products.set(r.Specs != nil, "specs", db.JSON(d.Specs), d.ID)
			products.set(r.Pictures != nil, "pictures", db.JSON(d.Pictures), d.ID)
			products.set(r.Listed != nil, "listed", d.Listed, d.ID)
			products.set(r.Description != nil, "description", d.Description, d.ID)
		}
		touched = append(touched, d.ID)
		for _, e := range r.SKUs {
			s := e.onto(SKU{Listed: true})
			if e.ID == 0 {
				added[s.Code] = id.SKU(tx.NewID())
				newSKUs = append(newSKUs, added[s.Code], d.ID, s.Code, s.Price, db.JSON(s.Options), s.Picture, s.Listed)
				continue
			}
			skus.set(e.Price != nil, "price", s.Price, e.ID)
			skus.set(e.Options != nil, "options", db.JSON(s.Options), e.ID)
			skus.set(e.Picture != nil, "picture", s.Picture, e.ID)
			skus.set(e.Listed != nil, "listed", s.Listed, e.ID)
		}
	}
	for _, write := range []func() error{
		func() error {
			return tx.Insert(ctx, "products (id, merchant_id, title, brand_id, category_id, specs, pictures, listed, description, created_at)", newProducts...)
		},
		func() error { return products.save(ctx, tx, "products") },
		func() error {
			return tx.Exec(ctx, `DELETE FROM skus WHERE code IN (?)`, db.In(slices.Collect(maps.Keys(added))))
		},
		func() error { return tx.Insert(ctx, skuTarget, newSKUs...) },
		func() error { return skus.save(ctx, tx, "skus") },
	} {
		if err := write(); err != nil {
			return nil, fmt.Errorf("import products: %w", err)
		}
	}
	return added, c.changed(ctx, tx, touched...)
}

// namesIn locks the brands and categories that upserts name, and creates those that are new.
func (c *Catalog) namesIn(ctx context.Context, tx *db.Tx, upserts []Upsert) (brands, shelves map[string]int64, err error) {
	brands, shelves = map[string]int64{}, map[string]int64{}
	for _, r := range upserts {
		if r.Brand != nil && brands[*r.Brand] == 0 && err == nil {
			brands[*r.Brand], err = brandNamed(ctx, tx, *r.Brand)
		}
		if r.Category != nil && shelves[*r.Category] == 0 && err == nil {
			// If others have used up the room since the check, the product goes on no shelf.
			if shelves[*r.Category], err = c.categoryNamed(ctx, tx, *r.Category); errors.Is(err, errTooManyCategories) {
				err = nil
			}
		}
	}
	return brands, shelves, err
}

// cells are new values by column, each followed by its row's id. Writing no others keeps an edit made meanwhile.
type cells map[string][]any

func (c cells) set(given bool, column string, value, row any) {
	if given {
		c[column] = append(c[column], value, row)
	}
}

func (c cells) save(ctx context.Context, tx *db.Tx, table string) error {
	for _, column := range slices.Sorted(maps.Keys(c)) {
		if err := tx.Overwrite(ctx, table, []string{column}, c[column]...); err != nil {
			return err
		}
	}
	return nil
}
