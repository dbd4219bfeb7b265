package conformance

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"flashmall/internal/cart"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
)

// buyNow is a checkout's choice of some units of one SKU, with more members if any.
func buyNow(sku string, quantity int, more ...object) object {
	choice := object{"items": []object{malltest.Units(sku, quantity)}}
	for _, members := range more {
		maps.Copy(choice, members)
	}
	return choice
}

// mustEndAs checks how many replies had each code, or without one each status.
func mustEndAs(t *testing.T, replies []malltest.Reply, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for _, reply := range replies {
		if code := reply.Text("code"); code != "" {
			got[code]++
		} else {
			got[strconv.Itoa(reply.Status)]++
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the replies are %v, want %v", got, want)
	}
}

func mustHaveInStock(m *malltest.Mall, sku string, units int) {
	m.T.Helper()
	m.Admin("GET /skus/"+sku, nil).MustHave(object{"available": units})
}

func TestACheckoutTakesStockCouponAndPointsAndClearsItsLines(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, cup, pen, bag := m.Shopper(), m.SKU(10000, 5), m.SKU(2500, 5), m.SKU(5000, 5)
		coupon := s.Coupon(3000)
		s.Grant(1000)
		s.Put(cup, 1)
		s.Put(pen, 2)
		s.Call("PUT /cart/items/"+bag, object{"quantity": 1, "selected": false}).Must(200)
		s.Call("POST /checkout/preview", object{}).MustHave(object{
			"token": nil, "total": 15000, "addresses.0.id": s.Address, "coupons.0.id": coupon, "points_usable": 1000, "items.0.available": 5,
		})
		sums := object{"subtotal": 15000, "discount": 3000, "points": 600, "shipping": 0, "total": 11400}

		preview := s.Preview(object{"coupon_id": coupon, "points": 600}).MustHave(sums).MustHave(object{"points_earned": 114})
		order := s.Submit(preview).Must(201).Text("order_id")

		s.Call("GET /orders/"+order, nil).MustHave(sums).MustHave(object{
			"status": "unpaid", "address.recipient": "收件人", "lines.0.sku_id": cup, "lines.0.discount": 2000, "lines.0.total": 7600, "lines.1.points": 200,
		})
		s.Call("GET /cart", nil).MustHave(object{"items.0.sku_id": bag, "items.1": nil})
		s.Call("GET /me/coupons", nil).MustHave(object{"items.0.state": "used", "items.0.order_id": order})
		mustHaveInStock(m, pen, 3)

		pay := m.StartPayment(s.Buyer, order)
		malltest.Together(20, func(int) malltest.Reply { return m.Fetch("", pay, nil) })

		s.Call("GET /me", nil).MustHave(object{"points": 514})
		s.Call("GET /me/points", nil).MustHave(object{"items.0.kind": "earned", "items.1.delta": -600, "items.2.reason": "会员礼", "items.3": nil})
		s.Call("GET /orders?status=paid", nil).MustHave(object{"items.0.id": order})
		s.Call("GET /orders?status=unpaid", nil).Must(200).MustHave(object{"items.0": nil})
	})
}

func TestBuyNowLeavesTheCartAlone(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(100, 5)
		s.Put(sku, 2)

		m.Order(s.CheckOut(buyNow(sku, 3))).MustHave(object{"total": 300})

		s.Call("GET /cart", nil).MustHave(object{"units": 2})
	})
}

func TestTwoHundredCheckoutsOfTenUnits(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		sku := m.SKU(100, 10)
		shoppers, previews := make([]malltest.Shopper, 200), make([]malltest.Reply, 200)
		for i := range shoppers {
			shoppers[i] = m.Shopper()
			shoppers[i].Put(sku, 1)
			previews[i] = shoppers[i].Preview(nil)
		}

		replies := malltest.Together(200, func(i int) malltest.Reply { return shoppers[i].Submit(previews[i]) })

		mustEndAs(t, replies, map[string]int{"201": 10, "out_of_stock": 190})
		mustHaveInStock(m, sku, 0)
	})
}

func TestOneSKUTwiceOverItsStockIsRefusedWhole(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, plenty, scarce := m.Shopper(), m.SKU(100, 9), m.SKU(100, 3)
		preview := s.Preview(object{"items": []object{malltest.Units(scarce, 2), malltest.Units(plenty, 1), malltest.Units(scarce, 2)}})

		s.Submit(preview).MustRefuse(409, "out_of_stock").MustHave(object{"sku_id": scarce, "available": 3})

		mustHaveInStock(m, plenty, 9)
		mustHaveInStock(m, scarce, 3)
	})
}

