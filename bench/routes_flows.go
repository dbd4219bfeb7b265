package main

import (
	"bytes"
	"crypto/rand"
	"image"
	"image/png"
	"net/http"
	"path"
	"strings"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/payment"
)

// The flows call the routes that write, and those that read what a flow has just made.

type object = malltest.JSON

const password, newPassword = "the first password", "the second password"

func email() string { return strings.ToLower(rand.Text()) + "@example.com" }

func named() object { return object{"name": rand.Text()} }

func (t *tour) accounts() {
	login := object{"email": email(), "password": password}
	t.call("", "POST /accounts", login)
	token := t.call("", "POST /login", login).Text("token")
	token = t.call(token, "POST /me/password", object{"current_password": password, "new_password": newPassword}).Text("token")
	address := object{"recipient": "收件人", "phone": "13900000000", "region": "上海市", "street": "示例路 1 号"}
	saved := t.call(token, "POST /addresses", address).Text("id")
	t.call(token, "PUT /addresses/{}", address, saved)
	t.call(token, "DELETE /addresses/{}", nil, saved)
	t.call(token, "POST /logout", nil)

	buyer := t.admin("POST /buyer-tokens", object{"external_ids": []string{rand.Text()}}).Text("items.0.buyer_id")
	t.admin("POST /buyers/{}/points", object{"delta": 100, "reason": "会员礼"}, buyer)
	t.admin("POST /buyers/{}/block", object{}, buyer)
	t.admin("POST /buyers/{}/unblock", nil, buyer)
	t.admin("DELETE /blocks/{}", nil, t.admin("POST /blocks", object{"buyer_id": buyer}).Text("id"))
}

func (t *tour) staff() {
	address := email()
	member := t.admin("POST /staff", object{"email": address, "password": password, "role": "support"}).Text("id")
	t.admin("PATCH /staff/{}", named(), member)
	token := t.call("", "POST /staff/login", object{"email": address, "password": password}).Text("token")
	token = t.call(token, "POST /admin/me/password", object{"current_password": password, "new_password": newPassword}).Text("token")
	t.call(token, "POST /admin/logout", nil)
	t.admin("DELETE /api-keys/{}", nil, t.admin("POST /api-keys", object{"name": "desk", "role": "support"}).Text("id"))
	t.admin("PATCH /merchants/{}", named(), t.admin("POST /merchants", named()).Text("id"))
	t.admin("PATCH /settings", named())
}

func (t *tour) catalog() {
	for _, kind := range []string{"/brands", "/categories"} {
		made := t.admin("POST "+kind, named()).Text("id")
		t.admin("PATCH "+kind+"/{}", named(), made)
		t.admin("DELETE "+kind+"/{}", nil, made)
	}
	sku := func() object {
		return object{"code": rand.Text(), "price": 990, "stock": 10, "options": object{"款式": rand.Text()}}
	}
	product := t.admin("POST /products", object{"title": "保温杯", "skus": []object{sku()}}).Text("id")
	t.admin("PATCH /products/{}", object{"title": "不锈钢保温杯"}, product)
	added := t.admin("POST /products/{}/skus", sku(), product).Text("id")
	t.admin("PATCH /skus/{}", object{"price": 1990}, added)
	t.admin("POST /skus/{}/stock", object{"delta": 5}, added)
	t.admin("POST /products/import", malltest.ProductSheet(rand.Text(), 10, 59))

	picture, file := image.NewGray(image.Rect(0, 0, 200, 200)), &bytes.Buffer{}
	rand.Read(picture.Pix)
	t.b.Check(png.Encode(file, picture))
	t.fetch("", "GET /pictures/{}", nil, path.Base(t.admin("POST /pictures", file.Bytes()).Text("url")))
}

func (t *tour) shopping() {
	s, sku := t.Shopper(), t.SKU(9900, 10)
	coupon := t.admin("POST /coupons", object{"title": "立减券", "amount_off": 100, "supply": 1}).Text("id")
	t.admin("POST /coupons/{}/supply", object{"delta": 1}, coupon)
	held := t.call(s.Token, "POST /coupons/{}/claims", nil, coupon).Text("id")
	t.admin("POST /coupons/{}/close", nil, coupon)
	t.call(s.Token, "POST /cart/items", malltest.Units(sku, 1))
	t.call(s.Token, "PUT /cart/items/{}", object{"quantity": 2}, sku)
	t.call(s.Token, "PUT /cart/selection", object{"selected": true})
	preview := t.call(s.Token, "POST /checkout/preview", object{"address_id": s.Address, "coupon_id": held})
	order := t.call(s.Token, "POST /checkout", object{"token": preview.Text("token")}).Text("order_id")
	started := t.call(s.Token, "POST /orders/{}/payments", object{"provider": "sandbox"}, order)
	t.call(s.Token, "POST /payments/{}/check", nil, started.Text("id"))
	t.fetch("", "POST /sandbox/pay/{}", nil, path.Base(started.Text("url")))
	t.admin("POST /orders/{}/shipments", object{"carrier": "顺丰速运", "tracking_number": "SF" + order}, order)
	t.call(s.Token, "POST /orders/{}/receive", nil, order)
	ask := func() string { return t.call(s.Token, "POST /orders/{}/refund-requests", object{}, order).Text("id") }
	t.call(s.Token, "POST /refund-requests/{}/withdraw", nil, ask())
	t.admin("POST /refund-requests/{}/reject", object{"answer": "已拆封"}, ask())
	t.admin("POST /refund-requests/{}/approve", object{}, ask())

	one := object{"items": []object{malltest.Units(sku, 1)}}
	order = s.Purchase(one)
	t.admin("POST /shipments/import", "order_id,carrier,tracking_number\n"+order+",顺丰速运,SF"+order+"\n")
	t.admin("POST /orders/{}/refunds", object{}, order)
	t.admin("POST /orders/{}/cancel", nil, s.CheckOut(one))
}

