package api

import (
	"context"
	"net/http"
	"strconv"

	"flashmall/internal/money"
	"flashmall/internal/search"
	"flashmall/internal/web/caller"
)

func (a *API) searchRoutes() {
	route(a.as(caller.Public, "Products"), "GET /search", http.StatusOK, "Find SKUs by keywords and filters", a.search)
}

type searchQuery struct {
	Keywords   string       `query:"q" doc:"Chinese or English. Without it, every listed SKU matches."`
	Brands     []string     `query:"brand,explode" doc:"Any of these."`
	Categories []string     `query:"category,explode" doc:"In or under any of these."`
	Specs      []string     `query:"spec,explode" doc:"A spec or an option, as name:value. Values of one name are alternatives."`
	MinPrice   money.Amount `query:"min_price"`
	MaxPrice   money.Amount `query:"max_price"`
	InStock    bool         `query:"in_stock"`
	Sort       search.Sort  `query:"sort" default:"relevance" enum:"relevance,price_asc,price_desc,sales"`
	Cursor     int          `query:"cursor" doc:"The previous page's next: how many results to pass over."`
	Limit      int          `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

type searchPage struct {
	search.Results
	Next *string `json:"next" doc:"The cursor of the following page, or null. Pages end after 10,000 results."`
}

func (a *API) search(ctx context.Context, in *searchQuery) (searchPage, error) {
	results, err := a.shop.Search.Find(ctx, search.Query{
		Keywords: in.Keywords, Brands: in.Brands, Categories: in.Categories, Specs: in.Specs,
		MinPrice: in.MinPrice, MaxPrice: in.MaxPrice, InStock: in.InStock, Sort: in.Sort, Offset: in.Cursor, Limit: in.Limit,
	})
	page := searchPage{Results: results}
	if results.Next != 0 {
		page.Next = new(strconv.Itoa(results.Next))
	}
	return page, err
}
