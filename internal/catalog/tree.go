package catalog

import (
	"cmp"
	"context"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// maxDepth is how many levels the tree may have. Paths reads that many.
const maxDepth = 4

// Category is a shelf of the shop. No two categories have the same name.
type Category struct {
	ID       id.Category `json:"id"`
	Name     string      `json:"name"`
	Parent   id.Category `json:"parent_id,omitzero"`
	Position int         `json:"position" doc:"Siblings are shown from the lowest position up, and then by age."`
}

// Branch is a category with all that is under it.
type Branch struct {
	Category
	Children []Branch `json:"children"`
}

// Tree is the top categories.
type Tree []Branch

// Path returns the categories from the top down to the named one, or nil.
func (t Tree) Path(name string) []Branch {
	for _, b := range t {
		if b.Name == name {
			return []Branch{b}
		}
		if below := Tree(b.Children).Path(name); below != nil {
			return append([]Branch{b}, below...)
		}
	}
	return nil
}

// flatten returns the categories in the tree, and how many levels they fill.
func (t Tree) flatten() (ids []id.Category, depth int) {
	for _, b := range t {
		below, levels := Tree(b.Children).flatten()
		ids, depth = append(append(ids, b.ID), below...), max(depth, levels+1)
	}
	return ids, depth
}

func categories(ctx context.Context, q db.Querier, lock string) ([]Category, error) {
	return db.All(ctx, q, func(c *Category) []any { return []any{&c.ID, &c.Name, &c.Parent, &c.Position} },
		`SELECT id, name, parent_id, position FROM categories ORDER BY id`+lock)
}

// grow arranges categories. Those that do not lead up to the top are left out.
func grow(all []Category) Tree {
	children := map[id.Category][]Category{}
	for _, c := range all {
		children[c.Parent] = append(children[c.Parent], c)
	}
	var under func(id.Category) []Branch
	under = func(parent id.Category) []Branch {
		slices.SortStableFunc(children[parent], func(a, b Category) int { return cmp.Compare(a.Position, b.Position) })
		return db.Keys(children[parent], func(c Category) Branch { return Branch{Category: c, Children: under(c.ID)} })
	}
	return under(0)
}

// Paths reads, for each named category, the names from the top down to its own.
func Paths(ctx context.Context, q db.Querier, names []string) (map[string][]string, error) {
	paths := map[string][]string{}
	return paths, db.Each(ctx, q, func(row db.Row) error {
		path := make([]string, maxDepth)
		err := row.Scan(&path[0], &path[1], &path[2], &path[3])
		name := path[maxDepth-1]
		paths[name] = slices.DeleteFunc(path, func(level string) bool { return level == "" })
		return err
	}, `SELECT COALESCE(a.name, ''), COALESCE(b.name, ''), COALESCE(c.name, ''), d.name FROM categories d
		LEFT JOIN categories c ON c.id = d.parent_id
		LEFT JOIN categories b ON b.id = c.parent_id
		LEFT JOIN categories a ON a.id = b.parent_id
		WHERE d.name IN (?)`, db.In(names))
}
