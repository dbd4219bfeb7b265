package api

import (
	"context"
	"net/http"

	"flashmall/internal/payment"
	"flashmall/internal/web/caller"
)

func (a *API) incidentRoutes() {
	operators := a.as(caller.Operators, "Payments")
	route(operators, "GET /payment-incidents", http.StatusOK, "List the payments that need a person",
		func(ctx context.Context, in *incidentQuery) (List[payment.Incident], error) {
			return listed(payment.Incidents(ctx, a.shop.DB, in.Status == "open", in.page()))
		})
	for action, summary := range map[payment.Action]string{
		payment.Retry:        "Call the provider again now; the incident ends by itself if that succeeds",
		payment.SendBack:     "Send back money that fits no payment; safe to repeat",
		payment.MarkRefunded: "Record that a refund's money went back some other way, and stop trying it",
		payment.Dismiss:      "End an incident with no money moved",
	} {
		route(operators, "POST /payment-incidents/{id}/"+string(action), http.StatusOK, summary,
			func(ctx context.Context, in *refBody[payment.IncidentID, *incidentNote]) (payment.Incident, error) {
				return a.shop.Checkout.Providers.Act(ctx, a.shop.DB, in.ID(), action, valueOr(in.Body, incidentNote{}).Note)
			})
	}
}

type incidentQuery struct {
	Paging
	Status string `query:"status" enum:"open,resolved" default:"open"`
}

type incidentNote struct {
	Note string `json:"note,omitempty" doc:"Up to 200 characters, kept with the outcome."`
}
