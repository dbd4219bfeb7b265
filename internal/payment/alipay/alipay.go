// Package alipay speaks Alipay's gateway protocol (version 1.0, RSA2) for page and wap payments.
//
// Every request is signed, and nothing that Alipay is said to have sent is
// believed until its signature has been verified.
package alipay

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// MaxCalls is the most connections that one client has to the gateway.
const MaxCalls = 192

// Settings are the flags that connect a shop to Alipay.
type Settings struct {
	AppID      string `placeholder:"ID" help:"The app's id on Alipay's open platform."`
	PrivateKey string `placeholder:"FILE" help:"The app's RSA private key."`
	PublicKey  string `placeholder:"FILE" help:"Public-key mode: Alipay's public key, not the app's."`
	AppCert    string `placeholder:"FILE" help:"Certificate mode: the app's certificate (appCertPublicKey_ID.crt)."`
	Cert       string `placeholder:"FILE" help:"Certificate mode: Alipay's certificate (alipayCertPublicKey_RSA2.crt)."`
	RootCert   string `placeholder:"FILE" help:"Certificate mode: Alipay's root certificates (alipayRootCert.crt)."`
	SellerID   string `placeholder:"ID" help:"Count a notified payment only if it went to this account (2088...)."`
	Gateway    string `default:"https://openapi.alipay.com/gateway.do" placeholder:"URL" help:"The gateway; Alipay's sandbox has its own (default: ${default})."`
}

// Client is one app's side of the protocol. It is safe for concurrent use.
type Client struct {
	settings Settings
	own      *rsa.PrivateKey
	theirs   *rsa.PublicKey
	// serials are empty in public-key mode.
	serials struct{ app, alipay, root string }
	now     func() time.Time
	http    *http.Client
}

// New reads the keys that the settings name. It calls nobody.
func New(s Settings, now func() time.Time) (*Client, error) {
	gateway, err := url.Parse(s.Gateway)
	switch {
	case s.AppID == "" || s.PrivateKey == "":
		return nil, errors.New("--alipay-app-id and --alipay-private-key are needed for Alipay")
	case err != nil || gateway.Scheme != "https" && gateway.Scheme != "http" || gateway.Host == "" || gateway.RawQuery+gateway.Fragment != "":
		return nil, errors.New("--alipay-gateway must be a URL with no query, such as https://openapi.alipay.com/gateway.do")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost, transport.MaxIdleConns = MaxCalls, MaxCalls, MaxCalls
	c := &Client{settings: s, now: now, http: &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if c.own, err = readPrivateKey(s.PrivateKey); err != nil {
		return nil, fmt.Errorf("--alipay-private-key: %w", err)
	}
	if err := c.readAlipaysKey(); err != nil {
		return nil, err
	}
	if c.own.PublicKey.Equal(c.theirs) {
		return nil, errors.New("--alipay-public-key or --alipay-cert holds the app's own public key; give Alipay's (支付宝公钥)")
	}
	return c, nil
}

func (c *Client) readAlipaysKey() (err error) {
	switch s := c.settings; {
	case s.PublicKey != "" && s.AppCert+s.Cert+s.RootCert == "":
		if c.theirs, err = readPublicKey(s.PublicKey); err != nil {
			return fmt.Errorf("--alipay-public-key: %w", err)
		}
		return nil
	case s.PublicKey == "" && s.AppCert != "" && s.Cert != "" && s.RootCert != "":
		return c.readCertificates()
	}
	return errors.New("give either --alipay-public-key, or all of --alipay-app-cert, --alipay-cert and --alipay-root-cert")
}

func (c *Client) readCertificates() error {
	app, serial, err := readCertificate(c.settings.AppCert)
	if err != nil {
		return fmt.Errorf("--alipay-app-cert: %w", err)
	}
	if !c.own.PublicKey.Equal(app) {
		return errors.New("--alipay-app-cert is not the certificate of --alipay-private-key")
	}
	c.serials.app = serial
	if c.theirs, c.serials.alipay, err = readCertificate(c.settings.Cert); err != nil {
		return fmt.Errorf("--alipay-cert: %w", err)
	}
	if c.serials.root, err = readRootSerial(c.settings.RootCert); err != nil {
		return fmt.Errorf("--alipay-root-cert: %w", err)
	}
	return nil
}

// Disconnect closes the connections that are idle.
func (c *Client) Disconnect() { c.http.CloseIdleConnections() }
