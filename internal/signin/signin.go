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

// Private reports whether a secret may be sent to a URL: one with neither credentials
// nor a fragment that is https, or http that stays on the machine.
func Private(text string) bool {
	u, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") ||
		u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "# \\") {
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
