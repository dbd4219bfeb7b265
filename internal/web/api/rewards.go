package api

import (
	"context"
	"net/http"

	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/reward"
	"flashmall/internal/web/caller"
)

func (a *API) couponRoutes() {
	buyers, operators := a.as(caller.Buyers, "Coupons"), a.as(caller.Operators, "Coupons")
	route(operators, "POST /coupons", http.StatusCreated, "Add a coupon",
		func(ctx context.Context, in *body[newCoupon]) (reward.Coupon, error) {
			coupon := reward.Coupon{Terms: in.Body.Terms, Supply: in.Body.Supply, LimitPerBuyer: valueOr(in.Body.LimitPerBuyer, 1)}
			return reward.CreateCoupon(ctx, a.shop.DB, coupon)
		})
	route(operators, "GET /coupons", http.StatusOK, "List coupons",
		func(ctx context.Context, in *couponQuery) (List[reward.Coupon], error) {
			return listed(reward.Coupons(ctx, a.shop.DB, a.shop.Now(), reward.CouponFilter{Text: in.Text, State: in.State}, in.page()))
		})
	route(operators, "POST /coupons/{id}/supply", http.StatusOK, "Add copies of a coupon, or withdraw unclaimed ones",
		func(ctx context.Context, in *refBody[id.Coupon, supplyChange]) (reward.Coupon, error) {
			return reward.AddSupply(ctx, a.shop.DB, in.ID(), in.Body.Delta)
		})
	route(operators, "POST /coupons/{id}/close", http.StatusOK, "Give out no more of a coupon; claimed ones stay good",
		func(ctx context.Context, in *Ref[id.Coupon]) (reward.Coupon, error) {
			return reward.CloseCoupon(ctx, a.shop.DB, in.ID())
		})
	route(a.as(caller.Public, "Coupons"), "GET /coupons", http.StatusOK, "List the coupons that can be claimed",
		func(ctx context.Context, in *Paging) (List[reward.Coupon], error) {
			return listed(reward.Claimable(ctx, a.shop.DB, a.shop.Now(), in.page()))
		})
	route(buyers, "POST /coupons/{id}/claims", http.StatusCreated, "Claim a coupon; the reply is the buyer's own copy",
		func(ctx context.Context, in *Ref[id.Coupon]) (reward.HeldCoupon, error) {
			return reward.Claim(ctx, a.shop.DB, buyerOf(ctx), in.ID())
		})
	route(buyers, "GET /me/coupons", http.StatusOK, "List the buyer's coupons",
		func(ctx context.Context, in *Paging) (List[reward.HeldCoupon], error) {
			return listed(reward.AllHeld(ctx, a.shop.DB, a.shop.Now(), buyerOf(ctx), in.page()))
		})
}

type couponQuery struct {
	Paging
	Text  string             `query:"q" maxLength:"100" doc:"Words of the title."`
	State reward.CouponState `query:"state" enum:"open,gone,ended" doc:"Can be claimed; has no copies left; is past its end."`
}

type supplyChange struct {
	Delta int `json:"delta"`
}

type newCoupon struct {
	reward.Terms
	Supply        int  `json:"supply"`
	LimitPerBuyer *int `json:"limit_per_buyer,omitempty" doc:"1 by default."`
}

func (a *API) pointRoutes() {
	desk := a.as(caller.Operators|caller.Support, "Points")
	route(a.as(caller.Buyers, "Points"), "GET /me/points", http.StatusOK, "List the changes of the buyer's points",
		func(ctx context.Context, in *Paging) (List[reward.PointEntry], error) {
			return listed(reward.Ledger(ctx, a.shop.DB, buyerOf(ctx), in.page()))
		})
	route(desk, "GET /buyers/{id}/points", http.StatusOK, "List the changes of a buyer's points",
		func(ctx context.Context, in *refPaging[id.Buyer]) (List[reward.PointEntry], error) {
			return listed(reward.Ledger(ctx, a.shop.DB, in.ID(), in.page()))
		})
	route(desk, "POST /buyers/{id}/points", http.StatusOK, "Give a buyer points, or take some",
		func(ctx context.Context, in *refBody[id.Buyer, pointsChange]) (reward.Balance, error) {
			return a.shop.Checkout.AdjustPoints(ctx, in.ID(), in.Body.Delta, in.Body.Reason)
		})
	a.buyerRoutes()
}

type pointsChange struct {
	Delta  money.Points `json:"delta"`
	Reason string       `json:"reason" doc:"The buyer sees it."`
}
