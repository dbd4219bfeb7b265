package api

import (
	"context"
	"net/http"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/event"
	"flashmall/internal/id"
	"flashmall/internal/web/caller"
)

func (a *API) eventRoutes() {
	operators, events := a.as(caller.Operators, "Events"), a.shop.Events
	route(operators, "GET /receivers", http.StatusOK, "List where events go, with each receiver's backlog",
		func(ctx context.Context, _ *struct{}) (List[event.Standing], error) {
			all, err := events.Receivers(ctx)
			return listed(db.List[event.Standing]{Items: all}, err)
		})
	route(operators, "POST /receivers", http.StatusCreated, "Add a webhook; the reply has its secret",
		func(ctx context.Context, in *body[newWebhook]) (event.Keyed, error) {
			return events.AddWebhook(ctx, in.Body.URL, in.Body.Types)
		})
	route(operators, "PATCH /receivers/{id}", http.StatusOK, "Change, pause or resume a receiver",
		func(ctx context.Context, in *refBody[id.Receiver, event.Change]) (event.Receiver, error) {
			return events.Change(ctx, in.ID(), in.Body)
		})
	action(operators, "DELETE /receivers/{id}", "Remove a receiver, and give up its backlog",
		func(ctx context.Context, in *Ref[id.Receiver]) error { return events.Remove(ctx, in.ID()) })
	route(operators, "POST /receivers/{id}/secret", http.StatusOK, "Give a webhook a new secret; the old one signs too for a day",
		func(ctx context.Context, in *Ref[id.Receiver]) (event.Keyed, error) {
			return events.RotateSecret(ctx, in.ID())
		})
	route(operators, "POST /receivers/{id}/replay", http.StatusOK, "Send at once all that a receiver has not taken, or every event since a time",
		func(ctx context.Context, in *refBody[id.Receiver, *replayFrom]) (replayed, error) {
			count, err := events.ReplayAll(ctx, in.ID(), valueOr(in.Body, replayFrom{}).Since)
			return replayed{count}, err
		})
	route(operators, "GET /receivers/{id}/deliveries", http.StatusOK, "List a receiver's deliveries",
		func(ctx context.Context, in *deliveryQuery) (List[event.Delivery], error) {
			return listed(events.Deliveries(ctx, in.ID(), in.Status, in.page()))
		})
	route(operators, "GET /deliveries/{id}", http.StatusOK, "Read a delivery, with what became of each event",
		func(ctx context.Context, in *Ref[id.Delivery]) (event.Itemised, error) {
			return events.Delivery(ctx, in.ID())
		})
	action(operators, "POST /deliveries/{id}/replay", "Send again what is unsent of a delivery, or all of a delivered one",
		func(ctx context.Context, in *Ref[id.Delivery]) error { return events.Replay(ctx, in.ID()) })
}

type newWebhook struct {
	URL   string       `json:"url" example:"https://example.com/hooks"`
	Types []event.Type `json:"types,omitempty" maxItems:"16" doc:"By default, all."`
}

type replayFrom struct {
	Since time.Time `json:"since,omitzero" required:"false" doc:"Send again all that was queued from then on, delivered or not."`
}

type replayed struct {
	Deliveries int `json:"deliveries"`
}

type deliveryQuery struct {
	Ref[id.Receiver]
	Paging
	Status event.Status `query:"status" enum:"pending,delivered,failed"`
}
