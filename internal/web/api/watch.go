package api

import (
	"context"
	"net/http"

	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
	"flashmall/internal/web/caller"
)

// watchRoutes are the live view, the look-up and the report.
func (a *API) watchRoutes() {
	operators := a.as(caller.Operators, "Live")
	route(operators, "GET /live", http.StatusOK, "Read how the nodes, stores and queues are doing; this answers during an outage too",
		func(ctx context.Context, _ *struct{}) (shop.Pulse, error) { return a.shop.Pulse(ctx), nil })
	route(operators, "GET /live/sales", http.StatusOK, "List the sales to watch: the last that ended, and those live or to come",
		func(ctx context.Context, _ *struct{}) (List[sale.Sale], error) {
			sales, err := sale.Around(ctx, a.shop.DB, a.shop.Now())
			return List[sale.Sale]{Items: sales}, err
		})
	route(operators, "GET /sales/{id}/live", http.StatusOK, "Read a sale's funnel, refusals and units, summed over all nodes, with a page of its offers",
		func(ctx context.Context, in *refPaging[id.Sale]) (live.SaleView, error) {
			s, err := sale.Get(ctx, a.shop.DB, in.ID())
			if err != nil {
				return live.SaleView{}, err
			}
			return a.shop.Live.View(ctx, s, in.page())
		})
	route(operators, "GET /sales/{id}/report", http.StatusOK, "Read what a sale came to", ofSale(a, (*live.Monitor).Report))
	route(operators, "GET /sales/{id}/audit", http.StatusOK, "Read the audit's verdict for a sale's report", ofSale(a, (*live.Monitor).Verdict))
	route(operators, "POST /sales/{id}/audit", http.StatusAccepted, "Audit the books for a sale's report", ofSale(a, (*live.Monitor).AskForAudit))
	route(a.as(caller.Operators|caller.Support, "Live"), "GET /lookup", http.StatusOK, "Find a buyer, and why they won or lost",
		func(ctx context.Context, in *lookupQuery) (shop.Lookup, error) { return a.shop.LookUp(ctx, in.Text) })
}

// ofSale is the handler that asks the monitor about the sale in the path.
func ofSale[Out any](a *API, ask func(*live.Monitor, context.Context, sale.Sale) (Out, error)) func(context.Context, *Ref[id.Sale]) (Out, error) {
	return func(ctx context.Context, in *Ref[id.Sale]) (none Out, err error) {
		s, err := sale.Get(ctx, a.shop.DB, in.ID())
		if err != nil {
			return none, err
		}
		return ask(a.shop.Live, ctx, s)
	}
}

type lookupQuery struct {
	Text string `query:"q" required:"true" doc:"An email address, a phone number, or the number of an account, an order or a payment."`
}
