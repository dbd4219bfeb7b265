package conformance

import (
	"crypto/rand"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func refundOneOf(sku string, restock bool) object {
	return object{"lines": []object{malltest.Units(sku, 1)}, "restock": restock}
}

func shipOrder(m *malltest.Mall, order, merchant, number string) malltest.Reply {
	shipment := object{"carrier": "顺丰速运", "tracking_number": number}
	if merchant != "" {
		shipment["merchant_id"] = merchant
	}
	return m.Admin("POST /orders/"+order+"/shipments", shipment)
}

// merchantsSKU adds a merchant with one SKU.
func merchantsSKU(m *malltest.Mall) (merchant, sku string) {
	merchant = m.Admin("POST /merchants", object{"name": rand.Text()}).Must(201).Text("id")
	product := object{"title": "茶叶", "merchant_id": merchant, "skus": []object{{"code": rand.Text(), "price": 1000, "stock": 9}}}
	return merchant, m.Admin("POST /products", product).Must(201).Text("skus.0.id")
}

func TestEachMerchantShipsTheirOwnLines(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s := m.Shopper()
		first, tea := merchantsSKU(m)
		second, cake := merchantsSKU(m)
		both := object{"items": []object{malltest.Units(tea, 1), malltest.Units(cake, 1)}}
		order := s.CheckOut(both)
		shipOrder(m, order, first, "SF1").MustRefuse(409, "not_shippable")
		m.Pay(s.Buyer, order)
		shipOrder(m, order, "", "SF1").MustRefuse(422, "invalid")
		shipOrder(m, order, "1", "SF1").MustRefuse(404, "not_found")

		shipOrder(m, order, first, "SF1").MustHave(object{"status": "paid", "lines.0.shipped": true, "lines.1.shipped": false})
		s.Call("POST /orders/"+order+"/receive", nil).MustRefuse(409, "not_shipped")
		shipOrder(m, order, second, "SF2").MustHave(object{"status": "shipped"})
		shipOrder(m, order, first, "SF3").MustHave(object{"shipments.0.tracking_number": "SF3", "shipments.2": nil})
		for range 2 {
			s.Call("POST /orders/"+order+"/receive", nil).MustHave(object{"status": "completed"})
		}

		// Refunding what was never sent leaves nothing to wait for.
		order = s.Purchase(both)
		shipOrder(m, order, first, "SF4").Must(200)
		m.Admin("POST /orders/"+order+"/refunds", refundOneOf(cake, true)).Must(201)
		m.Order(order).MustHave(object{"status": "shipped"})
		shipOrder(m, order, second, "SF5").MustRefuse(409, "not_shippable")
	})
}

func TestAShippedOrderIsReceivedByItself(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s := m.Shopper()
		order := s.Purchase(buyNow(m.SKU(1000, 1), 1))
		m.Advance(time.Hour)
		shipOrder(m, order, "", "SF1").Must(200)

		m.Advance(48*time.Hour - time.Second)
		m.Order(order).MustHave(object{"status": "shipped"})
		m.Advance(time.Second)
		m.Order(order).MustHave(object{"status": "completed", "refundable": true})

		m.Advance(24 * time.Hour)
		s.Call("POST /orders/"+order+"/refund-requests", object{}).MustRefuse(409, "refund_too_late")
		m.Admin("POST /orders/"+order+"/refunds", object{}).Must(201)
	}, "--receive-after", "48h", "--refund-within", "24h")
}

func TestThreeItemsRefundedOneByOneAddUpExactly(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		s, skus := m.Shopper(), manySKUs(m, 3, 1000, 9)
		coupon := s.Coupon(1000)
		for _, units := range [][]string{skus, {skus[0], skus[0], skus[0]}} {
			items := []object{malltest.Units(units[0], 1), malltest.Units(units[1], 1), malltest.Units(units[2], 1)}
			order := s.Purchase(object{"items": items, "coupon_id": coupon})
			for _, sku := range units {
				m.Order(order).MustHave(object{"status": "paid"})
				if amount := m.Admin("POST /orders/"+order+"/refunds", refundOneOf(sku, true)).Must(201).Int("amount"); amount != 666 && amount != 667 {
					t.Errorf("one item gave back %d", amount)
				}
			}
			m.Order(order).MustHave(object{"status": "refunded", "refunded": 2000})
			m.Admin("POST /orders/"+order+"/refunds", object{}).MustRefuse(409, "not_refundable")
		}
		m.Sweep()
		m.Admin("GET /skus/"+skus[0], nil).MustHave(object{"available": 9, "units_sold": 0})
		s.Call("GET /me", nil).MustHave(object{"points": 0, "points_owed": nil})
	})
}

