package alipay

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"

	"flashmall/internal/money"
)

const (
	// The gateway takes an expiry from a minute to 15 days ahead of the moment at which the browser arrives.
	minLife = 90 * time.Second
	maxLife = 15*24*time.Hour - time.Hour
	// maxSubject is in characters, and keeps within the gateway's 256 if those are bytes.
	maxSubject = 80
)

// Page describes Alipay's page for one trade.
type Page struct {
	Name, Subject string
	Amount        money.Amount
	// Expires comes from Expiry.
	Expires time.Time
	// Mobile asks for the page that opens Alipay's app, instead of the one with a code to scan.
	Mobile               bool
	NotifyURL, ReturnURL string
}

// Expiry is the first time from a deadline on that the gateway takes as a trade's end.
func Expiry(now, deadline time.Time) time.Time {
	life := min(max(deadline.Sub(now), minLife), maxLife)
	return now.Add(life + time.Minute - 1).Truncate(time.Minute)
}

// URL returns the gateway's address with the signed request as its query.
func (c *Client) URL(p Page) (string, error) {
	method, content := "alipay.trade.page.pay", map[string]string{
		"out_trade_no": p.Name, "total_amount": p.Amount.Yuan(), "subject": cmp.Or(subject(p.Subject), p.Name),
		"time_expire": beijing(p.Expires), "product_code": "FAST_INSTANT_TRADE_PAY",
	}
	if p.Mobile {
		method, content["product_code"], content["quit_url"] = "alipay.trade.wap.pay", "QUICK_WAP_WAY", p.ReturnURL
	}
	fields, err := c.request(method, content, url.Values{"notify_url": {p.NotifyURL}, "return_url": {p.ReturnURL}})
	return c.settings.Gateway + "?" + fields.Encode(), err
}

// subject fits a title to the gateway, which refuses "special characters such as /, = and &".
// ASCII punctuation becomes its full-width twin, so the title still reads the same.
func subject(title string) string {
	const toFullWidth = '！' - '!'
	plain := strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(`/=&+%"'\<>#?`, r):
			return r + toFullWidth
		case r > 0xFFFF || !unicode.IsPrint(r) || unicode.Is(unicode.Variation_Selector, r):
			return ' '
		}
		return r
	}, title)
	kept := []rune(strings.Join(strings.Fields(plain), " "))
	return strings.TrimSpace(string(kept[:min(len(kept), maxSubject)]))
}
