package alipay_test

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flashmall/internal/alipaytest"
	"flashmall/internal/payment/alipay"
)

func settingsFor(g *alipaytest.Gateway) alipay.Settings {
	return alipay.Settings{AppID: alipaytest.AppID, SellerID: alipaytest.SellerID, Gateway: g.URL, PrivateKey: g.File("app.key"), PublicKey: g.File("alipay.pub")}
}

func connect(t testing.TB, settings alipay.Settings) *alipay.Client {
	t.Helper()
	client, err := alipay.New(settings, time.Now)
	check(t, err)
	t.Cleanup(client.Disconnect)
	return client
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func pageOf(subject string) alipay.Page {
	return alipay.Page{
		Name: "77", Subject: subject, Amount: 1005, Expires: alipay.Expiry(time.Now(), time.Now().Add(time.Hour)),
		NotifyURL: "https://shop.example/notify", ReturnURL: "https://shop.example/orders/1",
	}
}

func TestAWrongSettingIsNamedAtTheStart(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	certificates := func(app, theirs, root string) func(*alipay.Settings) {
		return func(s *alipay.Settings) {
			s.PublicKey, s.AppCert, s.Cert, s.RootCert = "", g.File(app), g.File(theirs), g.File(root)
		}
	}
	for want, change := range map[string]func(*alipay.Settings){
		"--alipay-app-id":            func(s *alipay.Settings) { s.AppID = "" },
		"--alipay-gateway":           func(s *alipay.Settings) { s.Gateway = "openapi.example" },
		"no unencrypted RSA private": func(s *alipay.Settings) { s.PrivateKey = g.File("app.pub") },
		"neither PEM nor Base64":     func(s *alipay.Settings) { s.PrivateKey = fileOf(t, []byte("密钥")) },
		"no RSA public key":          func(s *alipay.Settings) { s.PublicKey = g.File("alipay.crt") },
		"the app's own public key":   func(s *alipay.Settings) { s.PublicKey = g.File("app.pub") },
		"give either":                func(s *alipay.Settings) { s.Cert = g.File("alipay.crt") },
		"is not the certificate of":  certificates("alipay.crt", "app.crt", "root.crt"),
		"--alipay-root-cert":         certificates("app.crt", "alipay.crt", "root.key"),
	} {
		settings := settingsFor(g)
		change(&settings)
		if _, err := alipay.New(settings, time.Now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestKeysMayBeBareBase64(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	settings := settingsFor(g)
	for _, path := range []*string{&settings.PrivateKey, &settings.PublicKey} {
		text, err := os.ReadFile(*path)
		check(t, err)
		block, _ := pem.Decode(text)
		*path = fileOf(t, []byte(base64.StdEncoding.EncodeToString(block.Bytes)+"\r\n"))
	}

	if trade, err := connect(t, settings).Query(t.Context(), "77"); err != nil || trade.Status != alipay.Absent {
		t.Errorf("%+v, %v", trade, err)
	}
}

func TestAnExpiryIsAWholeMinuteThatTheGatewayTakes(t *testing.T) {
	now := time.Date(2027, 3, 1, 2, 0, 20, 0, time.UTC)
	for left, want := range map[time.Duration]string{
		time.Second: "03-01 02:02:00", 15 * time.Minute: "03-01 02:16:00", 160 * time.Second: "03-01 02:03:00", 1000 * time.Hour: "03-16 01:01:00",
	} {
		if got := alipay.Expiry(now, now.Add(left)).Format("01-02 15:04:05"); got != want {
			t.Errorf("with %s left it is %s, want %s", left, got, want)
		}
	}
}

func TestAnyTitleMakesASubject(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	client := connect(t, settingsFor(g))
	for title, want := range map[string]string{
		"🎁": "77", `a="b" 🎁 <c>\`: "a＝＂b＂ ＜c＞＼", strings.Repeat("棉", 255): strings.Repeat("棉", 80),
	} {
		link, err := client.URL(pageOf(title))
		if check(t, err); g.Open(link).Request["subject"] != want {
			t.Errorf("%q became %q", title, g.Open(link).Request["subject"])
		}
	}
}

func TestAmountsAreReadToTheFen(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	client, trade := connect(t, settingsFor(g)), g.Elsewhere("77", 1)
	const refused = 0
	for text, want := range map[string]int{
		"0.01": 1, "9.9": 990, "20": 2000, "1.15": 115, "100000000.00": 10_000_000_000,
		"": refused, "-9.90": refused, "9.901": refused, "1e3": refused, "9.": refused, "9.90\n": refused, "99999999999999999999": refused,
	} {
		if got, err := client.Notification([]byte(trade.Notification("total_amount", text))); int(got.Amount) != want || (err != nil) != (want == refused) {
			t.Errorf("%q is %d, %v", text, got.Amount, err)
		}
	}
}

// replying returns a client whose gateway answers every call with one body.
func replying(t *testing.T, settings alipay.Settings, body string) *alipay.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	settings.Gateway = server.URL
	return connect(t, settings)
}

func TestAnUnsignedReplyIsNoAnswer(t *testing.T) {
	settings := settingsFor(alipaytest.Start(t, alipaytest.PublicKeys))
	for body, want := range map[string]string{
		`{"alipay_trade_query_response":{"code":"40004","sub_code":"ACQ.TRADE_NOT_EXIST"}}`:       "not Alipay's",
		`{"error_response":{"code":"40002","sub_code":"isv.invalid-app-id"}}`:                     "isv.invalid-app-id",
		`{"alipay_trade_query_response":{"code":"10000"},"alipay_cert_sn":"renewed","sign":"AA"}`: "--alipay-cert",
		`<html>`: "not the gateway's JSON", `{}`: "no answer",
	} {
		if _, err := replying(t, settings, body).Query(t.Context(), "77"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", body, err, want)
		}
	}
}

// FuzzNotification holds that whatever is done to a signed form, it is refused or says what it said.
func FuzzNotification(f *testing.F) {
	g := alipaytest.Start(f, alipaytest.PublicKeys)
	client := connect(f, settingsFor(g))
	signed := g.Elsewhere("77", 990).Notification("subject", "手机 8+128 & 100%棉/黑")
	want, err := client.Notification([]byte(signed))
	if check(f, err); want != (alipay.Trade{Name: "77", Reference: "202777", Status: alipay.Paid, Amount: 990}) {
		f.Fatalf("the signed form says %+v", want)
	}
	f.Add(uint16(0), uint16(0), "")
	f.Add(uint16(0), uint16(0), "total_amount=0.01&")
	f.Add(uint16(0), uint16(len(signed)), "%zz;=&sign=")
	// Moving a boundary between two fields leaves the signed text as it was.
	for at := range len(signed) {
		if signed[at] == '&' {
			name, _, _ := strings.Cut(signed[at+1:], "=")
			f.Add(uint16(at), uint16(1), "%26")
			f.Add(uint16(at), uint16(len(name)+2), "%26"+name+"%3D")
		}
	}
	f.Fuzz(func(t *testing.T, at, cut uint16, insert string) {
		from := int(at) % (len(signed) + 1)
		body := signed[:from] + insert + signed[min(from+int(cut), len(signed)):]
		got, err := client.Notification([]byte(body))
		// A form that has lost its seller is not taken for the shop's money.
		if got.Foreign == `seller_id ""` {
			got.Foreign = ""
		}
		if err == nil && got != want || errors.Is(err, alipay.ErrUnverified) && body == signed {
			t.Errorf("%s\nsays %+v, %v", body, got, err)
		}
	})
}
