package conformance

import (
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func TestAHundredClaimersOfFiveCoupons(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		buyers := m.Buyers(100)
		scarce := m.Admin("POST /coupons", object{"title": "满减", "amount_off": 500, "supply": 5}).Must(201).Text("id")
		ample := m.Admin("POST /coupons", object{"title": "满减", "amount_off": 500, "supply": 50, "limit_per_buyer": 2}).Must(201).Text("id")

		mustEndAs(t, malltest.Together(100, func(i int) malltest.Reply { return m.Call(buyers[i].Token, "POST /coupons/"+scarce+"/claims", nil) }),
			map[string]int{"201": 5, "coupons_gone": 95})
		mustEndAs(t, malltest.Together(20, func(int) malltest.Reply { return m.Call(buyers[0].Token, "POST /coupons/"+ample+"/claims", nil) }),
			map[string]int{"201": 2, "coupon_limit_reached": 18})

		m.Call("", "GET /coupons", nil).MustHave(object{"items.0.id": ample, "items.0.claimed": 2, "items.1": nil})
		m.Admin("POST /coupons/"+ample+"/close", nil).Must(200)
		m.Call(buyers[1].Token, "POST /coupons/"+ample+"/claims", nil).MustRefuse(409, "coupons_gone")
		m.Admin("GET /coupons", nil).MustHave(object{"items.1.id": scarce})
	})
}

func TestOneCouponOrBalanceOnTenCheckoutsAtOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		// Each has a SKU of its own, so that no stock row makes them take turns.
		s, skus := m.Shopper(), manySKUs(m, 10, 1000, 5)
		s.Grant(100)
		for refusal, choice := range map[string]object{"coupon_unavailable": {"coupon_id": s.Coupon(100)}, "points_unavailable": {"points": 60}} {
			previews := malltest.Together(10, func(i int) malltest.Reply { return s.Preview(buyNow(skus[i], 1, choice)) })

			mustEndAs(t, malltest.Together(10, func(i int) malltest.Reply { return s.Submit(previews[i]) }), map[string]int{"201": 1, refusal: 9})
		}
		s.Call("GET /me", nil).MustHave(object{"points": 40})
	})
}

func TestACouponLargerThanTheGoodsPaysTheOrderAndWastesNoPoints(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(3000, 5)
		s.Grant(5000)

		order := s.CheckOut(buyNow(sku, 1, object{"coupon_id": s.Coupon(5000), "points": 500}))

		m.Order(order).MustHave(object{"status": "paid", "total": 0, "discount": 3000, "points": 0})
		m.Order(s.CheckOut(buyNow(sku, 1, object{"points": 5000}))).MustHave(object{"status": "paid", "total": 0, "points": 3000})
		s.Call("GET /me", nil).MustHave(object{"points": 2000})
		m.Admin("POST /orders/"+order+"/refunds", object{"restock": true}).Must(201).MustHave(object{"amount": 0})
		m.Order(order).MustHave(object{"status": "refunded", "refunds": nil})
	})
}

func TestACouponKeepsToItsMinimumSpendAndValidity(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku, starts := m.Shopper(), m.SKU(1000, 9), m.Now().Add(time.Hour)
		terms := object{"title": "满 20 减 5", "amount_off": 500, "min_spend": 2000, "supply": 9, "starts_at": starts, "ends_at": starts.Add(time.Minute)}
		claim := "POST /coupons/" + m.Admin("POST /coupons", terms).Must(201).Text("id") + "/claims"
		with := object{"coupon_id": s.Call(claim, nil).Must(201).Text("id")}
		s.Preview(buyNow(sku, 2, with)).MustRefuse(409, "coupon_unavailable").MustHave(object{"reason": "upcoming"})

		m.Advance(time.Hour)
		s.Preview(buyNow(sku, 1)).Must(200).MustHave(object{"coupons.0": nil})
		s.Preview(buyNow(sku, 1, with)).MustRefuse(409, "coupon_unavailable").MustHave(object{"reason": "min_spend"})
		preview := s.Preview(buyNow(sku, 2, with)).MustHave(object{"total": 1500})

		m.Advance(time.Minute)
		s.Submit(preview).MustRefuse(409, "coupon_unavailable").MustHave(object{"reason": "expired"})
		m.Shopper().Call(claim, nil).MustRefuse(409, "coupons_gone")
		m.Call("", "GET /coupons", nil).Must(200).MustHave(object{"items.0": nil})
		for _, bad := range []object{
			terms, {"title": "券", "amount_off": 0, "supply": 1}, {"title": "券", "amount_off": 1, "supply": -1},
			{"title": "券", "amount_off": 1, "supply": 1, "limit_per_buyer": 0},
		} {
			m.Admin("POST /coupons", bad).MustRefuse(422, "invalid")
		}
	})
}

func TestACouponsDatesAreOnesThatEveryListCanShow(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		add := func(field, moment string) malltest.Reply {
			return m.Admin("POST /coupons", object{"title": "券", "amount_off": 1, "supply": 1, field: moment})
		}
		add("ends_at", "9999-12-31T23:59:59-08:00").MustRefuse(422, "invalid")
		add("starts_at", "9999-12-31T23:59:59-08:00").MustRefuse(422, "invalid")
		add("starts_at", "0000-01-01T00:00:00+08:00").MustRefuse(422, "invalid")
		add("ends_at", "9999-12-31T23:59:59+08:00").MustHave(object{"ends_at": "9999-12-31T15:59:59Z"})

		m.Call("", "GET /coupons", nil).MustHave(object{"items.0.ends_at": "9999-12-31T15:59:59Z", "items.1": nil})
	})
}

func TestPointsNeverGoBelowZero(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(10000, 9)
		adjust := "POST /buyers/" + s.ID + "/points"
		m.Admin(adjust, object{"delta": -1, "reason": "更正"}).MustRefuse(409, "points_unavailable")
		m.Admin("POST /buyers/7/points", object{"delta": 1, "reason": "更正"}).MustRefuse(404, "not_found")
		earning := s.Purchase(buyNow(sku, 1))
		s.Preview(buyNow(sku, 1, object{"points": 101})).MustRefuse(409, "points_unavailable")
		spending := s.CheckOut(buyNow(sku, 1, object{"points": 80}))

		m.Admin("POST /orders/"+earning+"/refunds", object{}).Must(201).MustHave(object{"amount": 10000, "points_revoked": 100})
		s.Call("GET /me", nil).MustHave(object{"points": 0, "points_owed": 80})

		// The points that come back were never earned, so they are not a gift.
		s.Call("POST /orders/"+spending+"/cancel", nil).Must(200)
		s.Call("GET /me", nil).MustHave(object{"points": 0, "points_owed": nil})
		s.Grant(10)
		m.Admin(adjust, object{"delta": -4, "reason": "更正"}).MustHave(object{"points": 6})
	})
}
