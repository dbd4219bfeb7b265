package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"flashmall/internal/account"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const fairTag = "Waitlists and draws"

func (a *API) fairRoutes() {
	a.describeFair()
	buyers := a.as(caller.Buyers, fairTag)
	route(buyers, "GET /offers/{id}/waitlist", http.StatusOK, "Read your place in an offer's line",
		func(ctx context.Context, in *Ref[id.Offer]) (checkout.Place, error) {
			return checkout.PlaceOf(ctx, a.shop.DB, in.ID(), buyerOf(ctx))
		})
	action(buyers, "DELETE /offers/{id}/waitlist", "Leave an offer's line",
		func(ctx context.Context, in *Ref[id.Offer]) error {
			return a.shop.Checkout.Leave(ctx, in.ID(), buyerOf(ctx))
		})
	route(buyers, "GET /offers/{id}/entry", http.StatusOK, "Read your entry in a draw, and what has come of it",
		func(ctx context.Context, in *Ref[id.Offer]) (checkout.OwnEntry, error) {
			return checkout.EntryOf(ctx, a.shop.DB, in.ID(), buyerOf(ctx))
		})

	operators := a.as(caller.Operators, fairTag)
	route(operators, "GET /offers/{id}/waitlist", http.StatusOK, "Read the length of an offer's line, and the first hundred in it", a.lineOf)
	route(operators, "GET /offers/{id}/draw", http.StatusOK, "Read a draw without its lists, and how many have entered so far", a.drawOf)
	action(operators, "PUT /sales/{id}/public-value", "Give a sale's draws the public value that they wait for; it cannot be changed",
		func(ctx context.Context, in *refBody[id.Sale, publicValue]) error {
			return a.shop.Checkout.GivePublicValue(ctx, in.ID(), in.Body.Value)
		})
	route(operators, "POST /sales/{id}/invites", http.StatusOK, "Add buyers to a sale's invites",
		func(ctx context.Context, in *refBody[id.Sale, account.Names]) (reply invitesAdded, err error) {
			reply.Invited, reply.Unknown, err = a.shop.Invite(ctx, in.ID(), in.Body)
			return reply, err
		})
	route(operators, "GET /sales/{id}/invites", http.StatusOK, "List a sale's invites", a.invitesOf)
	action(operators, "DELETE /sales/{id}/invites/{buyer_id}", "Take a buyer off a sale's invites",
		func(ctx context.Context, in *inviteRef) error {
			return a.shop.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
				return sale.Uninvite(ctx, tx, in.ID(), optionalID[id.Buyer](in.Buyer))
			})
		})
}

type joinBody struct {
	Quantity *int `json:"quantity,omitempty" minimum:"1" doc:"Up to this many; 1 by default."`
	ticketBody
}

// entryReply is what hot.enter writes by hand.
type entryReply struct {
	Entry draw.Entry `json:"entry" doc:"Stands for the buyer in the published lists."`
}

type publicValue struct {
	Value string `json:"value" doc:"One line of up to 200 characters, exactly as its source gives it."`
}

type invitesAdded struct {
	Invited int      `json:"invited" doc:"How many buyers were named, whether or not they were on the list."`
	Unknown []string `json:"unknown" doc:"The names that no account has. They were not invited."`
}

type inviteRef struct {
	Ref[id.Sale]
	Buyer string `path:"buyer_id"`
}

type invite struct {
	Buyer      id.Buyer `json:"buyer_id"`
	Email      string   `json:"email,omitempty"`
	ExternalID string   `json:"external_id,omitempty"`
}

func (a *API) invitesOf(ctx context.Context, in *refPaging[id.Sale]) (List[invite], error) {
	if _, err := sale.Get(ctx, a.shop.DB, in.ID()); err != nil {
		return List[invite]{}, err
	}
	page, err := sale.Invites(ctx, a.shop.DB, in.ID(), in.page())
	if err != nil {
		return List[invite]{}, err
	}
	contacts, err := account.Contacts(ctx, a.shop.DB, page.Items...)
	items := db.Keys(page.Items, func(buyer id.Buyer) invite { return invite{buyer, contacts[buyer].Email, contacts[buyer].ExternalID} })
	return listed(db.List[invite]{Items: items, Next: page.Next}, err)
}

type lineFront struct {
	Waiting int          `json:"waiting"`
	Front   []lineWaiter `json:"front" doc:"The next to be served comes first."`
}

type lineWaiter struct {
	Buyer    id.Buyer `json:"buyer_id"`
	Quantity int      `json:"quantity"`
}

func (a *API) lineOf(ctx context.Context, in *Ref[id.Offer]) (lineFront, error) {
	o, err := db.First(sale.Offers(ctx, a.shop.DB, in.ID()))
	if err != nil {
		return lineFront{}, err
	}
	front, err := sale.Next(ctx, a.shop.DB, &o, min(o.Waiting, 100))
	return lineFront{o.Waiting, db.Keys(front, func(w sale.Waiter) lineWaiter { return lineWaiter{w.Buyer, w.Quantity} })}, err
}

func (a *API) drawOf(ctx context.Context, in *Ref[id.Offer]) (draw.Record, error) {
	o, err := db.First(sale.Offers(ctx, a.shop.DB, in.ID()))
	if err != nil {
		return draw.Record{}, err
	}
	record, err := sale.RecordOf(ctx, a.shop.DB, &o, false)
	if err == nil && record.EntryCount == nil {
		record.EntryCount = new(int)
		*record.EntryCount, err = sale.CountEntries(ctx, a.shop.DB, o.ID)
	}
	return record, err
}

// describeFair documents the routes that never reach huma.
func (a *API) describeFair() {
	post := func(pattern, summary string, body, reply any, refusals string) {
		op := a.as(caller.Buyers, fairTag).operation(pattern, http.StatusCreated, summary)
		op.RequestBody = &huma.RequestBody{Content: a.content("application/json", body)}
		op.Responses = map[string]*huma.Response{
			"201": {Description: "Committed. A repeat changes nothing.", Content: a.content("application/json", reply)},
			"409": {
				Description: "not_started, ended, paused, not_invited, account_too_new, cooling_off, " + refusals,
				Content:     a.content(problem.MediaType, problem.Problem{}),
			},
		}
		a.describe(op)
	}
	post("POST /offers/{id}/waitlist", "Join an offer's line", joinBody{}, checkout.Place{}, "limit_reached, in_stock or draw_only.")
	post("POST /offers/{id}/entries", "Enter an offer's draw", ticketBody{}, entryReply{}, "or not_a_draw.")

	record := a.as(caller.Public, fairTag).operation("GET /offers/{id}/draw", http.StatusOK, "Read a draw's commitment and, once it is made, all that verifies it")
	record.Parameters = []*huma.Param{{
		Name: "lists", In: "query", Schema: &huma.Schema{Type: huma.TypeBoolean, Default: true}, Description: "false leaves out entries and winners.",
	}}
	record.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: a.content("application/json", draw.Record{})}}
	a.describe(record)
}
