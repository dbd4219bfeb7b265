package checkout

import (
	"cmp"
	"context"
	"slices"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/stock"
)

// NewProduct is a product to create, with its opening stock.
type NewProduct struct {
	Title       string            `json:"title"`
	Brand       string            `json:"brand,omitempty" doc:"A name; created when new."`
	Category    string            `json:"category,omitempty" doc:"A name; created at the top of the tree when new."`
	Merchant    id.Merchant       `json:"merchant_id,omitzero" doc:"By default, the shop itself."`
	Description string            `json:"description,omitempty" doc:"Plain text."`
	Specs       map[string]string `json:"specs,omitempty"`
	Pictures    []string          `json:"pictures,omitempty" doc:"The urls of uploaded pictures; the first is the cover."`
	Listed      *bool             `json:"listed,omitempty" doc:"True by default."`
	SKUs        []NewSKU          `json:"skus"`
}

// NewSKU is a variant to create, with its opening stock.
type NewSKU struct {
	Code    string            `json:"code" doc:"Unique in the shop."`
	Price   money.Amount      `json:"price"`
	Stock   int               `json:"stock"`
	Options map[string]string `json:"options,omitempty"`
	Picture string            `json:"picture,omitempty" doc:"Shown in place of the product's cover."`
	Listed  *bool             `json:"listed,omitempty" doc:"True by default."`
}

func (n NewSKU) sku() catalog.SKU {
	return catalog.SKU{Code: n.Code, Price: n.Price, Options: n.Options, Picture: n.Picture, Listed: n.Listed == nil || *n.Listed}
}

// StockedProduct is a product with its SKUs and their stock.
type StockedProduct struct {
	catalog.Product
	Description string       `json:"description,omitempty" doc:"Lists leave it out."`
	SKUs        []StockedSKU `json:"skus"`
}

// StockedSKU is a SKU with its stock.
type StockedSKU struct {
	catalog.SKU
	Available int `json:"available" doc:"Leaves out the units given to offers."`
	Held      int `json:"held" doc:"In unpaid orders from checkout."`
}

// CreateProduct adds a product, by default on sale at once.
func (s *Service) CreateProduct(ctx context.Context, p NewProduct) (StockedProduct, error) {
	detail := catalog.Detail{Description: p.Description, SKUs: db.Keys(p.SKUs, NewSKU.sku), Product: catalog.Product{
		Merchant: cmp.Or(p.Merchant, catalog.House), Title: p.Title, Brand: p.Brand, Category: p.Category,
		Specs: p.Specs, Pictures: p.Pictures, Listed: p.Listed == nil || *p.Listed,
	}}
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (StockedProduct, error) {
		if err := s.Catalog.Create(ctx, tx, &detail); err != nil {
			return StockedProduct{}, err
		}
		skus, err := openStock(ctx, tx, detail.SKUs, p.SKUs)
		return StockedProduct{Product: detail.Product, Description: detail.Description, SKUs: skus}, err
	})
}

// ProductChange is an edit of a product and its SKUs.
type ProductChange struct {
	catalog.ProductEdit
	SKUs    []catalog.SKUChange `json:"skus,omitempty" doc:"Edits of SKUs that it has. The others stay as they are."`
	NewSKUs []NewSKU            `json:"new_skus,omitempty"`
}

// EditProduct makes all of a change, or none of it.
func (s *Service) EditProduct(ctx context.Context, product id.Product, c ProductChange) error {
	_, err := s.revise(ctx, product, catalog.Revision{Product: &c.ProductEdit, Changed: c.SKUs}, c.NewSKUs...)
	return err
}

// AddSKU adds a variant to a product.
func (s *Service) AddSKU(ctx context.Context, product id.Product, n NewSKU) (StockedSKU, error) {
	return db.First(s.revise(ctx, product, catalog.Revision{}, n))
}

func (s *Service) revise(ctx context.Context, product id.Product, r catalog.Revision, added ...NewSKU) ([]StockedSKU, error) {
	r.Added = db.Keys(added, NewSKU.sku)
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) ([]StockedSKU, error) {
		if err := s.Catalog.Revise(ctx, tx, product, r); err != nil {
			return nil, err
		}
		return openStock(ctx, tx, r.Added, added)
	})
}