func TestOneCheckoutSubmittedTenTimesIsOneOrder(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(100, 50)
		s.Put(sku, 1)
		otherTab := s.Preview(nil)
		var orders []string
		previews := []malltest.Reply{s.Preview(nil), s.Preview(buyNow(sku, 1))}
		for _, preview := range previews {
			replies := malltest.Together(10, func(int) malltest.Reply { return s.Submit(preview) })
			mustEndAs(t, replies, map[string]int{"201": 10})
			orders = append(orders, slices.Compact(db.Keys(replies, func(r malltest.Reply) string { return r.Text("order_id") }))...)
		}
		if len(orders) != 2 {
			t.Fatalf("two checkouts made the orders %v", orders)
		}
		s.Submit(otherTab).MustRefuse(409, "cart_changed").MustHave(object{"order_id": orders[0]})
		mustHaveInStock(m, sku, 48)

		m.Advance(time.Hour)
		m.Restart()

		s.Submit(previews[1]).Must(201).MustHave(object{"order_id": orders[1]})
		s.Submit(otherTab).MustRefuse(409, "checkout_expired")
		mustHaveInStock(m, sku, 50)
	})
}

func TestACheckoutThatNoLongerMatchesItsPreviewIsRefused(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		s, cup, pen := m.Shopper(), m.SKU(1000, 5), m.SKU(300, 5)
		s.Put(cup, 1)
		s.Put(pen, 1)
		preview := s.Preview(nil)

		m.Admin("PATCH /skus/"+cup, object{"price": 900}).Must(200)
		s.Submit(preview).MustRefuse(409, "price_changed").MustHave(object{"sku_id": cup, "price": 900})

		preview = s.Preview(nil).MustHave(object{"total": 1200})
		m.Admin("PATCH /skus/"+pen, object{"listed": false}).Must(200)
		s.Submit(preview).MustRefuse(409, "delisted").MustHave(object{"sku_id": pen})
		s.Call("GET /cart", nil).MustHave(object{"units": 2})

		s.Put(pen, 0)
		s.Submit(preview).MustRefuse(409, "cart_changed")
		preview = s.Preview(nil)
		s.Put(cup, 2)
		s.Submit(preview).MustRefuse(409, "cart_changed")
		mustHaveInStock(m, cup, 5)
	})
}

func TestCancellingTogetherReturnsStockCouponAndPointsOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		s, sku := m.Shopper(), m.SKU(1000, 5)
		coupon := s.Coupon(100)
		s.Grant(300)
		for range 5 {
			order := s.CheckOut(buyNow(sku, 2, object{"coupon_id": coupon, "points": 300}))
			m.MoveClock(30 * time.Minute)

			mustEndAs(t, malltest.Together(6, func(i int) malltest.Reply {
				if i%2 == 0 {
					return s.Call("POST /orders/"+order+"/cancel", nil)
				}
				if i == 1 {
					_, _ = m.Shop.Checkout.SweepLapsed(t.Context())
				}
				return m.Admin("POST /orders/"+order+"/cancel", nil)
			}), map[string]int{"200": 6})

			mustHaveInStock(m, sku, 5)
			s.Call("GET /me", nil).MustHave(object{"points": 300})
		}

		// The first order's late cancel must leave the coupon with the second.
		first := s.CheckOut(buyNow(sku, 1, object{"coupon_id": coupon}))
		m.Advance(30 * time.Minute)
		second := s.CheckOut(buyNow(sku, 1, object{"coupon_id": coupon}))
		s.Call("POST /orders/"+first+"/cancel", nil).MustHave(object{"reason": "deadline"})
		s.Call("GET /me/coupons", nil).MustHave(object{"items.0.order_id": second})
	})
}

func TestManyOrdersLapseTogetherWithTheirRewards(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		sku, shoppers := m.SKU(1000, 50), []malltest.Shopper{m.Shopper(), m.Shopper(), m.Shopper()}
		for _, s := range shoppers {
			s.Grant(100)
			s.CheckOut(buyNow(sku, 1, object{"coupon_id": s.Coupon(100), "points": 30}))
			s.CheckOut(buyNow(sku, 2, object{"points": 70}))
			m.MustWin(s.Buyer, m.Offer(malltest.Offer{}))
		}

		m.Advance(30 * time.Minute)

		mustHaveInStock(m, sku, 50)
		for _, s := range shoppers {
			s.Call("GET /me", nil).MustHave(object{"points": 100})
			s.Call("GET /me/coupons", nil).MustHave(object{"items.0.state": "usable"})
		}
	})
}

