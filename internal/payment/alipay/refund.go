package alipay

import (
	"context"
	"errors"

	"flashmall/internal/money"
)

// ErrUnconfirmed means that the gateway took a refund without saying that money moved.
var ErrUnconfirmed = errors.New("the refund is not confirmed yet")

// Refund is money to send back on a trade. The gateway makes each Name once, however often it is asked.
type Refund struct {
	Trade, Name string
	Amount      money.Amount
}

// Refund returns nil once the money has gone back. again says that an earlier call may have sent it.
func (c *Client) Refund(ctx context.Context, r Refund, again bool) error {
	if again {
		// If this fails, asking for the refund once more is still safe.
		if sent, _ := c.Refunded(ctx, r); sent == r.Amount {
			return nil
		}
	}
	var answer struct {
		Moved string `json:"fund_change"`
	}
	err := c.call(ctx, "alipay.trade.refund",
		map[string]string{"out_trade_no": r.Trade, "out_request_no": r.Name, "refund_amount": r.Amount.Yuan()}, &answer)
	if err == nil && answer.Moved != "Y" {
		return ErrUnconfirmed
	}
	return err
}

// Refunded asks how much has gone back under a refund's name.
func (c *Client) Refunded(ctx context.Context, r Refund) (money.Amount, error) {
	var answer struct {
		Name   string `json:"out_request_no"`
		Status string `json:"refund_status"`
		Amount yuan   `json:"refund_amount"`
	}
	switch err := c.call(ctx, "alipay.trade.fastpay.refund.query", map[string]string{"out_trade_no": r.Trade, "out_request_no": r.Name}, &answer); {
	case isAbsent(err):
		return 0, nil
	case err != nil || answer.Status != "REFUND_SUCCESS":
		return 0, err
	case answer.Name != r.Name:
		return 0, errors.New("alipay.trade.fastpay.refund.query: the answer is about another refund")
	}
	return parseYuan(string(answer.Amount))
}
