package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// Filter narrows a list of products. A zero field matches all.
type Filter struct {
	// Text is words that are all in the title, or a whole SKU code, or the id of a product or a SKU.
	Text     string
	Merchant id.Merchant
	// Brand and Category are names. A category takes in those under it.
	Brand, Category string
	Listed          *bool
	// SKUs, unless nil, matches the products that have one of them listed.
	SKUs []id.SKU
}

// SKUCondition is SQL, with its arguments, about the SKU whose id is in a column.
type SKUCondition func(column string) (string, []any)

// ListProducts lists products, newest first. Each condition must hold for one of a product's listed SKUs.
func (c *Catalog) ListProducts(ctx context.Context, f Filter, page db.Page, conditions ...SKUCondition) (db.List[Product], error) {
	where, err := c.where(ctx, f)
	if err != nil {
		return db.List[Product]{}, err
	}
	for _, condition := range conditions {
		holds, args := condition("s.id")
		where.And(`EXISTS (SELECT 1 FROM skus s WHERE s.product_id = p.id AND `+holds+` AND s.listed = 1)`, args...)
	}
	ids, err := db.Values[id.Product](ctx, c.db,
		`SELECT id FROM products p`+c.db.UseIndex("products_listing")+`WHERE`+where.String()+`AND id < ? ORDER BY id DESC LIMIT ?`,
		where.Args(page.Before(), page.Fetch())...)
	if err != nil {
		return db.List[Product]{}, fmt.Errorf("list products: %w", err)
	}
	products, err := Products(ctx, c.db, ids...)
	slices.SortFunc(products, func(a, b Product) int { return cmp.Compare(b.ID, a.ID) })
	return db.Cut(page, products, func(p Product) id.Product { return p.ID }), err
}

func (c *Catalog) where(ctx context.Context, f Filter) (where db.Where, err error) {
	if err := fault.OptionalText("q", f.Text, 200); err != nil {
		return where, err
	}
	where.AndIf(f.Merchant != 0, `merchant_id = ?`, f.Merchant)
	where.AndIf(f.Brand != "", `brand_id = (SELECT id FROM brands WHERE name = ?)`, f.Brand)
	where.AndIf(f.SKUs != nil, `id IN (SELECT product_id FROM skus WHERE id IN (?) AND listed = 1)`, db.In(f.SKUs))
	if f.Listed != nil {
		where.And(`listed = ?`, *f.Listed)
	}
	if f.Category != "" {
		tree, err := c.Tree(ctx)
		if err != nil {
			return where, err
		}
		var subtree []id.Category
		if path := tree.Path(f.Category); path != nil {
			subtree, _ = Tree{last(path)}.flatten()
		}
		where.And(`category_id IN (?)`, db.In(subtree))
	}
	if text := strings.TrimSpace(f.Text); text != "" {
		number, _ := id.Parse[int64](text) // Other text gives 0, which names nothing.
		named, err := db.Values[int64](ctx, c.db,
			`SELECT product_id FROM skus WHERE code = ? UNION ALL SELECT product_id FROM skus WHERE id = ?`, text, number)
		if err != nil {
			return where, fmt.Errorf("find a SKU: %w", err)
		}
		var title db.Where
		title.AndWords("title", text)
		where.And(title.String()+`OR id IN (?)`, title.Args(db.In(append(named, number)))...)
	}
	return where, nil
}
