// Package alipaytest is a gateway on loopback that speaks Alipay's protocol with real RSA keys.
//
// It shares no code with the shop's client, so a mistake in one cannot cancel
// out in the other. A request that Alipay would refuse as malformed fails the test.
package alipaytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// Fields are a form's fields, or the members of a JSON object.
type Fields = map[string]string

// Fault is a way for the gateway to misbehave about one trade.
type Fault int

// The faults.
const (
	Healthy Fault = iota
	// Down answers every call with status 502.
	Down
	// Silent answers no call until the fault changes.
	Silent
	// Impostor says that the trade is paid, signed by another key.
	Impostor
	// PaidWhileClosing has the buyer pay just before a close arrives.
	PaidWhileClosing
	// NoBalance refuses refunds.
	NoBalance
	// LostRefundReplies makes refunds, and answers them with status 502.
	LostRefundReplies
	// StalledRefunds takes refunds with code 10000, and moves no money.
	StalledRefunds
)

// Gateway is the local Alipay.
type Gateway struct {
	URL string

	t    testing.TB
	mode Mode
	keys keyring
	dir  string

	mu     sync.Mutex
	now    func() time.Time
	trades map[string]*Trade
}

// Start runs a gateway until the test ends.
func Start(t testing.TB, mode Mode) *Gateway {
	g := &Gateway{t: t, mode: mode, keys: sharedKeys(), dir: t.TempDir(), now: time.Now, trades: map[string]*Trade{}}
	g.writeKeys()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /gateway.do", g.serveCall)
	mux.HandleFunc("GET /gateway.do", g.serveCashier)
	mux.HandleFunc("POST /pay/{trade}", g.servePay)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.URL = server.URL + "/gateway.do"
	return g
}

// SetClock gives the gateway the shop's clock.
func (g *Gateway) SetClock(now func() time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now = now
}

func parseTime(text string) (time.Time, error) {
	return time.Parse("2006-01-02 15:04:05 -0700", text+" +0800")
}

// admit checks what all requests have in common, and returns the fields and the business content.
func (g *Gateway) admit(form url.Values) (fields, content Fields) {
	fields = Fields{}
	for name, values := range form {
		if fields[name] = values[0]; len(values) != 1 || values[0] == "" {
			g.t.Errorf("the gateway got %s=%q", name, values)
		}
	}
	want := Fields{"app_id": AppID, "charset": "utf-8", "sign_type": "RSA2", "version": "1.0", "app_cert_sn": "", "alipay_root_cert_sn": ""}
	if g.mode == Certificates {
		want["app_cert_sn"], want["alipay_root_cert_sn"] = serial(appNumber), serial(rootNumber)
	}
	for name, value := range want {
		if fields[name] != value {
			g.t.Errorf("the gateway got %s=%q, want %q", name, fields[name], value)
		}
	}
	_, err := parseTime(fields["timestamp"])
	if err != nil || !g.signedByApp(fields) || json.Unmarshal([]byte(fields["biz_content"]), &content) != nil {
		g.t.Errorf("the gateway refuses the timestamp, the signature or the content of %v", fields)
	}
	return fields, content
}

func (g *Gateway) serveCall(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return // The shop stopped in mid-call.
	}
	if r.URL.Query().Get("charset") == "" {
		g.t.Errorf("the gateway would read the body of %s as GBK", r.URL)
	}
	fields, content := g.admit(r.Form)
	method := fields["method"]

	g.mu.Lock()
	t := g.trade(content["out_trade_no"])
	t.calls = append(t.calls, strings.TrimPrefix(method, "alipay.trade."))
	if silence := t.silence; silence != nil {
		g.mu.Unlock()
		select {
		case <-silence:
		case <-r.Context().Done():
			return
		}
		g.mu.Lock()
	}
	answer, key := t.answer(method, content), g.keys.alipay
	if t.fault == Impostor {
		key = g.keys.root
	}
	g.mu.Unlock()

	if answer == nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	// Decoding and encoding again would not give these bytes back, as with Alipay's own escaped slashes.
	answer["store_name"] = "示例/店铺"
	raw, certificate := strings.ReplaceAll(string(must(json.Marshal(answer))), "/", `\/`), ""
	if g.mode == Certificates {
		certificate = fmt.Sprintf(`"alipay_cert_sn":%q,`, serial(alipayNumber))
	}
	w.Header().Set("Content-Type", "text/html;charset=utf-8")
	fmt.Fprintf(w, `{"%s_response":%s,%s"sign":%q}`, strings.ReplaceAll(method, ".", "_"), raw, certificate, sign(key, raw))
}

func refusal(code string) Fields {
	return Fields{"code": "40004", "msg": "Business Failed", "sub_code": code, "sub_msg": "业务处理失败"}
}

// answer is nil for a call that gets no proper reply.
func (t *Trade) answer(method string, content Fields) Fields {
	done := Fields{"code": "10000", "msg": "Success", "out_trade_no": t.Name, "trade_no": t.reference()}
	switch {
	case t.fault == Down:
		return nil
	case t.fault == Impostor:
		done["trade_status"], done["total_amount"] = success, yuan(t.fen)
		return done
	case t.state() == "":
		return refusal("ACQ.TRADE_NOT_EXIST")
	}
	switch method {
	case "alipay.trade.query":
		done["trade_status"], done["total_amount"] = t.state(), yuan(t.fen)
	case "alipay.trade.close":
		if t.fault == PaidWhileClosing {
			t.status = success
		}
		if t.state() != waiting {
			return refusal("ACQ.TRADE_STATUS_ERROR")
		}
		t.status = closed
	case "alipay.trade.refund":
		return t.refund(content, done)
	case "alipay.trade.fastpay.refund.query":
		if fen, made := t.refunds[content["out_request_no"]]; made {
			done["out_request_no"], done["refund_amount"], done["refund_status"] = content["out_request_no"], yuan(fen), "REFUND_SUCCESS"
		}
	default:
		t.g.t.Errorf("the gateway has no method %q", method)
	}
	return done
}

func (t *Trade) refund(content, done Fields) Fields {
	name, fen := content["out_request_no"], t.g.fen(content["refund_amount"])
	earlier, repeated := t.refunds[name]
	switch done["fund_change"] = "N"; {
	case name == "" || repeated && earlier != fen:
		return refusal("ACQ.DISCORDANT_REPEAT_REQUEST")
	case repeated || t.fault == StalledRefunds:
		return done
	case t.status != success:
		return refusal("ACQ.TRADE_STATUS_ERROR")
	case t.fault == NoBalance:
		return refusal("ACQ.SELLER_BALANCE_NOT_ENOUGH")
	case t.refunded()+fen > t.fen:
		return refusal("ACQ.REFUND_AMT_NOT_EQUAL_TOTAL")
	}
	if t.refunds[name] = fen; t.refunded() == t.fen {
		t.status = closed
	}
	if done["fund_change"] = "Y"; t.fault == LostRefundReplies {
		return nil
	}
	return done
}
