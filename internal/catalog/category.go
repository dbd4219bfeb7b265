package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const maxCategories = 10_000

var errTooManyCategories = fault.Invalid("category", "cannot be added: a shop has at most %d", maxCategories)

// CreateCategory adds a category, and returns it with its id.
func (c *Catalog) CreateCategory(ctx context.Context, category Category) (Category, error) {
	err := c.changeTree(ctx, func(ctx context.Context, tx *db.Tx, all []Category) error {
		if len(all) >= maxCategories {
			return errTooManyCategories
		}
		category.ID = id.Category(tx.NewID())
		if err := category.check(append(all, category)); err != nil {
			return err
		}
		return nameSaved(tx.Insert(ctx, "categories (id, name, parent_id, position)", category.ID, category.Name, category.Parent, category.Position))
	})
	return category, err
}

// CategoryEdit replaces those of a category's fields that it has. A zero Parent is the top.
type CategoryEdit struct {
	Name     *string
	Parent   *id.Category
	Position *int
}

// EditCategory renames or moves a category, with all that is under it.
func (c *Catalog) EditCategory(ctx context.Context, category id.Category, edit CategoryEdit) (after Category, err error) {
	err = c.changeTree(ctx, func(ctx context.Context, tx *db.Tx, all []Category) error {
		at := slices.IndexFunc(all, func(c Category) bool { return c.ID == category })
		if at < 0 {
			return fault.ErrNotFound
		}
		before := all[at]
		subtree, _ := Tree{last(grow(all).Path(before.Name))}.flatten()
		replace(&all[at].Name, edit.Name)
		replace(&all[at].Parent, edit.Parent)
		replace(&all[at].Position, edit.Position)
		after = all[at]
		if err := after.check(all); err != nil {
			return err
		}
		err := tx.Overwrite(ctx, "categories", []string{"name", "parent_id", "position"}, after.Name, after.Parent, after.Position, category)
		if err != nil || after.Name == before.Name && after.Parent == before.Parent {
			return nameSaved(err)
		}
		products, err := db.Values[id.Product](ctx, tx, `SELECT id FROM products WHERE category_id IN (?)`, db.In(subtree))
		if err != nil {
			return err
		}
		return c.changed(ctx, tx, products...)
	})
	return after, err
}

func last(path []Branch) Branch { return path[len(path)-1] }

// DeleteCategory removes a category that holds neither products nor categories.
func (c *Catalog) DeleteCategory(ctx context.Context, category id.Category) error {
	return c.changeTree(ctx, func(ctx context.Context, tx *db.Tx, all []Category) error {
		if category != 0 && slices.ContainsFunc(all, func(c Category) bool { return c.Parent == category }) {
			return ErrInUse
		}
		return deleteUnused(ctx, tx, "categories", "category_id", int64(category))
	})
}

// changeTree locks every category, so that two moves cannot together close a loop.
func (c *Catalog) changeTree(ctx context.Context, change func(context.Context, *db.Tx, []Category) error) error {
	return c.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		all, err := categories(ctx, tx, tx.ForUpdate())
		if err != nil {
			return err
		}
		if err := change(ctx, tx, all); err != nil {
			return err
		}
		return c.tree.Invalidate(ctx, tx, treeKey)
	})
}

// check takes all the categories as they would be with this one.
func (c Category) check(all []Category) error {
	switch reached, depth := grow(all).flatten(); {
	case len(reached) < len(all):
		return fault.Invalid("parent_id", "must name a category that is not this one, nor under it")
	case depth > maxDepth:
		return fault.Invalid("parent_id", "would make the tree more than %d levels deep", maxDepth)
	}
	return cmp.Or(fault.Text("name", c.Name, maxName), fault.Range("position", c.Position, -1_000_000, 1_000_000))
}

// categoryNamed locks a category, which it creates at the top when new. No name is id 0.
func (c *Catalog) categoryNamed(ctx context.Context, tx *db.Tx, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	category, err := db.Value[int64](ctx, tx, `SELECT id FROM categories WHERE name = ?`+tx.ForUpdate(), name)
	if !errors.Is(err, fault.ErrNotFound) {
		return category, err
	}
	count, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM categories`)
	if err != nil {
		return 0, err
	}
	if count >= maxCategories {
		return 0, errTooManyCategories
	}
	if err := c.tree.Invalidate(ctx, tx, treeKey); err != nil {
		return 0, err
	}
	return named(ctx, tx, "categories", name)
}
