package alipay_test

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/alipaytest"
	"flashmall/internal/payment/alipay"
	"flashmall/internal/testbed"
)

// openssl runs the command in dir with input, and returns its output.
func openssl(t *testing.T, dir, input, arguments string) []byte {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		testbed.Check(t, fmt.Errorf("openssl: %w", testbed.ErrMissing))
	}
	var complaints bytes.Buffer
	command := exec.Command("openssl", strings.Fields(arguments)...)
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("openssl %s: %v\n%s", arguments, err, &complaints)
	}
	return output
}

func TestSignaturesAgreeWithOpenSSL(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.PublicKeys)
	dir, settings := g.File("."), settingsFor(g)
	signature := func(key, text string) string {
		return base64.StdEncoding.EncodeToString(openssl(t, dir, text, "dgst -sha256 -sign "+key))
	}
	settings.PrivateKey = fileOf(t, openssl(t, dir, "", "rsa -in app.key -traditional"))
	client := connect(t, settings)

	t.Run("request", func(t *testing.T) {
		link, err := client.URL(pageOf("手机 8+128 & 100%棉/黑"))
		check(t, err)
		request := g.Open(link).Request
		text := "app_id=" + alipaytest.AppID + "&biz_content=" + request["biz_content"] +
			"&charset=utf-8&format=JSON&method=alipay.trade.page.pay&notify_url=https://shop.example/notify" +
			"&return_url=https://shop.example/orders/1&sign_type=RSA2&timestamp=" + request["timestamp"] + "&version=1.0"
		// PKCS #1 v1.5 has no randomness, so there is one right signature.
		if want := signature("app.key", text); request["sign"] != want {
			t.Errorf("the signature is %s, want %s", request["sign"], want)
		}
	})
	t.Run("notification", func(t *testing.T) {
		const title = "手机 8+128 & 100%棉/黑 %2B"
		head, tail := "app_id="+alipaytest.AppID+"&body=&out_trade_no=77&seller_id="+alipaytest.SellerID+"&subject=", "&total_amount=10.05&trade_no=9&trade_status=TRADE_FINISHED"
		body := "sign_type=RSA2&sign=" + url.QueryEscape(signature("alipay.key", head+title+tail)) + "&" + head + url.QueryEscape(title) + tail
		if trade, err := client.Notification([]byte(body)); trade != (alipay.Trade{Name: "77", Reference: "9", Status: alipay.Paid, Amount: 1005}) {
			t.Errorf("%+v, %v", trade, err)
		}
	})
	t.Run("reply", func(t *testing.T) {
		const answer = `{ "code":"10000", "store_name":"\u5e97\/\"sign\"", "out_trade_no":"77","trade_no":"9","trade_status":"TRADE_SUCCESS","total_amount":10.05}`
		client := replying(t, settings, `{"sign":"`+signature("alipay.key", answer)+`", "alipay_trade_query_response" : `+answer+" }")
		if trade, err := client.Query(t.Context(), "77"); trade.Amount != 1005 {
			t.Errorf("%+v, %v", trade, err)
		}
		if _, err := client.Query(t.Context(), "78"); err == nil {
			t.Error("the answer about one trade passed for another's")
		}
	})
}

func TestTheRootSerialLeavesOutCertificatesThatAreNotRSA(t *testing.T) {
	g := alipaytest.Start(t, alipaytest.Certificates)
	dir, settings := g.File("."), settingsFor(g)
	const number = "340282366920938463463374607431768211297"
	bundle := slices.Concat(
		openssl(t, dir, "", "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:secp256k1 -nodes -keyout curve.key -subj /CN=Curve"),
		openssl(t, dir, "", "req -x509 -key root.key -sha256 -subj /C=CN/O=One/CN=First -set_serial "+number),
		openssl(t, dir, "", "req -x509 -key root.key -sha1 -subj /CN=Second/C=CN -set_serial 2"))
	settings.PublicKey, settings.AppCert, settings.Cert, settings.RootCert = "", g.File("app.crt"), g.File("alipay.crt"), fileOf(t, bundle)

	link, err := connect(t, settings).URL(pageOf("棉"))

	want := fmt.Sprintf("&alipay_root_cert_sn=%x_%x&", md5.Sum([]byte("CN=First,O=One,C=CN"+number)), md5.Sum([]byte("C=CN,CN=Second2")))
	if check(t, err); !strings.Contains(strings.Replace(link, "?", "&", 1), want) {
		t.Errorf("%s lacks %s", link, want)
	}
}