func TestABuyerAsksForARefundAndStaffDecide(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(5000, 9)
		s.Grant(900)
		s.Preview(buyNow(sku, 4)).MustHave(object{"shipping": 0})
		order := s.CheckOut(buyNow(sku, 3, object{"points": 900}))
		ask, one := "POST /orders/"+order+"/refund-requests", object{"lines": []object{malltest.Units(sku, 1)}, "reason": "买多了"}
		s.Call(ask, one).MustRefuse(409, "not_refundable")
		m.Pay(s.Buyer, order)
		m.Order(order).MustHave(object{"shipping": 800, "total": 14900, "points_earned": 141})
		for _, bad := range [][]object{{}, {malltest.Units(sku, 0)}, {malltest.Units(sku, -1)}, {malltest.Units(sku, 4)}, {malltest.Units("7", 1)}} {
			s.Call(ask, object{"lines": bad}).MustRefuse(422, "invalid")
		}

		request := s.Call(ask, one).Must(201).MustHave(object{"status": "requested", "amount": 4700, "points": 300}).Text("id")
		s.Call(ask, one).MustRefuse(409, "refund_pending")
		m.Admin("GET /refund-requests?status=requested", nil).MustHave(object{"items.0.id": request, "items.0.reason": "买多了"})
		m.Admin("POST /refund-requests/"+request+"/reject", object{"answer": "已拆封"}).Must(200)
		m.Admin("POST /refund-requests/"+request+"/approve", object{}).MustRefuse(409, "refund_decided")
		s.Call("POST /refund-requests/"+s.Call(ask, one).Text("id")+"/withdraw", nil).MustHave(object{"status": "withdrawn"})
		m.Order(order).MustHave(object{"refunded": 0, "refund_requests.0.answer": "已拆封"})

		m.Admin("POST /refund-requests/"+s.Call(ask, one).Text("id")+"/approve", object{}).Must(200)
		m.Order(order).MustHave(object{"status": "paid", "refunded": 4700, "lines.0.refunded_quantity": 1})
		s.Call("GET /me", nil).MustHave(object{"points": 141 + 300 - 47})
		s.Call(ask, object{"lines": []object{malltest.Units(sku, 2), malltest.Units(sku, 1)}}).MustRefuse(409, "not_refundable")

		rest := s.Call(ask, object{}).MustHave(object{"amount": 10200, "shipping": 800}).Text("id")
		m.Admin("POST /refund-requests/"+rest+"/approve", object{"restock": true}).Must(200)
		m.Order(order).MustHave(object{"status": "refunded", "refunded": 14900, "refundable": false})
		s.Call("GET /me", nil).MustHave(object{"points": 900})
		mustHaveInStock(m, sku, 8)
	}, "--shipping-fee", "800", "--free-shipping-from", "20000")
}

func TestRefundsAtOnceNeverGiveBackMoreThanWasPaid(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(1000, 9)
		order := s.CheckOut(buyNow(sku, 5))
		repeated, paying := m.StartPayment(s.Buyer, order), m.StartPayment(s.Buyer, order)
		m.Fetch("", paying, nil).Must(200)
		m.Fetch("", repeated, nil).Must(200)
		request := s.Call("POST /orders/"+order+"/refund-requests", object{"lines": []object{malltest.Units(sku, 1)}}).Must(201).Text("id")
		tenTimes := func(route string, body object, headers ...string) []malltest.Reply {
			return malltest.Together(10, func(int) malltest.Reply { return m.Admin(route, body, headers...) })
		}

		mustEndAs(t, tenTimes("POST /refund-requests/"+request+"/approve", object{}), map[string]int{"200": 10})
		mustEndAs(t, tenTimes("POST /orders/"+order+"/refunds", refundOneOf(sku, false), "Idempotency-Key", "once"), map[string]int{"201": 10})
		mustEndAs(t, tenTimes("POST /orders/"+order+"/refunds", refundOneOf(sku, true)), map[string]int{"201": 3, "not_refundable": 7})

		m.Sweep()
		m.Order(order).MustHave(object{"status": "refunded", "refunded": 10000})
		mustHaveInStock(m, sku, 7)
	})
}

func TestARestockedFlashOrderGoesBackOnOfferOrToItsSKU(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 1})
		for _, wait := range []time.Duration{0, 2 * time.Hour} {
			buyer := m.Buyer()
			order := m.MustWin(buyer, offer)
			m.Pay(buyer, order)
			m.Advance(wait)
			m.Admin("POST /orders/"+order+"/refunds", object{"restock": true}).Must(201).MustHave(object{"amount": 990, "points_revoked": 9})
		}
		if got, want := m.Counts(offer), (malltest.Counts{Quota: 1}); got != want {
			t.Errorf("counts are %+v, want %+v", got, want)
		}
		mustHaveInStock(m, offer.SKU, 1)
	})
}
