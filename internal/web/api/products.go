package api

import (
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/money"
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
		func(ctx context.Context, in *Paging) (List[checkout.StockedProduct], error) {
			return listed(a.shop.Checkout.Products(ctx, in.page()))
		})
	route(operators, "GET /skus/{id}", http.StatusOK, "Read a SKU with its stock",
		func(ctx context.Context, in *Ref[id.SKU]) (checkout.StockedSKU, error) {
			return a.shop.Checkout.SKU(ctx, in.ID())
		})
	route(operators, "PATCH /skus/{id}", http.StatusOK, "Change a SKU's price", a.setPrice)
	route(operators, "POST /skus/{id}/stock", http.StatusOK, "Receive units, or write some off", a.adjustStock)
	route(operators, "GET /skus/{id}/ledger", http.StatusOK, "List the moves of a SKU's units", a.ledger)
}

type priceChange struct {
	Price money.Amount `json:"price"`
}

func (a *API) setPrice(ctx context.Context, in *refBody[id.SKU, priceChange]) (checkout.StockedSKU, error) {
	if err := a.shop.Checkout.SetPrice(ctx, in.ID(), in.Body.Price); err != nil {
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
