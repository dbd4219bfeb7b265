package api

import (
	"context"
	"net/http"

	"flashmall/internal/cache"
	"flashmall/internal/web/caller"
)

func (a *API) hotKeyRoutes() {
	route(a.as(caller.Operators, "Caches"), "GET /hot-keys", http.StatusOK, "List the hot keys, the most read first",
		func(_ context.Context, in *Paging) (List[cache.HotKey], error) {
			return listed(a.shop.Caches.HotKeys(in.page()), nil)
		})
}
