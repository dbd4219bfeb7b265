package storefront_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

const email = "buyer@example.com"

func TestABuyerSignsUpWaitsWinsAndPays(t *testing.T) {
	m := malltest.Embedded(t)
	offer := m.Offer(malltest.Offer{Quota: 3, StartsIn: time.Hour})
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.SkewClock(5 * time.Minute)
	b.SignUp(email)

	b.See(".tabs [aria-current]", "11:00")
	b.Click(".offer-card")
	b.See(".stock", "限量 3 件")
	b.See(".prices", "¥9.90")
	b.See(".prices s", "¥99")
	b.See("#buy:disabled", "即将开始")
	// The shop's clock stands still, so the page's runs ahead only until it next asks.
	left := b.Countdown()
	if left > time.Hour+5*time.Second || left < 58*time.Minute {
		t.Errorf("the countdown shows %s, want about an hour", left)
	}
	b.Until(`document.querySelector("#countdown").textContent !== %s`, browsertest.Eval[string](b, `document.querySelector("#countdown").textContent`))

	m.Advance(time.Hour)
	b.Click("#buy")
	b.See("#result", "抢到了")
	b.Screenshot("won")
	order := b.OpenWonOrder()
	b.AddAddress("收件人")
	b.Screenshot("unpaid")
	b.Pay()
	b.See("#facts", "11:00")
	b.Screenshot("paid")

	if paid := m.Order(order); paid.Text("status") != "paid" || paid.Text("address.recipient") != "收件人" {
		t.Errorf("the shop has %s", paid)
	}
	b.Open("/orders")
	b.See("#orders .badge", "已付款")
	b.Screenshot("orders")

	b.Open("/offers/" + offer.ID)
	b.See(".stock", "仅剩 2 件")
	b.Click("#buy")
	if again := b.OpenWonOrder(); again != order {
		t.Errorf("a buyer at the limit is led to order %s, want %s", again, order)
	}
}

func TestMarkupInATitleStaysText(t *testing.T) {
	const text = `</title><img src=x class=injected>"'&amp; {{.Count}}`
	m := malltest.Embedded(t, "--name", text)
	sku := m.Admin("POST /products", malltest.JSON{
		"title": text, "brand": text, "specs": malltest.JSON{"<b class=injected>": text}, "skus": []malltest.JSON{{"code": "A", "price": 100, "stock": 1}},
	}).Must(201).Text("skus.0.id")
	m.Offer(malltest.Offer{SKU: sku, Terms: malltest.JSON{"title": text}})
	b := browsertest.Start(t, m.URL, "en")
	shownAsText := func(selector string) {
		t.Helper()
		b.See(selector, text)
		if browsertest.Eval[bool](b, `document.querySelector(".injected") !== null`) {
			t.Errorf("the page with %s took a title as markup", selector)
		}
	}

	b.SignUp(email)
	shownAsText(".banner h1")
	b.Click(".offer-card")
	shownAsText("#offer h1")
	b.Click("#buy")
	b.OpenWonOrder()
	b.AddAddress(text)
	shownAsText(".goods")
	b.Open("/orders")
	shownAsText(".goods")
}

func TestALatePaymentShowsItsRefundAndAnOrderCanBeCancelled(t *testing.T) {
	m := malltest.Embedded(t)
	offer := m.Offer(malltest.Offer{PayWithin: time.Minute})
	b := browsertest.Start(t, m.URL, "en")
	b.SignUp(email)
	win := func() {
		b.Open("/offers/" + offer.ID)
		b.Click("#buy")
		b.OpenWonOrder()
	}

	win()
	b.Click("#cancel")
	b.Click("#confirm [value=yes]")
	b.See("#note", "You cancelled")

	win()
	b.AddAddress("Recipient")
	b.Click("[data-provider=sandbox]")
	b.See("#sandbox-pay", "")
	m.Advance(time.Minute)
	b.Click("#sandbox-pay")
	b.See("#note", "not paid by the deadline")
	b.See("#facts", "¥9.90 refunded")
	b.Screenshot("refunded")
}

