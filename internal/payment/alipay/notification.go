package alipay

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// MaxNotification is the largest body, in bytes. A usual one has about a thousand.
const MaxNotification = 32 << 10

// Notification verifies the form that Alipay posts when a trade changes, and reads the trade from it.
func (c *Client) Notification(body []byte) (Trade, error) {
	if len(body) > MaxNotification {
		return Trade{}, errors.New("the notification is too large")
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return Trade{}, errors.New("the notification is not a form")
	}
	for name, values := range form {
		if len(values) > 1 || strings.ContainsAny(name, "&=") {
			return Trade{}, fmt.Errorf("the field %.32q is ambiguous", name)
		}
	}
	signature := form.Get("sign")
	form.Del("sign")
	form.Del("sign_type")
	if err := c.verify(signedText(form), signature); err != nil {
		return Trade{}, err
	}

	t, err := tradeFields{form.Get("out_trade_no"), form.Get("trade_no"), form.Get("trade_status"), yuan(form.Get("total_amount"))}.trade()
	switch app, seller := form.Get("app_id"), form.Get("seller_id"); {
	case err != nil:
		return Trade{}, err
	case strings.Contains(app+seller, "&"):
		return Trade{}, errors.New("the app's or the seller's id is malformed")
	case app != c.settings.AppID:
		t.Foreign = fmt.Sprintf("app_id %.32q", app)
	case c.settings.SellerID != "" && seller != c.settings.SellerID:
		t.Foreign = fmt.Sprintf("seller_id %.32q", seller)
	}
	return t, nil
}
