package conformance

import (
	"crypto/rand"
	"net/http"
	"testing"
	"time"

	"flashmall/internal/cart"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
)

type object = malltest.JSON

// cartCookie returns the guest cart cookie that a reply sets, or nil.
func cartCookie(reply malltest.Reply) *http.Cookie {
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		if cookie.Name == "flashmall_cart" {
			return cookie
		}
	}
	return nil
}

// putAsGuest sets a line of a guest's cart, and returns the Cookie header that leads to it.
func putAsGuest(m *malltest.Mall, cookie, sku string, quantity int) string {
	m.T.Helper()
	set := cartCookie(m.Call("", "PUT /cart/items/"+sku, object{"quantity": quantity}, "Cookie", cookie).Must(200))
	if set == nil || set.MaxAge != 30*24*3600 || !set.HttpOnly {
		m.T.Fatalf("the cookie is %v", set)
	}
	return set.Name + "=" + set.Value
}

// manySKUs adds one product with so many SKUs.
func manySKUs(m *malltest.Mall, count, price, stock int) []string {
	m.T.Helper()
	skus := make([]object, count)
	for i := range skus {
		skus[i] = object{"code": rand.Text(), "price": price, "stock": stock, "options": object{"款式": rand.Text()}}
	}
	var product struct{ SKUs []struct{ ID string } }
	m.Admin("POST /products", object{"title": "袜子", "skus": skus}).Must(201).Into(&product)
	return db.Keys(product.SKUs, func(sku struct{ ID string }) string { return sku.ID })
}

func TestACartShowsTodaysPricesAndFlagsItsLines(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, cup, pen, bag := m.Shopper(), m.SKU(1000, 5), m.SKU(300, 1), m.SKU(5000, 5)
		s.Call("GET /cart", nil).Must(200).MustHave(object{"total": 0, "items.0": nil})
		s.Put(bag, 1)
		s.Put(pen, 2)
		s.Put(cup, 1).MustHave(object{"total": 6600, "items.0.title": "保温杯", "items.1.problem": "out_of_stock", "items.1.available": 1})

		m.Admin("PATCH /skus/"+cup, object{"price": 1200}).Must(200)
		m.Admin("PATCH /skus/"+bag, object{"listed": false}).Must(200)

		s.Call("GET /cart", nil).MustHave(object{"total": 1800, "items.0.price": 1200, "items.0.problem": nil, "items.2.problem": "delisted"})
		s.Call("PUT /cart/items/"+bag, object{"quantity": 2}).MustRefuse(409, "delisted")
		s.Put(bag, 0).MustHave(object{"items.2": nil})
		s.Call("PUT /cart/items/"+pen, object{"quantity": 2, "selected": false}).MustHave(object{"total": 1200, "units": 3})
		s.Put(pen, 1).MustHave(object{"items.1.selected": false})
		s.Call("POST /cart/items", malltest.Units(pen, 2)).MustHave(object{"items.1.selected": true, "items.1.quantity": 3})
		s.Call("PUT /cart/selection", object{"selected": false}).MustHave(object{"total": 0})
		s.Preview(nil).MustRefuse(409, "nothing_selected")
		m.Restart()
		s.Call("GET /cart", nil).MustHave(object{"units": 4})
	})
}

func TestACartChangeShowsAtOnceOnAnotherNode(t *testing.T) {
	t.Parallel()
	m := malltest.Cluster(t)
	other, s, sku := m.Node(), m.Shopper(), m.SKU(100, 50)
	for quantity := 1; quantity <= 5; quantity++ {
		s.Put(sku, quantity)
		other.Call(s.Token, "GET /cart", nil).MustHave(object{"units": quantity})
	}
}

func TestLoggingInMergesAGuestCartOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		cup, pen := m.SKU(1000, 50), m.SKU(300, 50)
		account := object{"email": "buyer@example.com", "password": "a long password"}
		signedUp := m.Call("", "POST /accounts", account, "Cookie", putAsGuest(m, "", cup, 1)).Must(201)
		token := signedUp.Text("token")
		m.Call(token, "GET /cart", nil).MustHave(object{"units": 1})
		if gone := cartCookie(signedUp); gone == nil || gone.MaxAge >= 0 {
			t.Errorf("after the merge the cookie is %v", gone)
		}

		cookie := putAsGuest(m, putAsGuest(m, "", cup, 2), pen, 1)
		m.Call("", "POST /login", object{"email": "buyer@example.com", "password": "a wrong password"}, "Cookie", cookie).Must(401)
		m.Call("", "GET /cart", nil, "Cookie", cookie).MustHave(object{"total": 2300})
		for range 2 {
			m.Call("", "POST /login", account, "Cookie", cookie).Must(200)
		}

		m.Call(token, "GET /cart", nil).MustHave(object{"items.0.sku_id": pen, "items.1.quantity": 3, "units": 4})
		m.Call("", "GET /cart", nil, "Cookie", cookie).Must(200).MustHave(object{"units": 0})
	})
}

