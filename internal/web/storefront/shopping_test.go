package storefront_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAGuestSearchesLogsInAndPaysWithACouponAndPoints(t *testing.T) {
	for _, device := range []struct {
		name, language string
		width, height  int64
	}{{"phone", "zh", 360, 780}, {"desktop", "en", 1280, 800}} {
		t.Run(device.name, func(t *testing.T) {
			m := malltest.Embedded(t, "--demo", "--shipping-fee", "800")
			m.Sweep()
			b := browsertest.Start(t, m.URL, device.language)
			b.Resize(device.width, device.height)
			fits := func(page string) { b.Fits(page + "-" + device.name) }

			b.Open("/categories")
			b.See("#popular .hit", "")
			fits("categories")
			b.Search("影像手机")
			b.Count(".hit", 5)
			b.See(".hit mark", "影像手机")
			fits("search")
			b.Click(".hit")
			b.Click("[data-value='紫 Violet']")
			b.Click("[data-value='512GB']")
			b.See("#price", "¥4499")
			b.Count(".impossible", 1)
			b.See(".impossible", "1TB")
			b.Click("#quantity .plus")
			b.Click("#add-to-cart")
			b.See(".cart-count", "2")
			fits("product")

			b.Open("/cart")
			b.See("#total", "¥8998.00")
			b.Click(".less")
			b.See("#total", "¥4499.00")
			fits("cart")
			b.Click("#content [href$=coupons]")
			b.Click("#claimable li:last-child .claim")
			b.Click("[data-email]")
			b.At("/" + device.language + "/coupons")
			b.Click("#claimable li:last-child .claim")
			b.See("#mine", "¥200")
			fits("coupons")
			b.Click(".menu [href$=cart]")
			b.See(".cart-line", "512GB")
			b.Click("#check-out")

			b.See("#checkout #total", "¥4307.00")
			b.AddAddress("收件人")
			b.Click("#use-points")
			b.See("#total", "¥4257.00")
			b.Screenshot("checkout-foot-" + device.name)
			fits("checkout")
			b.Click("#place-order")
			b.See("#order[data-status=unpaid] #breakdown", "−¥200.00")
			b.Pay()
			b.Until(`document.querySelector(".cart-count").textContent === ""`)
			fits("order")
			m.Order(lastStep(b)).MustHave(malltest.JSON{
				"status": "paid", "total": 425700, "discount": 20000, "points": 5000, "shipping": 800,
				"lines.0.title": "影像手机 Camera phone 512GB 紫 Violet", "lines.0.quantity": 1, "address.recipient": "收件人",
			})
			b.Open("/points")
			b.See("#points-balance", "4249")
			b.See("#ledger", "−5000")
			fits("points")
		})
	}
}

func lastStep(b *browsertest.Browser) string {
	return browsertest.Eval[string](b, `location.pathname.split("/").pop()`)
}