func TestOrdersLapseTogetherWithMoreLinesThanAStatementTakes(t *testing.T) {
	t.Parallel()
	const orders = 170
	m := malltest.Embedded(t, "--buyer-rate", "1000")
	s, skus := m.Shopper(), manySKUs(m, cart.MaxLines, 100, orders)
	for range orders {
		s.CheckOut(object{"items": db.Keys(skus, func(sku string) object { return malltest.Units(sku, 1) })})
	}

	m.Advance(30 * time.Minute)

	mustHaveInStock(m, skus[0], orders)
}

func TestCheckoutsOfTheSameSKUsInOppositeOrderDoNotDeadlock(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const count = 40
		skus := manySKUs(m, 4, 100, count)
		shoppers, previews := make([]malltest.Shopper, count), make([]malltest.Reply, count)
		for i := range shoppers {
			slices.Reverse(skus)
			shoppers[i] = m.Shopper()
			previews[i] = shoppers[i].Preview(object{"items": db.Keys(skus, func(sku string) object { return malltest.Units(sku, 1) })})
		}

		replies := malltest.Together(count, func(i int) malltest.Reply {
			placed := shoppers[i].Submit(previews[i])
			if i%4 < 2 {
				return placed
			}
			return shoppers[i].Call("POST /orders/"+placed.Text("order_id")+"/cancel", nil)
		})

		mustEndAs(t, replies, map[string]int{"201": count / 2, "200": count / 2})
		mustHaveInStock(m, skus[0], count/2)
		if m.Shop.DB.Shared() {
			mustHaveSeenNoDeadlock(t, m.Shop.DB)
		}
	})
}

// mustHaveSeenNoDeadlock asks the server, because a retry hides a deadlock from the buyer.
func mustHaveSeenNoDeadlock(t *testing.T, database *db.DB) {
	t.Helper()
	name, err := db.Value[string](t.Context(), database, `SELECT DATABASE()`)
	if err != nil {
		t.Fatal(err)
	}
	status, err := db.One(t.Context(), database, func(s *string) []any { return []any{new(string), new(string), s} }, `SHOW ENGINE INNODB STATUS`)
	if err != nil {
		t.Fatal(err)
	}
	_, deadlock, _ := strings.Cut(status, "LATEST DETECTED DEADLOCK")
	if deadlock, _, _ = strings.Cut(deadlock, "WE ROLL BACK"); strings.Contains(deadlock, "`"+name+"`") {
		t.Errorf("the server saw a deadlock:%s", deadlock)
	}
}

func TestNobodyCanUseAnothersCheckoutThings(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		a, b, sku := m.Shopper(), m.Shopper(), m.SKU(1000, 5)
		order := a.Purchase(buyNow(sku, 1))
		request := a.Call("POST /orders/"+order+"/refund-requests", object{}).Must(201).Text("id")
		preview := a.Preview(buyNow(sku, 1))

		mustEndAs(t, []malltest.Reply{
			b.Preview(buyNow(sku, 1, object{"address_id": a.Address})),
			b.Preview(buyNow(sku, 1, object{"coupon_id": a.Coupon(100)})),
			b.Submit(preview),
			b.Call("GET /orders/"+order, nil),
			b.Call("POST /orders/"+order+"/receive", nil),
			b.Call("POST /orders/"+order+"/refund-requests", object{}),
			b.Call("POST /refund-requests/"+request+"/withdraw", nil),
		}, map[string]int{"not_found": 7})
		a.Call("POST /admin/refund-requests/"+request+"/approve", object{}).MustRefuse(403, "forbidden")
		a.Call("POST /checkout", object{"token": "e30" + preview.Text("token")[3:]}).MustRefuse(422, "invalid")
		a.Put(sku, 1)
		m.Call("", "GET /cart", nil, "Cookie", "flashmall_cart="+a.ID).MustHave(object{"units": 0})
		for _, route := range []string{"GET /cart", "GET /me/coupons", "GET /me/points"} {
			if got := a.Call(route, nil).Must(200).Header.Get("Cache-Control"); got != "no-store" {
				t.Errorf("%s has Cache-Control %q", route, got)
			}
		}
	})
}
