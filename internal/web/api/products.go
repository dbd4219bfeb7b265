package api

import (
	"context"
	"net/http"

	"flashmall/internal/catalog"
	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/shop"
	"flashmall/internal/stock"
	"flashmall/internal/web/caller"
)

func (a *API) productRoutes() {
	operators := a.as(caller.Operators, "Products")
	route(operators, "POST /products", http.StatusCreated, "Add a product, on sale at once",
		func(ctx context.Context, in *body[checkout.NewProduct]) (checkout.StockedProduct, error) {
			return a.shop.Checkout.CreateProduct(ctx, in.Body)
		})
	route(operators, "GET /products", http.StatusOK, "List products with their stock",
		func(ctx context.Context, in *productPaging) (List[checkout.StockedProduct], error) {
			return listed(a.shop.Checkout.Products(ctx, in.filter(ctx), in.page()))
		})
	route(operators, "GET /products/{id}", http.StatusOK, "Read a product with its stock, listed or not",
		func(ctx context.Context, in *Ref[id.Product]) (checkout.StockedProduct, error) {
			return a.shop.Checkout.Product(ctx, in.ID())
		})
	route(operators, "PATCH /products/{id}", http.StatusOK, "Change a product, or list or delist it", a.editProduct)
	route(operators, "POST /products/{id}/skus", http.StatusCreated, "Add a SKU to a product",
		func(ctx context.Context, in *refBody[id.Product, checkout.NewSKU]) (checkout.StockedSKU, error) {
			return a.shop.Checkout.AddSKU(ctx, in.ID(), in.Body)
		})
	route(operators, "GET /skus/{id}", http.StatusOK, "Read a SKU with its stock",
		func(ctx context.Context, in *Ref[id.SKU]) (checkout.StockedSKU, error) {
			return a.shop.Checkout.SKU(ctx, in.ID())
		})
	route(operators, "PATCH /skus/{id}", http.StatusOK, "Change a SKU, or list or delist it", a.editSKU)
	route(operators, "POST /skus/{id}/stock", http.StatusOK, "Receive units, or write some off", a.adjustStock)
	route(operators, "GET /skus/{id}/ledger", http.StatusOK, "List the moves of a SKU's units", a.ledger)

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

func (a *API) editProduct(ctx context.Context, in *refBody[id.Product, catalog.ProductEdit]) (checkout.StockedProduct, error) {
	if err := a.shop.Catalog.EditProduct(ctx, in.ID(), in.Body); err != nil {
		return checkout.StockedProduct{}, err
	}
	return a.shop.Checkout.Product(ctx, in.ID())
}

func (a *API) editSKU(ctx context.Context, in *refBody[id.SKU, catalog.SKUEdit]) (checkout.StockedSKU, error) {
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
	if err := a.shop.Checkout.AdjustStock(ctx, in.ID(), in.Body.Delta, in.Body.Reason); err != nil {
		return checkout.StockedSKU{}, err
	}
	return a.shop.Checkout.SKU(ctx, in.ID())
}

func (a *API) ledger(ctx context.Context, in *refPaging[id.SKU]) (List[stock.Entry], error) {
	if _, err := a.shop.Checkout.SKU(ctx, in.ID()); err != nil {
		return List[stock.Entry]{}, err
	}
	return listed(stock.Ledger(ctx, a.shop.DB, in.ID(), in.page()))
}