// losingAnswers returns the URL of a proxy that, whenever lose says so, answers 503 in place of what the shop said to a path.
func losingAnswers(t *testing.T, m *malltest.Mall, path string, lose func() bool) string {
	target, _ := url.Parse(m.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path && lose() {
			w.WriteHeader(http.StatusServiceUnavailable)
			w = httptest.NewRecorder()
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func TestSearchKeepsItsStateInTheAddressAndSurvivesAnOutage(t *testing.T) {
	m := malltest.Embedded(t)
	var skus []malltest.JSON
	for i := range 30 {
		skus = append(skus, malltest.JSON{
			"code": fmt.Sprint("M", i), "price": 100 * (i + 1), "stock": i % 2, "options": malltest.JSON{"Size": fmt.Sprint(i % 3), "No": fmt.Sprint(i)},
		})
	}
	m.Admin("POST /products", malltest.JSON{"title": "Mug", "brand": "Hearth", "category": "Kitchen", "skus": skus}).Must(201)
	m.SKU(9900, 1)
	m.Sweep()
	var down atomic.Bool
	b := browsertest.Start(t, losingAnswers(t, m, "/api/v1/search", down.Load), "en")
	found := func(count int) {
		b.Until(`document.querySelector("#found").textContent === %s`, fmt.Sprint(count, " found"))
	}

	b.Open("/categories")
	b.Click(".aisles [href$=Kitchen]")
	b.See("#heading", "Kitchen")
	found(30)
	b.Click("#next")
	b.See("#page", "2 / 2")
	b.Count(".hit", 6)
	b.Click("[data-sort=price_desc]")
	b.See(".hits li:first-child .price", "¥30")
	b.Click("#show-filters")
	b.Click("[value='Size:0']")
	found(10)
	b.Click("#in-stock")
	found(5)
	b.Submit("#price-range", "min_price", "9.5", "max_price", "22")
	found(3)
	b.See("label:has([value=Hearth]) small", "3")
	b.Fits("filters")
	b.Click("#language")
	b.See("#found", "共 3 件")
	b.See(".hits li:first-child .price", "¥22")
	b.Click("#applied .plain")
	b.See("#found", "共 31 件")
	b.Until(`(history.back(), true)`)
	b.See("#found", "共 3 件")

	b.Search("teapot")
	b.See("#nothing", "没有找到")
	down.Store(true)
	b.Search("mug")
	b.See("#down", "搜索暂时不可用")
	b.Fits("search-down")
	down.Store(false)
	b.Click("#retry")
	b.Count(".hit", 24)
}

func TestMarkupInAProductStaysText(t *testing.T) {
	const text = `<img src=x class=injected>"'&amp; {{.Count}}`
	m := malltest.Embedded(t)
	m.Admin("POST /products", malltest.JSON{
		"title": text, "brand": text, "category": text, "description": text, "specs": malltest.JSON{text: text},
		"skus": []malltest.JSON{{"code": "A", "price": 100, "stock": 1, "options": malltest.JSON{text: text}}},
	}).Must(201)
	m.Admin("POST /coupons", malltest.JSON{"title": text, "amount_off": 1, "supply": 1}).Must(201)
	m.Sweep()
	b := browsertest.Start(t, m.URL, "en")
	shownAsText := func(selector string) {
		t.Helper()
		b.See(selector, text)
		b.Count(".injected", 0)
	}

	b.SignUp(email)
	b.Open("/coupons")
	b.Click(".claim")
	shownAsText("#mine")
	b.Open("/categories")
	shownAsText(".aisles")
	b.Click(".aisles a")
	shownAsText("#applied")
	b.Search(text)
	shownAsText("#heading")
	shownAsText(".hit h2")
	b.See(".hit mark", "injected")
	b.Click("#show-filters")
	shownAsText("#facets")
	b.Click(".hit")
	shownAsText(".prose")
	shownAsText(".chip[aria-pressed=true]")
	b.Click("#add-to-cart")
	b.See("#toast", "Added")
	b.Click(".to-cart")
	shownAsText(".cart-line")
	b.Click("#check-out")
	shownAsText("#checkout #lines")
	shownAsText("#coupons")
}

func TestTheProductPageChoosesOneSKUAndShowsItsSale(t *testing.T) {
	m := malltest.Embedded(t)
	variant := func(colour, memory string, price int) malltest.JSON {
		return malltest.JSON{"code": colour + memory, "price": price, "stock": 5, "options": malltest.JSON{"颜色": colour, "内存": memory}}
	}
	product := m.Admin("POST /products", malltest.JSON{
		"title": "手机", "skus": []malltest.JSON{variant("黑色", "12G", 300000), variant("白色", "8G", 200000)},
	}).Must(201)
	white, page := product.Text("skus.1.id"), "/zh/products/"+product.Text("id")
	offer := m.Offer(malltest.Offer{SKU: white, Quota: 5, StartsIn: time.Hour})
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.SkewClock(20 * time.Minute)

	b.Open(page)
	b.See(".impossible", "白色")
	b.See(".impossible", "8G")
	b.Click("[data-value='白色']")
	b.See("[aria-pressed=true]", "8G")
	b.Until(`location.search === %s`, "?sku="+white)
	b.See("#availability", "暂时缺货")
	b.See("#buy-now:disabled", "")
	b.See("#deal", "即将秒杀¥9.90")
	if left := b.Countdown(); left > time.Hour+5*time.Second || left < 55*time.Minute {
		t.Errorf("the countdown shows %s, want about an hour", left)
	}
	b.Fits("product-deal")
	m.Advance(time.Hour)
	b.Open(page + "?sku=" + white)
	b.See("#deal", "正在秒杀")
	b.Click("#deal a")
	b.At("/zh/offers/" + offer.ID)

	m.Admin("PATCH /skus/"+white, malltest.JSON{"listed": false}).Must(200)
	if strings.Contains(get(m, page), "白色") {
		t.Error("the page still has a delisted SKU")
	}
	m.Admin("PATCH /products/"+product.Text("id"), malltest.JSON{"listed": false}).Must(200)
	m.Fetch("", "GET "+page, nil).Must(404)
}
