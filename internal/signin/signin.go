// Package signin holds what its two halves share. Package social lets buyers in
// through other providers, and package sso makes the shop a provider itself.
package signin

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Patience is the longest that another server is waited for.
const Patience = 10 * time.Second

// WebURL parses an absolute http or https URL that has neither credentials nor a fragment.
func WebURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")) &&
		u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "# \\")
}

// Private reports whether text is a WebURL to which a secret may be sent: https, or http that stays on the machine.
func Private(text string) bool {
	u, ok := WebURL(text)
	if !ok {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname()) // A name is no loopback address.
	return u.Scheme == "https" || address.IsLoopback() || strings.HasSuffix("."+u.Hostname(), ".localhost")
}

// Client returns an HTTP client that follows no redirect, so that what it sends goes only where the operator said.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: transport, Timeout: Patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
