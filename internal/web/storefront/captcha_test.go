package storefront_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func guardedOffer(m *malltest.Mall, guard string) malltest.Offer {
	return m.Offer(malltest.Offer{Terms: malltest.JSON{"guard": guard}})
}

func TestABuyerPassesTheSliderAndPays(t *testing.T) {
	m := malltest.Embedded(t)
	offer, b := guardedOffer(m, "captcha"), browsertest.Start(t, m.URL, "zh-CN")
	b.SignUp(email)
	b.Open("/offers/" + offer.ID)

	b.Click("#buy")
	b.Click("#captcha-cancel")
	b.See("#result", "完成验证后才能抢购")
	b.Click("#result button")

	b.Click("#buy")
	b.DragSlider(b.CaptchaAnswer(m.Shop.Secret) - 20)
	b.See("#captcha .alert", "验证未通过")
	b.CaptchaAnswer(m.Shop.Secret)
	b.Screenshot("captcha-wrong")
	b.PassCaptcha(m.Shop.Secret)
	order := b.OpenWonOrder()
	b.AddAddress("收件人")
	b.Pay()

	if paid := m.Order(order); paid.Text("status") != "paid" {
		t.Errorf("the shop has %s", paid)
	}
}

func TestTheCaptchaWorksByTouchByKeyboardAndByEar(t *testing.T) {
	m := malltest.Embedded(t)
	b := browsertest.Start(t, m.URL, "en")
	b.SignUp(email)
	buy := func(pass func(answer int)) {
		t.Helper()
		b.Open("/offers/" + guardedOffer(m, "captcha").ID)
		b.Click("#buy")
		pass(b.CaptchaAnswer(m.Shop.Secret))
		b.See("#result", "You got it!")
	}

	buy(b.SwipeSlider)
	b.Resize(1280, 800)
	buy(func(answer int) {
		b.Do(chromedp.KeyEvent(strings.Repeat(kb.PageUp, answer/26) + strings.Repeat(kb.ArrowRight, answer%26/2)))
		b.Screenshot("captcha-keyboard")
		b.Do(chromedp.KeyEvent(kb.Enter))
	})
	b.Resize(320, 640)
	buy(func(int) {
		b.Click("#captcha-swap")
		b.Until(`document.querySelector("#captcha audio")?.duration > 4`)
		b.Screenshot("captcha-spoken")
		b.Submit("#captcha", "digits", fmt.Sprintf("%04d", b.CaptchaAnswer(m.Shop.Secret)))
	})
}

func TestABuyerWaitsAtAFullGateAndGetsIn(t *testing.T) {
	m := malltest.Embedded(t, "--tickets-per-unit", "1")
	offer, b := guardedOffer(m, "ticket"), browsertest.Start(t, m.URL, "en")
	m.Ticket(m.Buyer(), offer, nil).Must(201)
	b.SignUp(email)
	b.Open("/offers/" + offer.ID)

	b.Click("#buy")
	b.See("#result", "Enough buyers are ahead of you")
	m.Advance(time.Minute)

	b.See("#result", "You got it!")
}
