package alipay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"flashmall/internal/money"
)

// Status is where a trade stands.
type Status string

// The statuses.
const (
	// Absent is a trade that nobody has scanned or logged in for. It can still be paid until it expires.
	Absent  Status = "absent"
	Waiting Status = "waiting"
	Paid    Status = "paid"
	// Closed is a trade that ended unpaid, or was refunded in full.
	Closed Status = "closed"
)

// Trade is what Alipay says of one payment.
type Trade struct {
	// Name is the shop's number for it, and Reference is Alipay's.
	Name, Reference string
	Status          Status
	Amount          money.Amount
	// Foreign names the app or the seller that was paid, if that is not the shop's.
	Foreign string
}

var (
	yuanPattern = regexp.MustCompile(`^(\d{1,12})(?:\.(\d{1,2}))?$`)
	// numberPattern has no & or =, so a number cannot have swallowed the next field of a signed text.
	numberPattern = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

func parseYuan(text string) (money.Amount, error) {
	parts := yuanPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%.20q is not an amount", text)
	}
	fen, err := strconv.ParseInt(parts[1]+(parts[2] + "00")[:2], 10, 64)
	return money.Amount(fen), err
}

// tradeFields are the same in a notification and in the answer to a query.
type tradeFields struct {
	Name      string `json:"out_trade_no"`
	Reference string `json:"trade_no"`
	Status    string `json:"trade_status"`
	Amount    yuan   `json:"total_amount"`
}

// yuan is an amount, which Alipay's documents show both as a string and as a number.
type yuan string

func (y *yuan) UnmarshalJSON(text []byte) error {
	*y = yuan(strings.Trim(string(text), `"`))
	return nil
}

func (f tradeFields) trade() (Trade, error) {
	t := Trade{Name: f.Name, Reference: f.Reference}
	switch f.Status {
	case "WAIT_BUYER_PAY":
		t.Status = Waiting
	case "TRADE_CLOSED":
		t.Status = Closed
	case "TRADE_SUCCESS", "TRADE_FINISHED":
		t.Status = Paid
	default:
		return Trade{}, fmt.Errorf("%.32q is not the status of a trade", f.Status)
	}
	if !numberPattern.MatchString(t.Name) || t.Status == Paid && !numberPattern.MatchString(t.Reference) {
		return Trade{}, errors.New("the trade's numbers are malformed")
	}
	if t.Status != Paid {
		return t, nil
	}
	var err error
	t.Amount, err = parseYuan(string(f.Amount))
	return t, err
}

func isAbsent(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && strings.TrimPrefix(refusal.SubCode, "ACQ.") == "TRADE_NOT_EXIST"
}

// Query asks how a trade stands. Only a paid one has an Amount.
func (c *Client) Query(ctx context.Context, name string) (Trade, error) {
	var answer tradeFields
	switch err := c.call(ctx, "alipay.trade.query", map[string]string{"out_trade_no": name}, &answer); {
	case isAbsent(err):
		return Trade{Name: name, Status: Absent}, nil
	case err != nil:
		return Trade{}, err
	case answer.Name != name:
		return Trade{}, errors.New("alipay.trade.query: the answer is about another trade")
	}
	return answer.trade()
}

// End closes a trade if it is waiting, and returns how it then stands, which is never Waiting.
func (c *Client) End(ctx context.Context, name string) (Trade, error) {
	t, err := c.Query(ctx, name)
	if err != nil || t.Status != Waiting {
		return t, err
	}
	failure := c.call(ctx, "alipay.trade.close", map[string]string{"out_trade_no": name}, &struct{}{})
	if failure == nil {
		t.Status = Closed
		return t, nil
	}
	// The buyer may have paid between the two calls.
	if t, err = c.Query(ctx, name); err != nil || t.Status == Waiting {
		return Trade{}, failure
	}
	return t, nil
}
