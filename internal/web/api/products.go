package api

import (
	"cmp"
	"context"
	"net/http"

	"flashmall/internal/catalog"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/shop"
	"flashmall/internal/stock"
	"flashmall/internal/web/caller"
)

func (a *API) productRoutes() {
	sellers := a.as(caller.Operators|caller.Merchants, "Products")
	route(sellers, "POST /products", http.StatusCreated, "Add a product, on sale at once", a.createProduct)
	route(sellers, "GET /products", http.StatusOK, "List products with their stock",
		func(ctx context.Context, in *productPaging) (List[checkout.StockedProduct], error) {
			return listed(a.shop.Checkout.Products(ctx, in.filter(ctx), in.page()))
		})
	route(sellers, "GET /products/{id}", http.StatusOK, "Read a product with its stock, listed or not",
		func(ctx context.Context, in *Ref[id.Product]) (checkout.StockedProduct, error) {
			if err := a.reachProduct(ctx, in.ID()); err != nil {
				return checkout.StockedProduct{}, err
			}
			return a.shop.Checkout.Product(ctx, in.ID())
		})
	route(sellers, "PATCH /products/{id}", http.StatusOK, "Change a product and its SKUs, all or nothing", a.editProduct)
	route(sellers, "POST /products/{id}/skus", http.StatusCreated, "Add a SKU to a product",
		func(ctx context.Context, in *refBody[id.Product, checkout.NewSKU]) (checkout.StockedSKU, error) {
			if err := a.reachProduct(ctx, in.ID()); err != nil {
				return checkout.StockedSKU{}, err
			}
			return a.shop.Checkout.AddSKU(ctx, in.ID(), in.Body)
		})
	route(sellers, "GET /skus/{id}", http.StatusOK, "Read a SKU with its stock",
		func(ctx context.Context, in *Ref[id.SKU]) (checkout.StockedSKU, error) { return a.ownSKU(ctx, in.ID()) })
	route(sellers, "PATCH /skus/{id}", http.StatusOK, "Change a SKU, or list or delist it", a.editSKU)
	route(sellers, "POST /skus/{id}/stock", http.StatusOK, "Receive units, or write some off", a.adjustStock)
	route(sellers, "GET /skus/{id}/ledger", http.StatusOK, "List the moves of a SKU's units", a.ledger)

	route(a.as(caller.Public, "Products"), "GET /products/{id}", http.StatusOK, "Read a product with its options, stock and offers",
		func(ctx context.Context, in *Ref[id.Product]) (shop.ProductPage, error) {
			page, hot, err := a.shop.ReadProduct(ctx, in.ID())
			if hot && err == nil {
				caller.Share(caller.From(ctx).Reply.Set)
			}
			return page, err
		})
	a.categoryRoutes()
	a.brandRoutes()
	a.merchantRoutes()
	a.pictureRoutes()
	a.searchRoutes()
}

// reachProduct returns fault.ErrNotFound unless the product exists within the caller's scope.
func (a *API) reachProduct(ctx context.Context, product id.Product) error {
	p, err := db.First(catalog.Products(ctx, a.shop.DB, product))
	return cmp.Or(err, caller.From(ctx).Reach(p.Merchant))
}

// ownSKU reads a SKU within the caller's scope.
func (a *API) ownSKU(ctx context.Context, sku id.SKU) (checkout.StockedSKU, error) {
	found, err := a.shop.Checkout.SKU(ctx, sku)
	if err == nil {
		err = a.reachProduct(ctx, found.Product)
	}
	return found, err
}

func (a *API) createProduct(ctx context.Context, in *body[checkout.NewProduct]) (checkout.StockedProduct, error) {
	in.Body.Merchant = cmp.Or(in.Body.Merchant, scopeOf(ctx))
	if err := a.shop.Catalog.MayPlace(ctx, scopeOf(ctx), in.Body.Merchant, in.Body.Category); err != nil {
		return checkout.StockedProduct{}, err
	}
	return a.shop.Checkout.CreateProduct(ctx, in.Body)
}

func (a *API) editProduct(ctx context.Context, in *refBody[id.Product, checkout.ProductChange]) (checkout.StockedProduct, error) {
	scope := scopeOf(ctx)
	err := cmp.Or(a.reachProduct(ctx, in.ID()), a.shop.Catalog.MayPlace(ctx, scope, valueOr(in.Body.Merchant, scope), valueOr(in.Body.Category, "")))
	if err != nil {
		return checkout.StockedProduct{}, err
	}
	if err := a.shop.Checkout.EditProduct(ctx, in.ID(), in.Body); err != nil {
		return checkout.StockedProduct{}, err
	}
	return a.shop.Checkout.Product(ctx, in.ID())
}

func (a *API) editSKU(ctx context.Context, in *refBody[id.SKU, catalog.SKUEdit]) (checkout.StockedSKU, error) {
	if _, err := a.ownSKU(ctx, in.ID()); err != nil {
		return checkout.StockedSKU{}, err
	}
	if err := a.shop.Catalog.EditSKU(ctx, in.ID(), in.Body); err != nil {
		return checkout.StockedSKU{}, err
	}
	return a.shop.Checkout.SKU(ctx, in.ID())
}

type stockChange struct {
	Delta  int    `json:"delta"`
	Reason string `json:"reason,omitempty"`
}

func (a *API) adjustStock(ctx context.Context, in *refBody[id.SKU, stockChange]) (checkout.StockedSKU, error) {
	if _, err := a.ownSKU(ctx, in.ID()); err != nil {
		return checkout.StockedSKU{}, err
	}
	if err := a.shop.Checkout.AdjustStock(ctx, in.ID(), in.Body.Delta, in.Body.Reason); err != nil {
		return checkout.StockedSKU{}, err
	}
	return a.shop.Checkout.SKU(ctx, in.ID())
}

func (a *API) ledger(ctx context.Context, in *refPaging[id.SKU]) (List[stock.Entry], error) {
	if _, err := a.ownSKU(ctx, in.ID()); err != nil {
		return List[stock.Entry]{}, err
	}
	return listed(stock.Ledger(ctx, a.shop.DB, in.ID(), in.page()))
}
