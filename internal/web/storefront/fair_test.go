package storefront_test

import (
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestABuyerWaitsInLineLeavesReturnsAndGetsTheOrder(t *testing.T) {
	m := malltest.Embedded(t)
	offer, holder, ahead := m.Offer(malltest.Offer{Terms: malltest.JSON{"guard": "captcha"}}), m.Buyer(), m.Buyer()
	held := m.ClaimWith(holder, m.Ticket(holder, offer, m.Captcha(holder, offer, "").Solution(0))).Text("order_id")
	m.Join(ahead, offer, m.Captcha(ahead, offer, "?for=waitlist").Solution(0)).Must(201)
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.SignUp(email)
	b.Open("/offers/" + offer.ID)
	join := func() {
		t.Helper()
		b.See("#buy:enabled", "加入候补")
		b.Click("#buy")
		b.PassCaptcha(m.Shop.Secret)
		b.See("#standing", "你在候补第 2 位")
	}

	b.See("#standing", "暂时抢完，还有机会")
	b.Fits("waitlist-held")
	join()
	b.Click("#leave")
	join()
	b.Open("/offers/" + offer.ID)
	b.See("#standing", "你在候补第 2 位")
	b.See("#buy:disabled", "候补中")
	b.Fits("waitlist-waiting")

	m.Admin("POST /orders/"+held+"/cancel", nil).Must(200)
	b.See("#standing", "你在候补第 1 位")
	m.Advance(15 * time.Minute)
	b.See("#standing", "候补成功")
	b.Fits("waitlist-served")
	b.Click("#standing-order")
	b.See("#order[data-status=unpaid]", "")
	b.AddAddress("收件人")
	b.Pay()
	b.Open("/offers/" + offer.ID)
	b.See("#standing", "订单已付款")

	browsertest.Eval[bool](b, `fetch("/api/v1/logout", {method: "POST"}).then(() => (window.signedOut = true)), true`)
	b.Until("window.signedOut")
	b.Open("/offers/" + offer.ID)
	b.See("#standing", "已抢光")
}

func TestABuyerEntersADrawWinsAndCanCheckIt(t *testing.T) {
	m := malltest.Embedded(t)
	offer := m.Draw(malltest.Offer{Quota: 2, Limit: 3}, "guard", "captcha", "public_value_source", "<b>The index</b> at noon", "min_account_age_seconds", 60)
	commitment := m.DrawRecord(offer).Text("commitment")
	b := browsertest.Start(t, m.URL, "en")
	b.SignUp(email)
	b.See(".offer-card .button", "Enter the draw")
	b.Fits("draw-portal")
	b.Open("/offers/" + offer.ID)
	b.See("#draw-commitment", commitment)
	b.See("#draw-source", "<b>The index</b> at noon")
	enter := func() {
		t.Helper()
		b.See("#buy:enabled", "Enter the draw")
		b.Click("#buy")
	}

	enter()
	b.See("#result", "You can take part from")
	b.Click("#result button")
	m.Advance(2 * time.Minute)
	enter()
	b.PassCaptcha(m.Shop.Secret)
	b.See("#standing", "You are in the draw")
	b.Fits("draw-entered")

	m.Advance(time.Hour)
	b.Resize(1280, 1100)
	b.Open("/offers/" + offer.ID)
	b.See("#draw-status", "Waiting for the public value")
	m.Admin("PUT /sales/"+offer.Sale+"/public-value", malltest.JSON{"value": "3301.25"}).Must(204)
	b.See("#standing", "You won the draw!")
	record := m.DrawRecord(offer)
	b.See("#draw-seed", record.Text("seed"))
	b.See("#draw-command", "--commitment "+commitment+" --entries-sha256 "+record.Text("entries_sha256")+" --entry "+record.Text("winners.0"))
	b.Count("#draw-changed:empty", 1)
	b.Fits("draw-won")

	browsertest.Eval[bool](b, `localStorage.setItem("draw `+offer.ID+` commitment", "another"), true`)
	b.Resize(320, 640)
	b.Open("/offers/" + offer.ID)
	b.See("#draw-changed", "which was another")
	b.Fits("draw-changed")
	b.Click("#standing-order")
	b.See("#order[data-status=unpaid]", "")
}
