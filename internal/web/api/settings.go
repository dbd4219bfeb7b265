package api

import (
	"context"
	"net/http"

	"flashmall/internal/catalog"
	"flashmall/internal/id"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
)

func (a *API) settingRoutes() {
	operators := a.as(caller.Operators, "Settings")
	route(operators, "GET /settings", http.StatusOK, "Read the shop's name, logo and shipping fee",
		func(context.Context, *struct{}) (shop.Profile, error) { return a.shop.Profile(), nil })
	route(operators, "PATCH /settings", http.StatusOK, "Change the shop's name, logo or shipping fee",
		func(ctx context.Context, in *body[shop.ProfileEdit]) (shop.Profile, error) {
			return a.shop.EditProfile(ctx, in.Body)
		})
	route(a.as(caller.Operators, "Merchants"), "PATCH /merchants/{id}", http.StatusOK, "Rename a merchant",
		func(ctx context.Context, in *refBody[id.Merchant, naming]) (catalog.Merchant, error) {
			return a.shop.Catalog.RenameMerchant(ctx, in.ID(), in.Body.Name)
		})
}
