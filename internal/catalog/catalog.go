// Package catalog describes what is for sale: products, their SKUs and prices,
// and the categories, brands and merchants that group them. It knows nothing
// of how many units there are.
//
// Every change goes through a Catalog, which in the same transaction retires
// the cached copies and announces the change. The package's functions read SQL.
package catalog

import (
	"context"
	"slices"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// Changed announces products of which anything has changed, their SKUs included.
const Changed outbox.Topic[[]id.Product] = "catalog.changed"

// treeKey is the one key of the category tree's cache.
const treeKey = "all"

// Catalog changes the catalog, and reads it through the cache.
type Catalog struct {
	db      *db.DB
	details *cache.Cache[id.Product, Detail]
	items   *cache.Cache[id.SKU, Item]
	tree    *cache.Cache[string, Tree]
}

// New adds the catalog's caches to hub.
func New(database *db.DB, hub *cache.Hub) *Catalog {
	return &Catalog{
		db: database,
		details: cache.New(hub, "products", cache.Options{Size: 30_000},
			func(ctx context.Context, ids []id.Product) (map[id.Product]Detail, error) {
				return Details(ctx, database, ids...)
			}),
		items: cache.New(hub, "items", cache.Options{Size: 100_000},
			func(ctx context.Context, ids []id.SKU) (map[id.SKU]Item, error) { return Items(ctx, database, ids...) }),
		tree: cache.New(hub, "categories", cache.Options{Size: 10},
			func(ctx context.Context, _ []string) (map[string]Tree, error) {
				all, err := categories(ctx, database, "")
				return map[string]Tree{treeKey: grow(all)}, err
			}),
	}
}

// Detail returns a product, listed or not, from the cache. The caller must not change it.
func (c *Catalog) Detail(ctx context.Context, product id.Product) (Detail, error) {
	return c.details.Get(ctx, product)
}

// Items is the function Items through the cache. It is not for use in a transaction.
func (c *Catalog) Items(ctx context.Context, ids ...id.SKU) (map[id.SKU]Item, error) {
	return c.items.GetMany(ctx, ids)
}

// Tree returns the categories, from the cache. The caller must not change them.
func (c *Catalog) Tree(ctx context.Context) (Tree, error) { return c.tree.Get(ctx, treeKey) }

// OnProductsChanged has changed called when any node changes products or gives
// one an offer. With all, any product may have changed. changed must not block.
func (c *Catalog) OnProductsChanged(changed func(products []id.Product, all bool)) {
	c.details.Subscribe(changed)
}

// OnItemsChanged is OnProductsChanged by SKU, and is silent about offers.
func (c *Catalog) OnItemsChanged(changed func(skus []id.SKU, all bool)) { c.items.Subscribe(changed) }

// OnTreeChanged has changed called when any node changes the categories. changed must not block.
func (c *Catalog) OnTreeChanged(changed func()) { c.tree.Subscribe(func([]string, bool) { changed() }) }

// Offered tells the pages that show a product that it has a new offer.
func (c *Catalog) Offered(ctx context.Context, tx *db.Tx, product id.Product) error {
	return c.details.Invalidate(ctx, tx, product)
}

// changed ends every transaction that changes products or their SKUs.
func (c *Catalog) changed(ctx context.Context, tx *db.Tx, products ...id.Product) error {
	const chunk = 512
	for some := range slices.Chunk(products, chunk) {
		skus, err := SKUIDsOf(ctx, tx, some...)
		if err != nil {
			return err
		}
		if err := c.items.Invalidate(ctx, tx, skus...); err != nil {
			return err
		}
		if err := c.details.Invalidate(ctx, tx, some...); err != nil {
			return err
		}
		if err := Changed.Add(ctx, tx, some); err != nil {
			return err
		}
	}
	return nil
}
