package alipaytest

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	waiting = "WAIT_BUYER_PAY"
	success = "TRADE_SUCCESS"
	closed  = "TRADE_CLOSED"
)

var (
	amountForm = regexp.MustCompile(`^\d+\.\d\d$`)
	nameForm   = regexp.MustCompile(`^\w{1,64}$`)
)

// Trade is one payment at the gateway, as its buyer and the test see it.
type Trade struct {
	Name string
	// Request has the fields of the page's request, and those of its business content.
	Request Fields

	g       *Gateway
	fen     int
	expires time.Time
	status  string
	refunds map[string]int
	calls   []string
	fault   Fault
	silence chan struct{}
}

func (g *Gateway) trade(name string) *Trade {
	if g.trades[name] == nil {
		g.trades[name] = &Trade{Name: name, g: g, refunds: map[string]int{}}
	}
	return g.trades[name]
}

func yuan(fen int) string { return strconv.FormatFloat(float64(fen)/100, 'f', 2, 64) }

func (g *Gateway) fen(amount string) int {
	value, _ := strconv.ParseFloat(amount, 64)
	if !amountForm.MatchString(amount) || value < 0.01 {
		g.t.Errorf("the gateway refuses the amount %q", amount)
	}
	return int(math.Round(value * 100))
}

// Open follows a payment's URL. As at Alipay, the trade does not exist until Scan or Pay.
func (g *Gateway) Open(link string) *Trade {
	base, query, _ := strings.Cut(link, "?")
	request, content := g.admit(must(url.ParseQuery(query)))
	maps.Copy(request, content)
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.trade(request["out_trade_no"])
	t.Request, t.fen = request, g.fen(request["total_amount"])
	t.expires, _ = parseTime(request["time_expire"])
	product := Fields{"alipay.trade.page.pay": "FAST_INSTANT_TRADE_PAY", "alipay.trade.wap.pay": "QUICK_WAP_WAY"}[request["method"]]
	life, subject := t.expires.Sub(g.now()), request["subject"]
	for what, wrong := range map[string]bool{
		"address":      base != g.URL,
		"out_trade_no": !nameForm.MatchString(t.Name),
		"product_code": product == "" || product != request["product_code"],
		"subject":      subject == "" || len(subject) > 256 || strings.ContainsAny(subject, "/=&"),
		"time_expire":  life < time.Minute || life > 15*24*time.Hour || t.expires.Second() != 0,
	} {
		if wrong {
			g.t.Errorf("the gateway refuses the %s of %v", what, request)
		}
	}
	return t
}

// Elsewhere is a trade that another program made for the same app.
func (g *Gateway) Elsewhere(name string, fen int) *Trade {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.trade(name)
	t.fen, t.expires = fen, g.now().Add(time.Hour)
	return t
}

func (t *Trade) reference() string { return "2027" + t.Name }

func (t *Trade) state() string {
	if t.status == waiting && !t.g.now().Before(t.expires) {
		return closed
	}
	return t.status
}

func (t *Trade) refunded() (fen int) {
	for _, each := range t.refunds {
		fen += each
	}
	return fen
}

func (t *Trade) lock() (unlock func()) {
	t.g.mu.Lock()
	return t.g.mu.Unlock
}

func (t *Trade) enter(status string) *Trade {
	defer t.lock()()
	if t.status != "" && t.status != waiting || !t.g.now().Before(t.expires) {
		t.g.t.Errorf("trade %s can no longer be paid: it is %q, and expires at %s", t.Name, t.state(), t.expires)
		return t
	}
	t.status = status
	return t
}

// Scan is the buyer scanning the code, and not paying yet.
func (t *Trade) Scan() *Trade { return t.enter(waiting) }

// Pay is the buyer paying. The test decides whether and when the shop is notified.
func (t *Trade) Pay() *Trade { return t.enter(success) }

// Alter changes the trade's amount and status behind the shop's back.
func (t *Trade) Alter(fen int, status string) *Trade {
	defer t.lock()()
	t.fen, t.status = fen, status
	return t
}

// Misbehave sets how the gateway treats calls about the trade from now on.
func (t *Trade) Misbehave(fault Fault) *Trade {
	defer t.lock()()
	if t.silence != nil {
		close(t.silence)
	}
	if t.fault, t.silence = fault, nil; fault == Silent {
		t.silence = make(chan struct{})
	}
	return t
}

// Status is the trade_status, or empty while the trade does not exist.
func (t *Trade) Status() string {
	defer t.lock()()
	return t.state()
}

// Refunded is the fen that have gone back to the buyer.
func (t *Trade) Refunded() int {
	defer t.lock()()
	return t.refunded()
}

// Calls names the shop's calls about the trade so far, such as "query" and "close".
func (t *Trade) Calls() []string {
	defer t.lock()()
	return slices.Clone(t.calls)
}

// Notification is the signed form that tells of the trade's success. changes are names and values in turn.
func (t *Trade) Notification(changes ...string) string {
	unlock := t.lock()
	moment, amount := t.g.now().UTC().Add(8*time.Hour).Format(time.DateTime), yuan(t.fen)
	fields := Fields{
		"notify_type": "trade_status_sync", "notify_id": "n" + t.reference(), "notify_time": moment, "gmt_create": moment, "gmt_payment": moment,
		"charset": "utf-8", "version": "1.0", "app_id": AppID, "auth_app_id": AppID, "seller_id": SellerID, "buyer_id": "2088000000000002",
		"out_trade_no": t.Name, "trade_no": t.reference(), "trade_status": success, "subject": t.Request["subject"],
		"total_amount": amount, "receipt_amount": amount, "buyer_pay_amount": amount, "invoice_amount": amount, "point_amount": "0.00",
		"fund_bill_list": `[{"amount":"` + amount + `","fundChannel":"ALIPAYACCOUNT"}]`,
	}
	unlock()
	for pair := range slices.Chunk(changes, 2) {
		fields[pair[0]] = pair[1]
	}
	return t.g.seal(fields)
}

// Return is the signed query with which the buyer's browser comes back to the shop.
func (t *Trade) Return() string {
	return t.g.seal(Fields{
		"method": t.Request["method"] + ".return", "app_id": AppID, "seller_id": SellerID, "charset": "utf-8",
		"out_trade_no": t.Name, "trade_no": t.reference(), "total_amount": t.Request["total_amount"],
	})
}

func (g *Gateway) seal(fields Fields) string {
	form := url.Values{"sign": {sign(g.keys.alipay, Canonical(fields))}, "sign_type": {"RSA2"}}
	for name, value := range fields {
		form.Set(name, value)
	}
	return form.Encode()
}

func (g *Gateway) serveCashier(w http.ResponseWriter, r *http.Request) {
	t := g.Open(g.URL + "?" + r.URL.RawQuery)
	fmt.Fprintf(w, `<!doctype html><title>Cashier</title><form method="post" action="/pay/%s"><button id="cashier-pay">Pay</button></form>`, t.Name)
}

func (g *Gateway) servePay(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	t := g.trade(r.PathValue("trade"))
	g.mu.Unlock()
	http.Redirect(w, r, t.Pay().Request["return_url"]+"?"+t.Return(), http.StatusSeeOther)
}
