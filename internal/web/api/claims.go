package api

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"flashmall/internal/id"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

func (a *API) claimRoutes() {
	route(a.as(caller.Buyers, "Claims"), "GET /claims/{id}", http.StatusOK, "Read a claim, which ends as won or lost",
		func(ctx context.Context, in *claimQuery) (rush.Result, error) {
			return a.shop.Rush.Poll(ctx, buyerOf(ctx), in.ID, time.Duration(in.Wait)*time.Second)
		})
}

type claimQuery struct {
	ID   string `path:"id"`
	Wait int    `query:"wait" minimum:"0" maximum:"25" doc:"Seconds to wait for a queued claim to end."`
}

type claimBody struct {
	Quantity *int `json:"quantity,omitempty" minimum:"1" doc:"1 by default."`
}

// offerState is what hot.state writes by hand.
type offerState struct {
	ID         id.Offer   `json:"id"`
	State      sale.State `json:"state" enum:"upcoming,open,paused,held,sold_out,ended" doc:"held: none free, some unpaid."`
	Available  int        `json:"available"`
	Quota      int        `json:"quota"`
	ServerTime time.Time  `json:"server_time"`
}

// describeHotRoutes documents the routes that never reach huma.
func (a *API) describeHotRoutes() {
	state := a.as(caller.Public, "Claims").operation("GET /offers/{id}", http.StatusOK, "Read an offer's state, from memory")
	state.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: a.content("application/json", offerState{})}}
	a.describe(state)

	result := a.content("application/json", rush.Result{})
	claim := a.as(caller.Buyers, "Claims").operation("POST /offers/{id}/claims", http.StatusCreated, "Try to buy an offer")
	claim.RequestBody = &huma.RequestBody{Content: a.content("application/json", claimBody{})}
	claim.Parameters = []*huma.Param{{
		Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
		Description: "Up to 255 bytes. The same key from the same buyer on the same offer is the same claim.",
	}}
	claim.Responses = map[string]*huma.Response{
		"201": {Description: "Won: the order is committed.", Content: result},
		"202": {Description: "Queued: ask GET /claims/{id} until it is won or lost.", Content: result},
		"409": {
			Description: "Nothing changed: not_started, ended, paused, sold_out, lost, or limit_reached, which names an order_id or a queued claim_id.",
			Content:     a.content(problem.MediaType, problem.Problem{}),
		},
	}
	a.describe(claim)

	ticketed := a.as(caller.Buyers, "Claims").operation("POST /offers/{id}/claims/{ticket}", http.StatusCreated,
		"Try to buy a guarded offer; this is a ticket's claim_url")
	ticketed.RequestBody, ticketed.Responses = claim.RequestBody, claim.Responses
	ticketed.Parameters = []*huma.Param{claim.Parameters[0], {Name: "ticket", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	a.describe(ticketed)
}

// describe adds an operation with an {id} in its path to the document alone.
func (a *API) describe(op huma.Operation) {
	op.Parameters = append(op.Parameters, &huma.Param{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	op.Responses["default"] = &huma.Response{Description: "Error", Content: a.content(problem.MediaType, problem.Problem{})}
	a.huma.OpenAPI().AddOperation(&op)
}

func (a *API) content(mediaType string, example any) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(example), true, "")}}
}
