package malltest

import (
	"maps"
	"net/http"
)

// Shopper is a buyer with an address.
type Shopper struct {
	Buyer
	Address string

	client *Client
}

// Shopper signs in a new buyer, and gives them an address.
func (c *Client) Shopper() Shopper {
	c.T.Helper()
	buyer := c.Buyer()
	return Shopper{Buyer: buyer, Address: c.Address(buyer), client: c}
}

// Call is Client.Call as the shopper.
func (s Shopper) Call(route string, body any, headers ...string) Reply {
	return s.client.Call(s.Token, route, body, headers...)
}

// Put sets a line of the cart, and returns the cart.
func (s Shopper) Put(sku string, quantity int) Reply {
	s.client.T.Helper()
	return s.Call("PUT /cart/items/"+sku, JSON{"quantity": quantity}).Must(http.StatusOK)
}

// Units is one entry of a checkout's items or a refund's lines.
func Units(sku string, quantity int) JSON { return JSON{"sku_id": sku, "quantity": quantity} }

// Preview previews a checkout to the shopper's address. choice holds more members of the body, if any.
func (s Shopper) Preview(choice JSON) Reply {
	body := JSON{"address_id": s.Address}
	maps.Copy(body, choice)
	return s.Call("POST /checkout/preview", body)
}

// Submit submits a preview. It is safe on any goroutine.
func (s Shopper) Submit(preview Reply) Reply {
	return s.Call("POST /checkout", JSON{"token": preview.Text("token")})
}

// CheckOut previews and submits, and returns the order's id.
func (s Shopper) CheckOut(choice JSON) string {
	s.client.T.Helper()
	return s.Submit(s.Preview(choice).Must(http.StatusOK)).Must(http.StatusCreated).Text("order_id")
}

// Purchase checks out and pays, and returns the order's id.
func (s Shopper) Purchase(choice JSON) string {
	s.client.T.Helper()
	order := s.CheckOut(choice)
	s.client.Pay(s.Buyer, order)
	return order
}

// Coupon adds a coupon with one copy, which the shopper claims. It returns the copy's id.
func (s Shopper) Coupon(amountOff int) string {
	s.client.T.Helper()
	coupon := s.client.Admin("POST /coupons", JSON{"title": "立减券", "amount_off": amountOff, "supply": 1}).Must(http.StatusCreated)
	return s.Call("POST /coupons/"+coupon.Text("id")+"/claims", nil).Must(http.StatusCreated).Text("id")
}

// Grant gives the shopper points.
func (s Shopper) Grant(points int) {
	s.client.T.Helper()
	s.client.Admin("POST /buyers/"+s.ID+"/points", JSON{"delta": points, "reason": "会员礼"}).Must(http.StatusOK)
}

// Points reads the shopper's balance.
func (s Shopper) Points() int {
	s.client.T.Helper()
	return s.Call("GET /me", nil).Must(http.StatusOK).Int("points")
}

// MustHave fails the test unless the reply has these values at these paths.
func (r Reply) MustHave(values JSON) Reply {
	r.t.Helper()
	for path, want := range values {
		if number, ok := want.(int); ok {
			want = float64(number)
		}
		if got := r.At(path); got != want {
			r.t.Fatalf("%s is %v, want %v, in %s: %s", path, got, want, r.request, r.Body)
		}
	}
	return r
}
