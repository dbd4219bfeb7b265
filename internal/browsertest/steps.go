package browsertest

import (
	"fmt"
	"time"
)

// Password is that of the accounts that SignUp makes.
const Password = "a long enough password"

// SignUp makes an account, and ends on the portal.
func (b *Browser) SignUp(email string) {
	b.T.Helper()
	b.Open("/signup")
	b.Submit("#credentials", "email", email, "password", Password)
	b.Until(`/^\/\w\w\/$/.test(location.pathname) && document.readyState === "complete"`)
}

// SkewClock makes the device's clock wrong on every page from now on.
func (b *Browser) SkewClock(by time.Duration) {
	b.T.Helper()
	b.BeforeEveryPage(fmt.Sprintf(`Date = class extends Date {
		static now() { return super.now() + %d; }
		constructor(...given) { super(...(given.length ? given : [Date.now()])); }
	};`, by.Milliseconds()))
}

// Countdown reads the digits of the page's countdown.
func (b *Browser) Countdown() time.Duration {
	b.T.Helper()
	b.See("#countdown b", "")
	seconds := Eval[int](b, `[...document.querySelectorAll("#countdown b")].reduce((sum, b) => sum * 60 + Number(b.textContent), 0)`)
	return time.Duration(seconds) * time.Second
}

// OpenWonOrder waits for a claim to be won, goes to its order, and returns the order's id.
func (b *Browser) OpenWonOrder() string {
	b.T.Helper()
	b.Click("#result-next")
	b.See("#order[data-status]", "")
	return Eval[string](b, `location.pathname.split("/").pop()`)
}

// AddAddress adds an address on any page that offers to.
func (b *Browser) AddAddress(recipient string) {
	b.T.Helper()
	b.Click("#add-address")
	b.Submit("#address-dialog", "recipient", recipient, "phone", "13800000000", "region", "上海市 浦东新区", "street", "示例路 1 号")
	b.Until(`!document.querySelector("#address-dialog").open`)
	b.See(".place", recipient)
}

// Pay goes from the page of an order that has an address, through the sandbox, and back.
func (b *Browser) Pay() {
	b.T.Helper()
	b.Click("[data-provider=sandbox]")
	b.See("#sandbox-pay:enabled", "")
	b.Screenshot("sandbox")
	b.Click("#sandbox-pay")
	b.See("#order[data-status=paid]", "")
}

// Search types keywords into the header's box, and waits for the answer.
func (b *Browser) Search(keywords string) {
	b.T.Helper()
	b.Submit("#search-box", "q", keywords)
	b.Until(`new URLSearchParams(location.search).get("q") === %s && document.querySelector("#search[aria-busy=false]")`, keywords)
}

// Count waits until a selector has so many matches.
func (b *Browser) Count(selector string, want int) {
	b.T.Helper()
	b.Until(`String(document.querySelectorAll(%s).length) === %s`, selector, fmt.Sprint(want))
}

// Fits fails the test if the page is wider than the window, and takes a screenshot of its top.
func (b *Browser) Fits(name string) {
	b.T.Helper()
	if Eval[bool](b, `scrollTo(0, 0), document.documentElement.scrollWidth > innerWidth`) {
		b.T.Errorf("the page %s is wider than its window", name)
	}
	b.Screenshot(name)
}
