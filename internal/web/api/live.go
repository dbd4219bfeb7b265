package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

// liveRoutes give pages, which are cached, what changes by the second.
func (a *API) liveRoutes() {
	public := a.as(caller.Public, "Claims")
	route(public, "GET /offers", http.StatusOK, "Read several offers' states, from memory; unknown ids are left out", a.offerStates)

	clock := public.operation("GET /time", http.StatusOK, "Read the server's clock; unlike an offer's state, this is never cached")
	clock.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: a.content("application/json", serverTime{})}}
	a.huma.OpenAPI().AddOperation(&clock)
}

type serverTime struct {
	ServerTime time.Time `json:"server_time"`
}

// ServeTime answers the request if it asks the time, and reports whether it did.
func (a *API) ServeTime(ctx *fasthttp.RequestCtx) bool {
	if string(ctx.Path()) != prefix+"/time" || !ctx.IsGet() {
		return false
	}
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
	text := a.shop.Now().AppendFormat(append(make([]byte, 0, 64), `{"server_time":"`...), time.RFC3339Nano)
	sendJSON(ctx, http.StatusOK, append(text, `"}`...))
	return true
}

type offerIDs struct {
	IDs []string `query:"ids" required:"true" maxItems:"50" doc:"Separated by commas."`
}

func (a *API) offerStates(ctx context.Context, in *offerIDs) (List[offerState], error) {
	now, states := a.shop.Now(), make([]offerState, 0, len(in.IDs))
	for _, text := range in.IDs {
		o, err := a.shop.Rush.Offer(optionalID[id.Offer](text))
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return List[offerState]{}, err
		}
		a.shop.Live.CountView(o.ID, now)
		states = append(states, offerState{ID: o.ID, State: o.State(now), Available: o.Free(), Quota: o.Quota, ServerTime: now})
	}
	caller.Share(caller.From(ctx).Reply.Set)
	return List[offerState]{Items: states}, nil
}
