package storefront_test

import (
	"sync/atomic"
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

// signedIn returns a shopper, and a browser that is theirs.
func signedIn(t *testing.T, m *malltest.Mall) (malltest.Shopper, *browsertest.Browser) {
	t.Helper()
	shopper, b := m.Shopper(), browsertest.Start(t, m.URL, "en")
	b.Open("/login")
	b.Until(`document.cookie = "flashmall_token=" + %s + "; Path=/"`, shopper.Token)
	return shopper, b
}

func TestEachRefusalOfACheckoutIsExplainedAndCanBeGotPast(t *testing.T) {
	m := malltest.Embedded(t)
	shopper, b := signedIn(t, m)
	kept, dropped := m.SKU(10000, 5), m.SKU(500, 5)
	shopper.Put(kept, 3)
	coupon := shopper.Coupon(1000)
	shopper.Grant(300)
	refused := func(why, total string) {
		t.Helper()
		b.Click("#place-order")
		b.See("#alert", why)
		b.See("#checkout:not([inert]) #total", total)
	}
	b.Open("/checkout")
	b.Click("#use-points")
	b.See("#total", "¥287.00")

	m.Admin("PATCH /skus/"+kept, malltest.JSON{"price": 11000}).Must(200)
	refused("from ¥100.00 to ¥110.00", "¥317.00")
	b.Fits("price-changed")
	shopper.Put(dropped, 1)
	refused("Your cart has changed", "¥322.00")
	m.Advance(31 * time.Minute)
	refused("open too long", "¥322.00")
	shopper.Grant(-200)
	refused("that many points", "¥324.00")
	shopper.CheckOut(malltest.JSON{"coupon_id": coupon, "items": []malltest.JSON{malltest.Units(dropped, 1)}})
	refused("coupon can no longer be used", "¥334.00")
	m.Admin("PATCH /skus/"+dropped, malltest.JSON{"listed": false}).Must(200)
	refused("no longer on sale", "¥334.00")
	b.Click(".remedy")
	b.See("#total", "¥329.00")
	m.Admin("POST /skus/"+kept+"/stock", malltest.JSON{"delta": -3}).Must(200)
	refused("not that many in stock", "¥329.00")
	b.See(".flag", "Only 2 left")
	b.Fits("short")
	b.Click(".remedy")
	b.See("#total", "¥219.00")

	b.Click("#place-order")
	b.See("#order[data-status=unpaid]", "")
	m.Order(lastStep(b)).MustHave(malltest.JSON{"total": 21900, "points": 100, "lines.0.quantity": 2})

	b.Open("/cart")
	b.See(".flag", "No longer on sale")
	b.Click("#select-all")
	b.See("#obstacle", "flagged")
	b.See("#check-out:disabled", "")
	b.Fits("cart-flagged")
	b.Click(".remove")
	b.See(".empty", "cart is empty")
	b.Open("/checkout")
	b.See(".empty", "Nothing in your cart is selected")
}

func TestBuyingNowWithNothingToPayLeavesTheCartAlone(t *testing.T) {
	m := malltest.Embedded(t)
	shopper, b := signedIn(t, m)
	sku := m.SKU(500, 5)
	shopper.Put(sku, 1)
	shopper.Grant(5000)

	b.Open("/cart")
	b.Click(".cart-line a")
	b.Click("#quantity .plus")
	b.Click("#buy-now")
	b.Click("#use-points")
	b.See("#place-order", "nothing to pay")
	b.Click("#place-order")
	b.See("#order[data-status=paid] #total", "¥0.00")
	shopper.Call("GET /me", nil).MustHave(malltest.JSON{"points": 4000})
	shopper.Call("GET /cart", nil).MustHave(malltest.JSON{"units": 1})
}

func TestALostAnswerOrASecondTabMakesNoSecondOrder(t *testing.T) {
	m := malltest.Embedded(t)
	shopper, b := signedIn(t, m)
	sku := m.SKU(500, 5)
	var submits atomic.Int64
	b.URL = losingAnswers(t, m, "/api/v1/checkout", func() bool { return submits.Add(1) == 1 })

	b.Open("/checkout?sku=" + sku)
	b.Click("#place-order")
	b.See("#order[data-status=unpaid]", "")
	if left := m.Available(sku); left != 4 || submits.Load() != 2 {
		t.Errorf("%d units are left after %d submits, want 4 after 2", left, submits.Load())
	}

	shopper.Put(sku, 1)
	b.Open("/checkout")
	b.See("#place-order:enabled", "")
	order := shopper.CheckOut(nil)
	b.Click("#place-order")
	b.Click("#alert a")
	b.At("/en/orders/" + order)
}

func TestABuyerFollowsAShipmentAndAsksForRefunds(t *testing.T) {
	m := malltest.Embedded(t)
	shopper, b := signedIn(t, m)
	first, second := m.SKU(1000, 5), m.SKU(500, 5)
	order := shopper.Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(first, 2), malltest.Units(second, 1)}})
	m.Admin("POST /orders/"+order+"/shipments", malltest.JSON{"carrier": "顺丰速运", "tracking_number": "SF1234567890"}).Must(200)
	approve := func() {
		b.See(".badge.requested", "")
		request := m.Admin("GET /refund-requests?status=requested", nil).Must(200).Text("items.0.id")
		m.Admin("POST /refund-requests/"+request+"/approve", malltest.JSON{"answer": "<b>Noted</b>"}).Must(200)
	}

	b.Open("/orders/" + order)
	b.See("#shipments", "顺丰速运 SF1234567890")
	b.Fits("shipped")
	b.Click("#receive")
	b.Click("#confirm [value=yes]")
	b.See("#order[data-status=completed]", "")

	b.Click("#ask-refund")
	b.Submit("#refund-dialog")
	b.See(".request", "¥25.00")
	b.Click(".withdraw")
	b.Click("#confirm [value=yes]")
	b.See(".badge.withdrawn", "")

	b.Click("#ask-refund")
	b.Click("#refund-" + first + "-less")
	b.Click("#refund-" + second + "-less")
	b.Screenshot("refund-dialog")
	b.Submit("#refund-dialog", "reason", "One is dented")
	b.See(".request:first-child", "One is dented")
	approve()
	b.See(".request", "<b>Noted</b>")
	b.See("#facts", "¥10.00 refunded")
	b.See("#goods", "1 refunded")
	b.Fits("refund-approved")

	b.Click("#ask-refund")
	b.Submit("#refund-dialog")
	b.See(".request:first-child", "¥15.00")
	approve()
	b.See("#order[data-status=refunded]", "")
	m.Order(order).MustHave(malltest.JSON{"refunded": 2500})
}
