package api

import (
	"context"
	"net/http"

	"flashmall/internal/catalog"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

func (a *API) categoryRoutes() {
	const tag = "Categories and brands"
	route(a.as(caller.Public, tag), "GET /categories", http.StatusOK, "Read the whole category tree",
		func(ctx context.Context, _ *struct{}) (List[catalog.Branch], error) {
			tree, err := a.shop.Catalog.Tree(ctx)
			return List[catalog.Branch]{Items: tree}, err
		})
	operators := a.as(caller.Operators, tag)
	route(operators, "POST /categories", http.StatusCreated, "Add a category",
		func(ctx context.Context, in *body[newCategory]) (catalog.Category, error) {
			return a.shop.Catalog.CreateCategory(ctx, catalog.Category{Name: in.Body.Name, Parent: in.Body.Parent, Position: in.Body.Position})
		})
	route(operators, "PATCH /categories/{id}", http.StatusOK, "Rename or move a category", a.editCategory)
	action(operators, "DELETE /categories/{id}", "Remove an empty category",
		func(ctx context.Context, in *Ref[id.Category]) error {
			return a.shop.Catalog.DeleteCategory(ctx, in.ID())
		})
}

type newCategory struct {
	Name     string      `json:"name" doc:"Unique in the shop."`
	Parent   id.Category `json:"parent_id,omitzero"`
	Position int         `json:"position,omitempty"`
}

type categoryChange struct {
	Name     *string `json:"name,omitempty"`
	Parent   *string `json:"parent_id,omitempty" doc:"Empty moves it to the top."`
	Position *int    `json:"position,omitempty"`
}

func (a *API) editCategory(ctx context.Context, in *refBody[id.Category, categoryChange]) (catalog.Category, error) {
	edit := catalog.CategoryEdit{Name: in.Body.Name, Position: in.Body.Position}
	if parent := in.Body.Parent; parent != nil {
		if edit.Parent = new(optionalID[id.Category](*parent)); *edit.Parent == 0 && *parent != "" {
			return catalog.Category{}, fault.Invalid("parent_id", "must be an id, or empty")
		}
	}
	return a.shop.Catalog.EditCategory(ctx, in.ID(), edit)
}

type naming struct {
	Name string `json:"name"`
}

type brandQuery struct {
	Paging
	Text string `query:"q" maxLength:"100" doc:"Words of the name."`
}

func (a *API) brandRoutes() {
	const tag = "Categories and brands"
	operators := a.as(caller.Operators, tag)
	for _, g := range []group{a.as(caller.Public, tag), operators} {
		route(g, "GET /brands", http.StatusOK, "List brands",
			func(ctx context.Context, in *brandQuery) (List[catalog.Brand], error) {
				return listed(catalog.ListBrands(ctx, a.shop.DB, in.Text, in.page()))
			})
	}
	route(operators, "POST /brands", http.StatusCreated, "Add a brand",
		func(ctx context.Context, in *body[naming]) (catalog.Brand, error) {
			return a.shop.Catalog.CreateBrand(ctx, in.Body.Name)
		})
	route(operators, "PATCH /brands/{id}", http.StatusOK, "Rename a brand",
		func(ctx context.Context, in *refBody[id.Brand, naming]) (catalog.Brand, error) {
			return a.shop.Catalog.RenameBrand(ctx, in.ID(), in.Body.Name)
		})
	action(operators, "DELETE /brands/{id}", "Remove a brand that no product has",
		func(ctx context.Context, in *Ref[id.Brand]) error { return a.shop.Catalog.DeleteBrand(ctx, in.ID()) })
}

func (a *API) merchantRoutes() {
	operators := a.as(caller.Operators, "Merchants")
	route(operators, "POST /merchants", http.StatusCreated, "Add a merchant",
		func(ctx context.Context, in *body[naming]) (catalog.Merchant, error) {
			return a.shop.Catalog.CreateMerchant(ctx, in.Body.Name)
		})
	route(a.as(caller.Staff, "Merchants"), "GET /merchants", http.StatusOK, "List merchants, or to a merchant only themselves; the one with id 1 and no name is the shop itself",
		func(ctx context.Context, in *Paging) (List[catalog.Merchant], error) {
			if own := scopeOf(ctx); own != 0 {
				merchants, err := catalog.Merchants(ctx, a.shop.DB, own)
				return List[catalog.Merchant]{Items: merchants}, err
			}
			return listed(catalog.ListMerchants(ctx, a.shop.DB, in.page()))
		})
}
