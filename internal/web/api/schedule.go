package api

import (
	"cmp"
	"context"
	"net/http"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
	"flashmall/internal/web/caller"
)

// scheduleRoutes are the way from a published sale to its offers.
func (a *API) scheduleRoutes() {
	operators, sellers := a.as(caller.Operators, "Sales"), a.as(caller.Operators|caller.Merchants, "Sales")
	route(operators, "POST /sales", http.StatusCreated, "Publish a sale, once or for some days running", a.publishSale)
	route(sellers, "GET /sales", http.StatusOK, "List sales", a.listSales)
	route(sellers, "GET /sales/{id}", http.StatusOK, "Read a sale",
		func(ctx context.Context, in *Ref[id.Sale]) (sale.Listing, error) {
			found, err := sale.Get(ctx, a.shop.DB, in.ID())
			if err != nil {
				return sale.Listing{}, err
			}
			return db.First(sale.Listings(ctx, a.shop.DB, scopeOf(ctx), found))
		})
	route(operators, "PUT /sales/{id}", http.StatusOK, "Replace the terms of a sale that has not started",
		func(ctx context.Context, in *refBody[id.Sale, SaleTerms]) (sale.Sale, error) {
			return a.shop.Checkout.EditSale(ctx, in.ID(), in.Body.Title, in.Body.terms())
		})
	action(operators, "DELETE /sales/{id}", "Withdraw a sale that has not started; its quotas go back to stock",
		func(ctx context.Context, in *Ref[id.Sale]) error { return a.shop.Checkout.WithdrawSale(ctx, in.ID()) })

	route(sellers, "POST /sales/{id}/enrolments", http.StatusCreated, "Enrol SKUs in a sale, all or none; a refusal lists its errors by row",
		func(ctx context.Context, in *refBody[id.Sale, newEnrolments]) (List[sale.Enrolment], error) {
			enrolments, err := a.shop.Checkout.Enrol(ctx, scopeOf(ctx), in.ID(), in.Body.Items)
			return List[sale.Enrolment]{Items: enrolments}, err
		})
	route(sellers, "GET /enrolments", http.StatusOK, "List enrolments",
		func(ctx context.Context, in *enrolmentQuery) (List[checkout.EnrolmentView], error) {
			filter := sale.EnrolmentFilter{Sale: in.Sale.id, Merchant: cmp.Or(scopeOf(ctx), in.Merchant.id), Status: in.Status}
			return listed(a.shop.Checkout.Enrolments(ctx, filter, in.page()))
		})
	route(operators, "POST /enrolments/{id}/approve", http.StatusOK, "Approve an enrolment; its quota leaves the SKU's stock", a.decideEnrolment(sale.EnrolmentApproved))
	route(operators, "POST /enrolments/{id}/reject", http.StatusOK, "Reject an enrolment, with a reason", a.decideEnrolment(sale.EnrolmentRejected))
	route(sellers, "POST /enrolments/{id}/withdraw", http.StatusOK, "Withdraw a pending enrolment", a.decideEnrolment(sale.EnrolmentWithdrawn))
}

type newSales struct {
	SaleTerms
	Days *int `json:"days,omitempty" doc:"Repeat it daily, at the same time in the shop's zone, for up to 92 days in all. Each day is a sale of its own."`
}

type publishedSale struct {
	sale.Sale
	Repeats []id.Sale `json:"repeats,omitempty" doc:"The sales of the following days."`
}

func (a *API) publishSale(ctx context.Context, in *body[newSales]) (publishedSale, error) {
	terms, err := in.Body.terms().Daily(valueOr(in.Body.Days, 1), a.shop.Settings.Timezone.Location)
	if err != nil {
		return publishedSale{}, err
	}
	sales, err := a.shop.Checkout.PublishSales(ctx, in.Body.Title, terms)
	if err != nil {
		return publishedSale{}, err
	}
	return publishedSale{Sale: sales[0], Repeats: db.Keys(sales[1:], func(s sale.Sale) id.Sale { return s.ID })}, nil
}

type scheduleQuery struct {
	Paging
	Period sale.Period `query:"period" enum:"current,ended" doc:"current is live and to come, the earliest first; ended has the latest first."`
	Text   string      `query:"q" maxLength:"200" doc:"Part of the title."`
}

func (a *API) listSales(ctx context.Context, in *scheduleQuery) (List[sale.Listing], error) {
	sales, err := sale.List(ctx, a.shop.DB, in.Period, in.Text, a.shop.Now(), in.page())
	if err != nil {
		return List[sale.Listing]{}, err
	}
	listings, err := sale.Listings(ctx, a.shop.DB, scopeOf(ctx), sales.Items...)
	return listed(db.List[sale.Listing]{Items: listings, Next: sales.Next}, err)
}

type newEnrolments struct {
	Items []checkout.NewEnrolment `json:"items" doc:"From 1 to 500."`
}

type enrolmentQuery struct {
	Paging
	Sale     QueryID[id.Sale]     `query:"sale_id"`
	Merchant QueryID[id.Merchant] `query:"merchant_id"`
	Status   sale.EnrolmentStatus `query:"status" enum:"pending,approved,rejected,withdrawn"`
}

type enrolmentReason struct {
	Reason string `json:"reason,omitempty" doc:"The merchant sees it. A rejection needs one."`
}

type enrolmentDecision = refBody[sale.EnrolmentID, *enrolmentReason]

func (a *API) decideEnrolment(to sale.EnrolmentStatus) func(context.Context, *enrolmentDecision) (sale.Enrolment, error) {
	return func(ctx context.Context, in *enrolmentDecision) (sale.Enrolment, error) {
		return a.shop.Checkout.DecideEnrolment(ctx, scopeOf(ctx), in.ID(), to, valueOr(in.Body, enrolmentReason{}).Reason)
	}
}
