package conformance

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/malltest"
)

// seller is a merchant with a key and one SKU.
type seller struct {
	id, key, sku, product string
	mall                  *malltest.Mall
}

func newSeller(m *malltest.Mall, price int) seller {
	m.T.Helper()
	s := seller{mall: m, id: m.Admin("POST /merchants", malltest.JSON{"name": "商家"}).Must(http.StatusCreated).Text("id")}
	s.key, s.sku = m.StaffKey("merchant", s.id), merchantSKU(m, s.id, price)
	s.product = m.Admin("GET /skus/"+s.sku, nil).Text("product_id")
	return s
}

func (s seller) call(route string, body any, headers ...string) malltest.Reply {
	return s.mall.Call(s.key, strings.Replace(route, " ", " /admin", 1), body, headers...)
}

func (s seller) mustList(path string, query url.Values, want ...string) {
	s.mall.T.Helper()
	if got := allIDs(s.mall, s.key, path, query); !slices.Equal(got, want) {
		s.mall.T.Fatalf("%s?%s lists %v, want %v", path, query.Encode(), got, want)
	}
}

func TestAMerchantReachesOnlyTheirOwnProductsAndStock(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		a, b := newSeller(m, 1000), newSeller(m, 2000)
		newSKU := malltest.JSON{"code": "NEW", "price": 100, "stock": 1}
		for _, try := range []struct {
			route string
			body  any
		}{
			{"GET /products/PRODUCT", nil},
			{"PATCH /products/PRODUCT", malltest.JSON{"title": "改名"}},
			{"POST /products/PRODUCT/skus", newSKU},
			{"GET /skus/SKU", nil},
			{"PATCH /skus/SKU", malltest.JSON{"price": 1}},
			{"POST /skus/SKU/stock", malltest.JSON{"delta": -1}},
			{"GET /skus/SKU/ledger", nil},
		} {
			a.call(strings.NewReplacer("PRODUCT", b.product, "SKU", b.sku).Replace(try.route), try.body).MustRefuse(404, "not_found")
			if own := a.call(strings.NewReplacer("PRODUCT", a.product, "SKU", a.sku).Replace(try.route), try.body); own.Status/100 != 2 {
				m.T.Errorf("%s, for the merchant's own", own)
			}
		}
		a.call("PATCH /products/"+a.product, malltest.JSON{"skus": []malltest.JSON{{"id": b.sku, "price": 1}}}).MustRefuse(422, "invalid")
		a.call("PATCH /products/"+a.product, malltest.JSON{"merchant_id": b.id}).MustRefuse(403, "forbidden")
		b.call("GET /products/"+b.product, nil).MustHave(malltest.JSON{"title": "茶杯", "skus.0.price": 2000, "skus.0.available": 1000, "skus.1": nil})

		a.mustList("/products", nil, a.product)
		a.mustList("/merchants", nil, a.id)
		for _, query := range []url.Values{{"merchant_id": {b.id}}, {"q": {b.product}}, {"q": {b.sku}}} {
			a.mustList("/products", query)
		}

		product := func(name string, value any) malltest.Reply {
			return a.call("POST /products", malltest.JSON{"title": "茶壶", name: value, "skus": []malltest.JSON{{"code": "POT", "price": 100, "stock": 1}}})
		}
		product("merchant_id", b.id).MustRefuse(403, "forbidden")
		product("category", "茶具").MustRefuse(422, "invalid")
		m.Admin("POST /categories", malltest.JSON{"name": "茶具"}).Must(201)
		product("category", "茶具").Must(201).MustHave(malltest.JSON{"merchant_id": a.id})
		// Past the limit of an ordinary body.
		a.call("POST /pictures", append(photo(64, 64), make([]byte, 2<<20)...), "Content-Type", "image/jpeg").Must(201)
	})
}

