// Package browsertest drives a real Chromium through the shop's pages.
//
// Every step waits for what it needs, so a test never sleeps. An uncaught
// exception, or anything that the content security policy blocks, fails the test.
package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"flashmall/internal/testbed"
)

// patience is only there to end a test that has failed.
const patience = 90 * time.Second

// Browser is one buyer's browser, with one tab.
type Browser struct {
	T testing.TB
	// URL is the shop's, with no path.
	URL string
	// Context is for the steps that chromedp has and this package lacks.
	Context context.Context
}

// Start opens a phone-sized browser that prefers a language, such as "zh-CN".
func Start(t testing.TB, url, language string) *Browser {
	t.Helper()
	program, err := testbed.Find("chromium", "chromium-browser", "google-chrome")
	testbed.Check(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("accept-lang", language),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Chromium does not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.IgnoreCertErrors, chromedp.WSURLReadTimeout(patience))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type == chromedp.ConsoleException || m.Type == chromedp.ConsoleError && strings.Contains(m.Text, "Content Security Policy") {
				t.Errorf("the page reports: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		free()
		<-read
	})
	b := &Browser{T: t, URL: url, Context: ctx}
	b.Resize(390, 844)
	return b
}

// Do runs chromedp's own actions.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.Context, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.T.Fatal(err)
	}
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int64) {
	b.T.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
}

// BeforeEveryPage runs a script ahead of each page's own, from now on.
func (b *Browser) BeforeEveryPage(script string) {
	b.T.Helper()
	_, err := chromedp.Call(b.Context, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	if err != nil {
		b.T.Fatal(err)
	}
}

// Open goes to a path of the shop.
func (b *Browser) Open(path string) {
	b.T.Helper()
	b.Do(chromedp.Navigate(b.URL + path))
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.T.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[T](expression))
	if err != nil {
		b.T.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Until waits for a JavaScript expression to be truthy, across page loads. Each %s in it becomes a quoted text.
func (b *Browser) Until(expression string, texts ...string) {
	b.T.Helper()
	quoted := make([]any, len(texts))
	for i, text := range texts {
		quoted[i], _ = json.Marshal(text) // It is a string.
	}
	expression = fmt.Sprintf(expression, quoted...)
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		// It fails while a page is being replaced.
		happened, err := chromedp.Run(b.Context, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if happened {
			return
		}
		if time.Now().After(deadline) {
			b.T.Fatalf("gave up waiting for %s (%v) at %s", expression, err, Eval[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

// See waits for a visible element that matches a selector and holds a text.
func (b *Browser) See(selector, text string) {
	b.T.Helper()
	b.Until(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
}

// At waits until the browser has loaded the shop's page at a path.
func (b *Browser) At(path string) {
	b.T.Helper()
	b.Until(`location.origin + location.pathname === %s && document.readyState === "complete"`, b.URL+path)
}

// Click presses the first match of a selector with the mouse, once it can be pressed.
// A page may shift between aiming and pressing, so a click that lands elsewhere is swallowed and made again.
func (b *Browser) Click(selector string) {
	b.T.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		b.Until(`document.readyState === "complete" && ((selector) => {
			const e = document.querySelector(selector);
			e?.scrollIntoView({block: "center"});
			if (!e?.checkVisibility() || e.disabled) return false;
			removeEventListener("click", window.aim, true);
			addEventListener("click", window.aim = (event) => {
				if (event.target.closest(selector)) return window.aim = null;
				event.preventDefault();
				event.stopImmediatePropagation();
			}, {capture: true, once: true});
			return true;
		})(%s)`, selector)
		b.Do(chromedp.Click(chromedp.CSS(selector)))
		// This fails if the click is replacing the page.
		if missed, _ := chromedp.Run(b.Context, chromedp.Evaluate[bool]("Boolean(window.aim)")); !missed {
			return
		}
	}
	b.T.Fatalf("something covers %s", selector)
}

// Submit types into a form, and sends it. fields are names and values in turn.
func (b *Browser) Submit(form string, fields ...string) {
	b.T.Helper()
	b.See(form+" [type=submit]:enabled", "")
	for i := 0; i+1 < len(fields); i += 2 {
		input := form + " [name=" + fields[i] + "]"
		b.Until(`(document.querySelector(%s).value = "") === ""`, input)
		b.Do(chromedp.SendKeys(chromedp.CSS(input), fields[i+1]))
	}
	b.Click(form + " [type=submit]")
}

// Screenshot saves the window as name.png, if FLASHMALL_SCREENSHOTS names a folder.
func (b *Browser) Screenshot(name string) {
	b.T.Helper()
	folder := os.Getenv("FLASHMALL_SCREENSHOTS")
	if folder == "" {
		return
	}
	b.Until(`[...document.images].every((i) => i.complete || i.getBoundingClientRect().top > innerHeight) &&
		document.getAnimations().every((a) => a instanceof CSSAnimation)`)
	picture, err := chromedp.Run(b.Context, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.T.Fatal(err)
	}
}