func (t *tour) sales() {
	terms := object{"title": "整点秒杀", "starts_at": time.Now().Add(time.Hour), "ends_at": time.Now().Add(2 * time.Hour)}
	sale := t.admin("POST /sales", terms).Text("id")
	t.admin("PUT /sales/{}", terms, sale)
	t.admin("POST /sales/{}/offers", object{"sku_id": t.SKU(9900, 1), "price": 990, "quota": 1}, sale)
	merchant := t.StaffKey("merchant", t.admin("POST /merchants", named()).Text("id"))
	for _, verdict := range []string{"approve", "reject", "withdraw"} {
		code := rand.Text()
		t.call(merchant, "POST /admin/products", object{"title": "保温杯", "skus": []object{{"code": code, "price": 9900, "stock": 1}}})
		enrolled := t.call(merchant, "POST /admin/sales/{}/enrolments", object{"items": []object{{"code": code, "price": 990, "quota": 1}}}, sale)
		t.admin("POST /enrolments/{}/"+verdict, object{"reason": "已审核"}, enrolled.Text("items.0.id"))
	}
	t.admin("DELETE /sales/{}", nil, t.admin("POST /sales", terms).Text("id"))

	s, offer := t.Shopper(), t.large.ID
	t.admin("POST /sales/{}/invites", object{"buyer_ids": []string{s.ID}}, t.large.Sale)
	t.admin("DELETE /sales/{}/invites/{}", nil, t.large.Sale, s.ID)
	t.admin("POST /offers/{}/quota", object{"delta": -1}, offer)
	t.admin("POST /offers/{}/pause", nil, offer)
	t.admin("POST /offers/{}/resume", nil, offer)
	claim := t.call(s.Token, "POST /offers/{}/claims", nil, offer)
	t.call(s.Token, "GET /claims/{}", nil, claim.Text("id"))
	t.call(s.Token, "PUT /orders/{}/address", object{"address_id": s.Address}, claim.Text("order_id"))
	t.call(s.Token, "POST /orders/{}/cancel", nil, claim.Text("order_id"))
}

func (t *tour) fairness() {
	token := t.Buyer().Token
	t.call(token, "POST /offers/{}/waitlist", nil, t.soldOut.ID)
	t.call(token, "GET /offers/{}/waitlist", nil, t.soldOut.ID)
	t.call(token, "DELETE /offers/{}/waitlist", nil, t.soldOut.ID)
	t.call(token, "POST /offers/{}/entries", nil, t.undrawn.ID)
	t.call(token, "POST /offers/{}/captchas", nil, t.Offer(malltest.Offer{Terms: object{"guard": "captcha"}}).ID)
	guarded := t.Offer(malltest.Offer{Terms: object{"guard": "ticket"}}).ID
	ticket := t.call(token, "POST /offers/{}/tickets", nil, guarded)
	t.call(token, "POST /offers/{}/claims/{}", nil, guarded, path.Base(ticket.Text("claim_url")))
}

func (t *tour) rehearsal() {
	offer := t.admin("POST /rehearsals", object{"buyers": 100, "quota": 10, "guard": "none"}).Text("id")
	token := t.admin("GET /rehearsals/{}/buyers", nil, offer).Text("items.0.token")
	order := t.Call(token, "POST /offers/"+offer+"/claims", nil).Must(http.StatusCreated).Text("order_id")
	t.call(token, "POST /rehearsals/{}/orders/{}/pay", nil, offer, order)
	t.call(token, "POST /rehearsals/{}/renew", nil, offer)
	t.admin("GET /rehearsals/{}", nil, offer)
	t.admin("GET /rehearsals/{}/orders", nil, offer)
	t.admin("DELETE /rehearsals/{}", nil, offer)
	t.Await("the rehearsal is gone", func() bool { return t.Admin("GET /rehearsals/"+offer, nil).Status == http.StatusNotFound })
}

// integrations sends nothing but to the shop's own receiver.
func (t *tour) integrations() {
	const nowhere = "https://127.0.0.1/unused"
	client := object{"name": "forum", "redirect_uris": []string{nowhere}}
	made := t.admin("POST /sso-clients", client).Text("id")
	t.admin("PUT /sso-clients/{}", client, made)
	t.admin("POST /sso-clients/{}/secret", nil, made)
	t.admin("DELETE /sso-clients/{}", nil, made)

	made = t.admin("POST /receivers", object{"url": t.receiver.URL, "types": []string{"order.cancelled"}}).Text("id")
	t.admin("PATCH /receivers/{}", object{"paused": true}, made)
	t.admin("POST /receivers/{}/secret", nil, made)
	t.admin("DELETE /receivers/{}", nil, made)
	delivery := t.admin("GET /receivers/{}/deliveries?status=delivered", nil, t.receiver.ID).Text("items.0.id")
	t.admin("GET /deliveries/{}", nil, delivery)
	t.admin("POST /deliveries/{}/replay", nil, delivery)
	t.admin("POST /receivers/{}/replay", object{}, t.receiver.ID)
}

// incidents has the gateway report payments of the wrong amount.
func (t *tour) incidents() {
	for _, decision := range []string{"dismiss", "refund"} {
		buyer := t.Buyer()
		trade := t.StartAlipay(t.gateway, buyer, t.MustWin(buyer, t.large)).Alter(1, "TRADE_SUCCESS")
		t.fetch("", "POST "+payment.AlipayNotifyPath, trade.Notification())
		open := t.admin("GET /payment-incidents?status=open", nil).Text("items.0.id")
		t.admin("POST /payment-incidents/{}/"+decision, object{"note": "已核对"}, open)
	}
}