func TestAMerchantSeesAndChangesOnlyTheirLinesOfAnOrder(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		a, b, stranger, who := newSeller(m, 1000), newSeller(m, 4000), newSeller(m, 1), m.Shopper()
		both := []malltest.JSON{malltest.Units(a.sku, 2), malltest.Units(b.sku, 2)}
		order := who.CheckOut(malltest.JSON{"items": both, "coupon_id": who.Coupon(1000)})
		path, tracking := "/orders/"+order, malltest.JSON{"carrier": "顺丰", "tracking_number": "SF-OF-B"}
		a.call("POST "+path+"/cancel", nil).MustRefuse(403, "shared_order")
		m.Pay(who.Buyer, order)

		for route, body := range map[string]any{
			"GET " + path: nil, "POST " + path + "/cancel": nil, "POST " + path + "/shipments": tracking, "POST " + path + "/refunds": malltest.JSON{},
		} {
			stranger.call(route, body).MustRefuse(404, "not_found")
		}
		for _, query := range []url.Values{nil, {"number": {order}}, {"buyer_id": {who.ID}}, {"merchant_id": {a.id}}, {"status": {"paid"}}} {
			stranger.mustList("/orders", query)
		}

		a.call("POST "+path+"/shipments", malltest.JSON{"merchant_id": b.id, "carrier": "顺丰", "tracking_number": "1"}).MustRefuse(404, "not_found")
		b.call("POST "+path+"/shipments", tracking).Must(200).MustHave(malltest.JSON{"status": "paid", "lines.0.shipped": true, "lines.1": nil})

		// A request over both merchants' lines is for the shop's staff, and one over a single merchant's is theirs alone.
		ask := func(lines ...malltest.JSON) string {
			return "/refund-requests/" + who.Call("POST "+path+"/refund-requests", malltest.JSON{"lines": lines}).Must(201).Text("id")
		}
		shared := ask(both...)
		a.call("POST "+shared+"/approve", malltest.JSON{}).MustRefuse(403, "shared_order")
		a.call("GET /refund-requests?status=requested", nil).MustHave(malltest.JSON{
			"items.0.amount": 1800, "items.0.partial": true, "items.0.lines.0.title": "茶杯", "items.0.lines.1": nil,
		})
		m.Admin("POST "+shared+"/reject", malltest.JSON{}).Must(200)
		ofB := ask(malltest.Units(b.sku, 1))
		a.call("POST "+ofB+"/reject", malltest.JSON{}).MustRefuse(404, "not_found")
		a.mustList("/refund-requests", url.Values{"status": {"requested"}})
		b.call("POST "+ofB+"/approve", malltest.JSON{}).Must(200).MustHave(malltest.JSON{"amount": 3600})
		b.call("POST "+path+"/refunds", malltest.JSON{}, "Idempotency-Key", "same").Must(201).MustHave(malltest.JSON{"amount": 3600})
		b.call("POST "+path+"/refunds", malltest.JSON{}).MustRefuse(409, "not_refundable")
		stranger.mustList("/refund-requests", nil)

		a.call("POST "+path+"/refunds", malltest.JSON{"lines": both[1:]}).MustRefuse(422, "invalid")
		for _, reply := range []malltest.Reply{a.call("GET "+path, nil), a.call("GET /orders", nil), a.call("GET /refund-requests", nil)} {
			for _, secret := range []string{b.id, b.sku, b.product, "SF-OF-B", ":4000,", ":3600", ":9000,", ":500,", ":9500,"} {
				if bytes.Contains(reply.Must(200).Body, []byte(secret)) {
					t.Errorf("%s shows %s: %s", reply, secret, reply.Body)
				}
			}
		}
		a.call("GET "+path, nil).MustHave(malltest.JSON{
			"partial": true, "subtotal": 2000, "discount": 200, "total": 1800, "shipping": 0, "refunded": 0, "address.recipient": "收件人",
		})
		a.call("POST "+path+"/refunds", malltest.JSON{}, "Idempotency-Key", "same").Must(201).MustHave(malltest.JSON{"amount": 1800, "shipping": 0})
		a.call("GET "+path, nil).MustHave(malltest.JSON{"refunded": 1800})
		m.Order(order).MustHave(malltest.JSON{"status": "refunded", "refunded": 9500})

		own := who.CheckOut(malltest.JSON{"items": both[:1]})
		a.call("POST /orders/"+own+"/cancel", nil).Must(200).MustHave(malltest.JSON{"status": "cancelled", "total": 2500, "partial": nil})
		offer := m.Offer(malltest.Offer{SKU: b.sku})
		flash := m.MustWin(who.Buyer, offer)
		a.mustList("/orders", url.Values{"offer_id": {offer.ID}})
		b.mustList("/orders", nil, flash, order)
	}, "--shipping-fee", "500")
}

func TestSupportFindsRewardsAndBlocksBuyers(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		support, who := seller{mall: m, key: m.StaffKey("support", "")}, m.Shopper()
		registered := m.Call("", "POST /accounts", malltest.JSON{"email": "Lin_1@example.com", "password": "a long password"}).Must(201).Text("buyer_id")
		outside := m.Admin("POST /buyer-tokens", malltest.JSON{"external_ids": []string{"lin-会员"}}).Must(200).Text("items.0.buyer_id")
		for text, want := range map[string][]string{
			"": {outside, registered, who.ID}, "lin": {outside, registered}, "LIN_1@ex": {registered}, "lin-会": {outside},
			who.ID: {who.ID}, "13800000000": {who.ID}, "%": nil, "lin_2": nil,
		} {
			support.mustList("/buyers", url.Values{"q": {text}}, want...)
		}
		support.mustList("/buyers", url.Values{"q": {" LIN_1@ex"}}, registered)
		support.call("GET /buyers/"+registered, nil).MustHave(malltest.JSON{"email": "lin_1@example.com", "points": 0, "block": nil})

		path, offer := "/buyers/"+who.ID, m.Offer(malltest.Offer{})
		support.call("POST "+path+"/points", malltest.JSON{"delta": 30, "reason": "补偿"}).Must(200)
		support.call("POST "+path+"/block", malltest.JSON{"seconds": 60}).Must(200)
		support.call("POST "+path+"/block", malltest.JSON{"reason": "刷单"}).Must(200).MustHave(malltest.JSON{"points": 30, "block.reason": "刷单"})
		support.call("POST /buyers/77/block", malltest.JSON{}).MustRefuse(404, "not_found")
		m.Claim(who.Buyer, offer, nil).MustRefuse(403, "blocked")
		support.mustList("/buyers", url.Values{"blocked": {"true"}}, who.ID)
		support.mustList("/buyers", url.Values{"blocked": {"true"}, "q": {"lin"}})
		support.call("POST "+path+"/unblock", nil).Must(200).MustHave(malltest.JSON{"block": nil})
		support.call("POST /orders/"+m.MustWin(who.Buyer, offer)+"/cancel", nil).Must(200)

		for _, route := range []string{"GET /products", "GET /skus/" + offer.SKU, "GET /coupons", "POST /pictures"} {
			support.call(route, nil).MustRefuse(403, "forbidden")
		}
		newSeller(m, 1).call("GET /buyers", nil).MustRefuse(403, "forbidden")
	})
}
