package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sale"
	"flashmall/internal/web/caller"
)

func (a *API) saleRoutes() {
	a.scheduleRoutes()
	operators, sellers := a.as(caller.Operators, "Sales"), a.as(caller.Operators|caller.Merchants, "Sales")
	route(operators, "POST /sales/{id}/offers", http.StatusCreated, "Add an offer; its quota leaves the SKU's stock", a.addOffer)
	route(sellers, "GET /sales/{id}/offers", http.StatusOK, "List a sale's offers", a.offersOf)
	route(sellers, "GET /offers/{id}", http.StatusOK, "Read an offer's exact counts from the database",
		func(ctx context.Context, in *Ref[id.Offer]) (sale.Offer, error) {
			offer, err := db.First(sale.Offers(ctx, a.shop.DB, in.ID()))
			return offer, cmp.Or(err, caller.From(ctx).Reach(offer.Merchant))
		})
	route(operators, "POST /offers/{id}/quota", http.StatusOK, "Move units from the SKU to the offer, or back",
		func(ctx context.Context, in *refBody[id.Offer, quotaChange]) (sale.Offer, error) {
			return a.shop.Checkout.ChangeQuota(ctx, in.ID(), in.Body.Delta)
		})
	route(operators, "POST /offers/{id}/pause", http.StatusOK, "Stop taking claims", a.setPaused(true))
	route(operators, "POST /offers/{id}/resume", http.StatusOK, "Take claims again", a.setPaused(false))
}

// SaleTerms are a sale as a request gives it.
type SaleTerms struct {
	Title     string     `json:"title"`
	StartsAt  time.Time  `json:"starts_at" doc:"May be in the past."`
	EndsAt    time.Time  `json:"ends_at" doc:"The first moment that is no longer in the sale."`
	PayWithin *int       `json:"pay_within_seconds,omitempty" doc:"From 1 second to 7 days; 900 by default."`
	Guard     sale.Guard `json:"guard,omitempty" default:"captcha"`
	Mode      sale.Mode  `json:"mode,omitempty" default:"race"`
	Resell    *bool      `json:"resell,omitempty" doc:"True by default. With false, a cancelled order's units go back to the SKU."`
	sale.Fairness
}

func (s SaleTerms) terms() sale.Terms {
	return sale.Terms{
		StartsAt: s.StartsAt, EndsAt: s.EndsAt, PayWithinSeconds: valueOr(s.PayWithin, 900),
		Guard: s.Guard, Mode: s.Mode, Resell: valueOr(s.Resell, true), Fairness: s.Fairness,
	}
}

type newOffer struct {
	SKU           id.SKU       `json:"sku_id"`
	Price         money.Amount `json:"price"`
	Quota         int          `json:"quota"`
	LimitPerBuyer *int         `json:"limit_per_buyer,omitempty" doc:"Counted over a buyer's live orders; 1 by default."`
}

func (a *API) addOffer(ctx context.Context, in *refBody[id.Sale, newOffer]) (sale.Offer, error) {
	o := in.Body
	return a.shop.Checkout.AddOffer(ctx, checkout.NewOffer{
		Sale: in.ID(), SKU: o.SKU, Price: o.Price, Quota: o.Quota, LimitPerBuyer: valueOr(o.LimitPerBuyer, 1),
	})
}

func (a *API) offersOf(ctx context.Context, in *refPaging[id.Sale]) (List[sale.Offer], error) {
	if _, err := sale.Get(ctx, a.shop.DB, in.ID()); err != nil {
		return List[sale.Offer]{}, err
	}
	return listed(sale.OffersOf(ctx, a.shop.DB, in.ID(), scopeOf(ctx), in.page()))
}

type quotaChange struct {
	Delta int `json:"delta"`
}

func (a *API) setPaused(paused bool) func(context.Context, *Ref[id.Offer]) (sale.Offer, error) {
	return func(ctx context.Context, in *Ref[id.Offer]) (sale.Offer, error) {
		return a.shop.Checkout.SetPaused(ctx, in.ID(), paused)
	}
}
