package shop

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"flashmall/internal/blob"
	"flashmall/internal/catalog"
	"flashmall/internal/catalog/picture"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/search"
	"flashmall/internal/stock"
)

// CatalogSettings say where pictures and the search index are kept.
type CatalogSettings struct {
	Pictures string          `placeholder:"s3://BUCKET/PREFIX" help:"Keep pictures in a bucket, or in a folder. By default they are in the data folder, or with --database in the database."`
	Search   search.Settings `embed:""`
}

// openCatalog starts the catalog, its pictures and its search.
func (s *Shop) openCatalog(ctx context.Context) (err error) {
	s.Catalog = catalog.New(s.DB, s.Caches)

	var store blob.Store = blob.Table{DB: s.DB}
	if s.Settings.Pictures != "" || !s.DB.Shared() {
		if store, err = blob.Open(cmp.Or(s.Settings.Pictures, s.Folder), s.Settings.S3); err != nil {
			return fmt.Errorf("--pictures: %w", err)
		}
	}
	s.Pictures = picture.NewAlbum(store)

	catalog.Changed.Handle(s.Outbox, search.ProductsChanged)
	catalog.SalesCounted.Handle(s.Outbox, search.SKUsChanged)
	stock.Turned.Handle(s.Outbox, search.SKUsChanged)
	s.Search, err = OpenSearch(ctx, s.Settings.Search, s.Stores)
	return err
}

// OpenSearch returns the search of the shop in stores.
func OpenSearch(ctx context.Context, settings search.Settings, stores Stores) (*search.Service, error) {
	if settings.Folder == "" && stores.Folder != "" {
		settings.Folder = filepath.Join(stores.Folder, "search")
	}
	return search.Open(ctx, settings, stores.DB, searchSource{stores.DB})
}

// KeepsSearchIndex reports whether this node writes an index: the server's if it is a worker, or its own if it searches.
func (s *Shop) KeepsSearchIndex() bool {
	if s.Search.Shared() {
		return s.Settings.Role.Does(RoleWorker)
	}
	return s.Settings.Role.Does(RoleShop)
}

// searchSource makes documents of the catalog and its stock. It reads SQL, since a cache may be behind the feed.
type searchSource struct{ db *db.DB }

func (s searchSource) Count(ctx context.Context) (int, error) { return catalog.CountSKUs(ctx, s.db) }

func (s searchSource) After(ctx context.Context, sku id.SKU, limit int) ([]id.SKU, error) {
	return catalog.SKUIDsAfter(ctx, s.db, sku, limit)
}

func (s searchSource) Of(ctx context.Context, products []id.Product) ([]id.SKU, error) {
	return catalog.SKUIDsOf(ctx, s.db, products...)
}

func (s searchSource) Read(ctx context.Context, skus []id.SKU) ([]search.Document, error) {
	items, err := catalog.Items(ctx, s.db, skus...)
	if err != nil {
		return nil, err
	}
	levels, err := stock.Levels(ctx, s.db, skus)
	if err != nil {
		return nil, err
	}
	categories := db.Keys(skus, func(sku id.SKU) string { return items[sku].Product.Category })
	slices.Sort(categories)
	paths, err := catalog.Paths(ctx, s.db, slices.Compact(categories))
	if err != nil {
		return nil, err
	}
	documents := make([]search.Document, 0, len(items))
	for _, sku := range skus {
		item, found := items[sku]
		if !found {
			continue
		}
		p := item.Product
		documents = append(documents, search.Document{
			SKU: sku, Product: p.ID, Title: p.Title, Name: item.Title(), Price: item.SKU.Price, Picture: item.Cover(),
			Brand: p.Brand, Categories: paths[p.Category], Specs: p.Specs, Options: item.SKU.Options,
			InStock: levels[sku] != nil && levels[sku].Available > 0, UnitsSold: item.SKU.UnitsSold, Listed: item.Listed,
		})
	}
	return documents, nil
}