func TestAccountPages(t *testing.T) {
	m := malltest.Embedded(t)
	b := browsertest.Start(t, m.URL, "en-GB")
	b.Open("/addresses")
	b.At("/en/login")
	b.Submit("#credentials", "email", email, "password", "not signed up")
	b.See("#credentials .alert", "The email or the password is wrong")
	b.Click("#other-way")
	b.At("/en/signup")
	b.Submit("#credentials", "email", email, "password", "short")
	b.See("#credentials .alert", "8 to 256")
	b.Submit("#credentials", "password", browsertest.Password)
	b.At("/addresses")

	b.AddAddress("First")
	b.Click(".edit")
	b.Screenshot("address")
	b.Submit("#address-dialog", "recipient", "Second")
	b.See(".place", "Second")
	b.Screenshot("addresses")
	b.Click(".delete")
	b.Click("#confirm [value=yes]")
	b.See(".empty", "no addresses")

	b.Click("#language")
	b.At("/zh/addresses")
	b.Open("/account")
	b.See("h1", "我的账号")
	b.Submit("#password", "current_password", browsertest.Password, "new_password", "another password")
	b.See("#changed", "密码已修改")
	b.Screenshot("account")
	b.Click("#logout")
	b.At("/zh/")

	elsewhere := httptest.NewServer(http.NotFoundHandler())
	defer elsewhere.Close()
	b.Open("/login?next=" + url.QueryEscape(`/\`+elsewhere.Listener.Addr().String()))
	b.Submit("#credentials", "email", email, "password", "another password")
	b.At("/zh/")
}

// The proxy refuses the first try, loses the answer to the second, and calls the third queued.
func TestAClaimIsRepeatedUnderOneKeyUntilItIsAnswered(t *testing.T) {
	m := malltest.Embedded(t)
	offer := m.Offer(malltest.Offer{Quota: 5, Limit: 5})
	target, _ := url.Parse(m.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var mu sync.Mutex
	var keys []string
	var times []time.Time
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/claims") {
			proxy.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		keys, times = append(keys, r.Header.Get("Idempotency-Key")), append(times, time.Now())
		if len(keys) == 1 {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, r)
		if len(keys) == 2 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, `{"status":"queued","id":"`+malltest.Reply{Body: answer.Body.Bytes()}.Text("id")+`"}`)
	}))
	t.Cleanup(front.Close)

	b := browsertest.Start(t, front.URL, "en")
	b.SignUp(email)
	b.Open("/offers/" + offer.ID)
	b.Submit("#buy-form", "quantity", "2")
	b.Until(`document.querySelector("#buy").disabled || !document.querySelector("#result-next").hidden`)
	b.Screenshot("waiting")
	b.OpenWonOrder()

	mu.Lock()
	defer mu.Unlock()
	if len(keys) != 3 || keys[0] == "" || len(slices.Compact(slices.Clone(keys))) != 1 {
		t.Fatalf("the tries had the keys %q, want one key three times", keys)
	}
	if waited := times[1].Sub(times[0]); waited < 2*time.Second {
		t.Errorf("the page came back after %s, though told to wait 2s", waited)
	}
	if held := m.Counts(offer).Held; held != 2 {
		t.Errorf("%d units are held, want 2", held)
	}
}

func TestTheDemoFitsPhonesAndDesktopsInBothLanguages(t *testing.T) {
	m := malltest.Embedded(t, "--demo")
	m.Advance(37 * time.Minute)
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.Open("/login")
	b.Screenshot("login")
	b.Click("[data-email]")
	b.At("/zh/")

	for device, size := range map[string][2]int64{"phone": {360, 780}, "desktop": {1280, 800}} {
		b.Resize(size[0], size[1])
		for _, language := range []string{"zh", "en"} {
			fits := func(page string) {
				b.See("[data-state=open] .stock span:not(:empty)", "")
				b.Until(`document.querySelector("img.picture").naturalWidth > 0`)
				if browsertest.Eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
					t.Errorf("the %s in %s is wider than a %s", page, language, device)
				}
				b.Screenshot(page + "-" + device + "-" + language)
			}
			b.Open("/" + language + "/")
			fits("portal")
			b.Click(".offer-card")
			b.See("#buy:enabled", "")
			fits("offer")
		}
	}
}
