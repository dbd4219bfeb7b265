package storefront

import (
	"context"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"flashmall/internal/catalog"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// display is a product with its listed SKUs, and the categories that lead to it.
type display struct {
	catalog.Detail
	categories []string
}

func (s *Site) product(ctx context.Context, v *view, ids []int64) (templ.Component, error) {
	details, err := catalog.Details(ctx, s.shop.DB, id.Product(ids[0]))
	if err != nil {
		return nil, err
	}
	d := &display{Detail: details[id.Product(ids[0])]}
	d.SKUs = slices.DeleteFunc(d.SKUs, func(sku catalog.SKU) bool { return !sku.Listed })
	if !d.Listed || len(d.SKUs) == 0 {
		return nil, fault.ErrNotFound
	}
	paths, err := catalog.Paths(ctx, s.shop.DB, []string{d.Category})
	d.categories = paths[d.Category]
	return productPage(v, d), err
}

func (d *display) cover() string { return catalog.Item{SKU: d.SKUs[0], Product: d.Product}.Cover() }

func (s *Site) categories(ctx context.Context, v *view, _ []int64) (templ.Component, error) {
	tree, err := s.shop.Catalog.Tree(ctx)
	return categoriesPage(v, tree), err
}

// filterPath is the search for one brand or category.
func filterPath(filter, name string) string { return "/search?" + url.Values{filter: {name}}.Encode() }
