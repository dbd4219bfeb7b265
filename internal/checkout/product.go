package checkout

import (
	"cmp"
	"context"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/stock"
)

// NewProduct is a product to create, with its opening stock.
type NewProduct struct {
	Title    string            `json:"title"`
	Brand    string            `json:"brand,omitempty" doc:"A name; created when new."`
	Category string            `json:"category,omitempty" doc:"A name; created when new."`
	Specs    map[string]string `json:"specs,omitempty"`
	SKUs     []NewSKU          `json:"skus"`
	Pictures []string          `json:"-"`
}

// NewSKU is one variant of a NewProduct.
type NewSKU struct {
	Code    string            `json:"code" doc:"Unique in the shop."`
	Price   money.Amount      `json:"price"`
	Stock   int               `json:"stock"`
	Options map[string]string `json:"options,omitempty"`
}

// StockedProduct is a product with its SKUs and their stock.
type StockedProduct struct {
	catalog.Product
	SKUs []StockedSKU `json:"skus"`
}

// StockedSKU is a SKU with its stock.
type StockedSKU struct {
	catalog.SKU
	Available int `json:"available" doc:"Leaves out the units given to offers."`
}

// CreateProduct adds a product, on sale at once.
func (s *Service) CreateProduct(ctx context.Context, p NewProduct) (StockedProduct, error) {
	product := catalog.Product{Merchant: catalog.House, Title: p.Title, Brand: p.Brand, Category: p.Category, Specs: p.Specs, Pictures: p.Pictures}
	skus := make([]catalog.SKU, len(p.SKUs))
	for i, sku := range p.SKUs {
		if err := fault.Range("stock", sku.Stock, 0, stock.MaxUnits); err != nil {
			return StockedProduct{}, err
		}
		skus[i] = catalog.SKU{Code: sku.Code, Price: sku.Price, Options: sku.Options}
	}
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		if err := catalog.Create(ctx, b.tx, &product, skus); err != nil {
			return err
		}
		for i, sku := range skus {
			b.move(stock.Move{SKU: sku.ID, From: stock.Outside, To: stock.Available, Quantity: p.SKUs[i].Stock, Reason: "opening stock"})
		}
		return stock.Open(ctx, b.tx, db.Keys(skus, skuKey))
	})
	created := StockedProduct{Product: product}
	for i, sku := range skus {
		created.SKUs = append(created.SKUs, StockedSKU{SKU: sku, Available: p.SKUs[i].Stock})
	}
	return created, err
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

// SetPrice changes a SKU's ordinary price.
func (s *Service) SetPrice(ctx context.Context, sku id.SKU, price money.Amount) error {
	return s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return catalog.SetPrice(ctx, tx, sku, price) })
}

// SKU reads one SKU with its stock.
func (s *Service) SKU(ctx context.Context, sku id.SKU) (StockedSKU, error) {
	found, err := catalog.SKUs(ctx, s.DB, sku)
	if err != nil {
		return StockedSKU{}, err
	}
	return db.First(s.withStock(ctx, found))
}

// Products lists products with their stock, newest first.
func (s *Service) Products(ctx context.Context, page db.Page) (db.List[StockedProduct], error) {
	products, err := catalog.ListProducts(ctx, s.DB, page)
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
	levels, err := stock.Levels(ctx, s.DB, db.Keys(skus, skuKey))
	if err != nil {
		return nil, err
	}
	return db.Keys(skus, func(sku catalog.SKU) StockedSKU { return StockedSKU{SKU: sku, Available: levels[sku.ID].Available} }), nil
}

func skuKey(sku catalog.SKU) id.SKU { return sku.ID }