func TestADeadTokenIsNotTakenForAGuest(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(100, 5)
		s.Call("POST /logout", nil).Must(204)

		s.Call("GET /cart", nil).MustRefuse(401, "unauthorized")
		s.Call("PUT /cart/items/"+sku, object{"quantity": 1}).MustRefuse(401, "unauthorized")

		// A browser whose login has ended is a guest again.
		putAsGuest(m, "flashmall_token="+s.Token, sku, 1)
	})
}

func TestCartChangesAndMergesAtOnceLoseAndDoubleNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		sku := m.SKU(100, 500)
		for range 5 {
			s, cookie := m.Shopper(), putAsGuest(m, "", sku, 100)

			malltest.Together(20, func(int) malltest.Reply { return s.Call("POST /cart/items", malltest.Units(sku, 1), "Cookie", cookie) })

			s.Call("GET /cart", nil).MustHave(object{"units": 120})
		}
	})
}

func TestAGuestCartLastsThirtyDaysAndIsPruned(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		sku := m.SKU(100, 5)
		m.Shopper().Put(sku, 1)
		idle, busy := putAsGuest(m, "", sku, 1), putAsGuest(m, "", sku, 1)
		m.Advance(cart.GuestLife - time.Hour)
		m.Call("", "GET /cart", nil, "Cookie", idle).MustHave(object{"units": 1})
		putAsGuest(m, busy, sku, 2)

		m.Advance(2 * time.Hour)

		m.Call("", "GET /cart", nil, "Cookie", idle).MustHave(object{"units": 0})
		m.Call("", "GET /cart", nil, "Cookie", busy).MustHave(object{"units": 2})
		if left, err := db.Value[int](t.Context(), m.Shop.DB, `SELECT COUNT(*) FROM carts`); err != nil || left != 2 {
			t.Errorf("%d carts are left (%v), want the buyer's and the busy guest's", left, err)
		}
	})
}

func TestAFullCartRefusesALineAndAMergeKeepsIt(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, skus := m.Shopper(), manySKUs(m, cart.MaxLines+1, 100, 1)
		extra := skus[cart.MaxLines]
		for _, sku := range skus[:cart.MaxLines] {
			s.Put(sku, 1)
		}
		s.Call("PUT /cart/items/"+extra, object{"quantity": 1}).MustRefuse(409, "cart_full")

		cookie := putAsGuest(m, putAsGuest(m, "", extra, 1), skus[0], cart.MaxQuantity)
		s.Call("GET /cart", nil, "Cookie", cookie).MustHave(object{"items.99.quantity": cart.MaxQuantity, "items.100": nil})
		m.Call("", "GET /cart", nil, "Cookie", cookie).MustHave(object{"items.0.sku_id": extra, "units": 1})

		s.Put(skus[0], 0)
		s.Call("GET /cart", nil, "Cookie", cookie).MustHave(object{"items.0.sku_id": extra, "units": 100})
		m.Order(s.CheckOut(nil)).MustHave(object{"total": 10000, "lines.99.quantity": 1})
	}, "--buyer-rate", "1000")
}

func TestBadQuantitiesAndPointsChangeNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(100, 5)
		s.Put(sku, 1)
		refused := []malltest.Reply{
			s.Preview(object{"points": -1}), s.Preview(object{"items": []object{}}), s.Call("POST /checkout", object{"token": "x.y"}),
			s.Call("PUT /cart/items/"+sku, object{}), s.Call("POST /cart/items", malltest.Units(sku, cart.MaxQuantity)),
		}
		for _, quantity := range []string{"-5", "0", "1.5", "10000", "9223372036854775807", "9223372036854775808"} {
			units := `{"sku_id": "` + sku + `", "quantity": ` + quantity + `}`
			refused = append(refused, s.Call("POST /cart/items", units), s.Call("POST /checkout/preview", `{"items": [`+units+`]}`))
			if quantity != "0" {
				refused = append(refused, s.Call("PUT /cart/items/"+sku, `{"quantity": `+quantity+`}`))
			}
		}
		for _, reply := range refused {
			if reply.Text("code") != "invalid" {
				t.Errorf("%s, want invalid", reply)
			}
		}
		s.Call("PUT /cart/items/7", object{"quantity": 1}).MustRefuse(404, "not_found")
		s.Preview(object{"items": []object{malltest.Units("7", 1)}}).MustRefuse(404, "not_found")
		s.Call("GET /cart", nil).MustHave(object{"units": 1})
	})
}