// openStock gives SKUs that were just added the stock that was asked for them.
func openStock(ctx context.Context, tx *db.Tx, skus []catalog.SKU, asked []NewSKU) ([]StockedSKU, error) {
	var stocked []StockedSKU
	units := map[id.SKU]int{}
	for i, sku := range skus {
		units[sku.ID] = asked[i].Stock
		stocked = append(stocked, StockedSKU{SKU: sku, Available: asked[i].Stock})
	}
	return stocked, stock.Open(ctx, tx, units)
}

// AdjustStock receives units, or with a negative delta writes available ones
// off. Stock is never set outright, so a stale form cannot undo a sale.
func (s *Service) AdjustStock(ctx context.Context, sku id.SKU, delta int, reason string) error {
	if err := cmp.Or(checkDelta(delta), fault.OptionalText("reason", reason, 200)); err != nil {
		return err
	}
	_, err := s.write(ctx, func(_ context.Context, b *books) error {
		b.move(stock.Move{SKU: sku, From: stock.Outside, To: stock.Available, Quantity: delta, Reason: cmp.Or(reason, "adjusted")})
		return nil
	})
	return err
}

func checkDelta(delta int) error {
	if delta == 0 {
		return fault.Invalid("delta", "must not be 0")
	}
	return fault.Range("delta", delta, -stock.MaxUnits, stock.MaxUnits)
}

// Product reads one product with its stock, listed or not.
func (s *Service) Product(ctx context.Context, product id.Product) (StockedProduct, error) {
	details, err := catalog.Details(ctx, s.DB, product)
	if err != nil {
		return StockedProduct{}, err
	}
	detail, found := details[product]
	if !found {
		return StockedProduct{}, fault.ErrNotFound
	}
	skus, err := s.withStock(ctx, detail.SKUs)
	return StockedProduct{Product: detail.Product, Description: detail.Description, SKUs: skus}, err
}

// SKU reads one SKU with its stock.
func (s *Service) SKU(ctx context.Context, sku id.SKU) (StockedSKU, error) {
	found, err := catalog.SKUs(ctx, s.DB, sku)
	if err != nil {
		return StockedSKU{}, err
	}
	return db.First(s.withStock(ctx, found))
}

// ProductFilter narrows a list of products, also by their stock.
type ProductFilter struct {
	catalog.Filter
	// MaxAvailable matches the products with a listed SKU that has at most so many units available.
	MaxAvailable *int
}

// Products lists products with their stock, newest first.
func (s *Service) Products(ctx context.Context, filter ProductFilter, page db.Page) (db.List[StockedProduct], error) {
	var low []catalog.SKUCondition
	if filter.MaxAvailable != nil {
		// A few SKUs are quickest named outright. When there are many, the newest products soon fill a page.
		const few = 2048
		skus, err := stock.Low(ctx, s.DB, *filter.MaxAvailable, few)
		switch {
		case err != nil:
			return db.List[StockedProduct]{}, err
		case len(skus) < few:
			filter.SKUs = skus
		default:
			low = append(low, stock.AtMost(*filter.MaxAvailable))
		}
	}
	products, err := s.Catalog.ListProducts(ctx, filter.Filter, page, low...)
	if err != nil {
		return db.List[StockedProduct]{}, err
	}
	skus, err := catalog.SKUsOf(ctx, s.DB, db.Keys(products.Items, func(p catalog.Product) id.Product { return p.ID })...)
	if err != nil {
		return db.List[StockedProduct]{}, err
	}
	stocked, err := s.withStock(ctx, skus)
	byProduct := map[id.Product][]StockedSKU{}
	for _, sku := range stocked {
		byProduct[sku.Product] = append(byProduct[sku.Product], sku)
	}
	items := db.Keys(products.Items, func(p catalog.Product) StockedProduct { return StockedProduct{Product: p, SKUs: byProduct[p.ID]} })
	return db.List[StockedProduct]{Items: items, Next: products.Next}, err
}

func (s *Service) withStock(ctx context.Context, skus []catalog.SKU) ([]StockedSKU, error) {
	stocked := make([]StockedSKU, 0, len(skus))
	// A page of products may have more SKUs than one statement takes arguments.
	for chunk := range slices.Chunk(skus, 512) {
		levels, err := stock.Levels(ctx, s.DB, db.Keys(chunk, skuKey))
		if err != nil {
			return nil, err
		}
		for _, sku := range chunk {
			stocked = append(stocked, StockedSKU{SKU: sku, Available: levels[sku.ID].Available, Held: levels[sku.ID].Held})
		}
	}
	return stocked, nil
}

func skuKey(sku catalog.SKU) id.SKU { return sku.ID }
