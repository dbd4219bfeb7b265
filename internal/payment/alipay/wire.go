package alipay

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	maxReply    = 1 << 20
	codeSuccess = "10000"
)

// ErrUnverified means that a message does not carry Alipay's signature.
var ErrUnverified = errors.New("the signature is not Alipay's")

// Refusal is a signed answer that a call did not succeed.
type Refusal struct {
	Code       string `json:"code"`
	Message    string `json:"msg"`
	SubCode    string `json:"sub_code"`
	SubMessage string `json:"sub_msg"`
}

func (r *Refusal) Error() string {
	return cmp.Or(r.SubCode, r.Code) + ": " + cmp.Or(r.SubMessage, r.Message)
}

// beijing writes a time as the gateway reads it, whatever the shop's own zone.
func beijing(t time.Time) string { return t.In(time.FixedZone("", 8*60*60)).Format(time.DateTime) }

// signedText is what a signature covers: the sorted pairs, with nothing escaped.
func signedText(fields url.Values) []byte {
	text := make([]byte, 0, 1024)
	for i, name := range slices.Sorted(maps.Keys(fields)) {
		if i > 0 {
			text = append(text, '&')
		}
		text = append(append(append(text, name...), '='), fields.Get(name)...)
	}
	return text
}

func (c *Client) verify(text []byte, signature string) error {
	raw, err := base64.StdEncoding.DecodeString(signature)
	if sum := sha256.Sum256(text); err != nil || rsa.VerifyPKCS1v15(c.theirs, crypto.SHA256, sum[:], raw) != nil {
		return ErrUnverified
	}
	return nil
}

// request adds the common parameters and the signature to fields.
func (c *Client) request(method string, content map[string]string, fields url.Values) (url.Values, error) {
	business, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"app_id": c.settings.AppID, "method": method, "format": "JSON", "charset": "utf-8", "sign_type": "RSA2", "version": "1.0",
		"timestamp": beijing(c.now()), "biz_content": string(business), "app_cert_sn": c.serials.app, "alipay_root_cert_sn": c.serials.root,
	} {
		if value != "" {
			fields.Set(name, value)
		}
	}
	sum := sha256.Sum256(signedText(fields))
	signature, err := rsa.SignPKCS1v15(nil, c.own, crypto.SHA256, sum[:])
	fields.Set("sign", base64.StdEncoding.EncodeToString(signature))
	return fields, err
}

// call makes one request, and decodes its verified answer into result. A signed failure is a *Refusal.
func (c *Client) call(ctx context.Context, method string, content map[string]string, result any) error {
	body, err := c.post(ctx, method, content)
	if err == nil {
		err = c.open(method, body, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}

func (c *Client) post(ctx context.Context, method string, content map[string]string) ([]byte, error) {
	fields, err := c.request(method, content, url.Values{})
	if err != nil {
		return nil, err
	}
	// As in Alipay's SDKs, the common parameters go in the URL: the gateway decodes the body by the charset there.
	form := url.Values{"biz_content": fields["biz_content"]}
	fields.Del("biz_content")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.settings.Gateway+"?"+fields.Encode(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded;charset=utf-8")
	response, err := c.http.Do(request)
	if err != nil {
		// The outer error quotes the signed URL, which belongs in no log.
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the gateway answered with status %d", response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxReply))
}

// open verifies a reply, whose signature covers the raw bytes of its one answer.
func (c *Client) open(method string, body []byte, result any) error {
	var members map[string]json.RawMessage
	var seal struct {
		Sign   string `json:"sign"`
		Serial string `json:"alipay_cert_sn"`
	}
	if json.Unmarshal(body, &members) != nil || json.Unmarshal(body, &seal) != nil {
		return errors.New("the reply is not the gateway's JSON")
	}
	answer, found := members[strings.ReplaceAll(method, ".", "_")+"_response"]
	if !found {
		answer = members["error_response"]
	}
	var outcome Refusal
	if json.Unmarshal(answer, &outcome) != nil {
		return errors.New("the reply holds no answer")
	}
	switch err := c.verify(answer, seal.Sign); {
	case err != nil && seal.Serial != "" && seal.Serial != c.serials.alipay:
		return fmt.Errorf("%w: the reply names certificate %.32q; download Alipay's current one for --alipay-cert", err, seal.Serial)
	case err != nil:
		// The gateway cannot sign for an app that it does not know, so its words are the only clue.
		return fmt.Errorf("%w, on a reply that says %.120q", err, outcome.Error())
	case outcome.Code != codeSuccess:
		return &outcome
	}
	return json.Unmarshal(answer, result)
}
