package browsertest

import (
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"flashmall/internal/guard"
	"flashmall/internal/sign"
)

// CaptchaAnswer waits for a captcha to be ready for its answer, and reads that with the shop's secret.
func (b *Browser) CaptchaAnswer(secret sign.Secret) int {
	b.T.Helper()
	b.See("#captcha input:enabled", "")
	answer, err := guard.Solver(secret)(Eval[string](b, `document.querySelector("#captcha").dataset.puzzle`))
	if err != nil {
		b.T.Fatal(err)
	}
	return answer
}

// PassCaptcha drags the slider to its gap with the mouse.
func (b *Browser) PassCaptcha(secret sign.Secret) {
	b.T.Helper()
	b.DragSlider(b.CaptchaAnswer(secret))
}

// DragSlider drags the captcha's piece so many of the picture's pixels with the mouse, and lets go.
func (b *Browser) DragSlider(pixels int) {
	b.T.Helper()
	from, to, y := b.sliderPath(pixels)
	held := func(p *input.DispatchMouseEventParams) {
		p.Button, p.Buttons, p.ClickCount = input.MouseButtonLeft, 1, 1
	}
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from, y, held),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, (from+to)/2, y, held),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, to, y, held))
	b.Screenshot("captcha-dragged")
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, to, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// SwipeSlider is DragSlider with a finger.
func (b *Browser) SwipeSlider(pixels int) {
	b.T.Helper()
	from, to, y := b.sliderPath(pixels)
	for _, event := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: from, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchMove, TouchPoints: []*input.TouchPoint{{X: (from + to) / 2, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchMove, TouchPoints: []*input.TouchPoint{{X: to, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.Context, input.DispatchTouchEvent, event); err != nil {
			b.T.Fatal(err)
		}
	}
}

// sliderPath is where in the window a drag starts and ends. It goes by the picture, as a person does.
func (b *Browser) sliderPath(pixels int) (from, to, y float64) {
	b.T.Helper()
	at := Eval[struct{ X, Y, Scale float64 }](b, `((piece, picture, slider) => ({
		X: piece.left + piece.width / 2, Y: slider.top + slider.height / 2, Scale: picture.width / 320,
	}))(...[".piece", ".puzzle", "#captcha input"].map((selector) => document.querySelector(selector).getBoundingClientRect()))`)
	return at.X, at.X + float64(pixels)*at.Scale, at.Y
}
