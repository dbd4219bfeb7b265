// Package caller says who sent a request, for the hot routes and the others alike.
package caller

import (
	"bytes"
	"context"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/account"
	"flashmall/internal/fault"
	"flashmall/internal/shop"
)

// tokenCookie carries a browser's bearer token.
const tokenCookie = "flashmall_token"

// Caller is who sent a request. The zero value is a stranger.
type Caller struct {
	account.Session
	Operator bool
}

// Identify reads the Authorization header or, without one, the cookie. It does no I/O.
func Identify(s *shop.Shop, header *fasthttp.RequestHeader, now time.Time) Caller {
	const scheme = "Bearer "
	token := header.Peek(fasthttp.HeaderAuthorization)
	switch {
	case len(token) == 0:
		session, _ := s.Accounts.Check(header.Cookie(tokenCookie), now)
		return Caller{Session: session}
	case len(token) < len(scheme) || !bytes.EqualFold(token[:len(scheme)], []byte(scheme)):
		return Caller{}
	}
	if session, ok := s.Accounts.Check(token[len(scheme):], now); ok {
		return Caller{Session: session}
	}
	return Caller{Operator: s.IsOperatorKey(token[len(scheme):])}
}

// Access is who may use a route.
type Access int

// The kinds of access.
const (
	Public Access = iota + 1
	Buyers
	Operators
)

// May returns nil when the caller has the access.
func (c Caller) May(access Access) error {
	switch {
	case access == Public, access == Buyers && c.Buyer != 0, access == Operators && c.Operator:
		return nil
	case c == Caller{}:
		return fault.ErrUnauthorized
	}
	return fault.ErrForbidden
}

// Visit is a request that has crossed to net/http.
type Visit struct {
	Caller
	// Address is where the request came from.
	Address netip.Addr
	// Origin is the scheme and host at which the caller reaches the shop.
	Origin string
	// Reply are the headers of the reply.
	Reply http.Header
}

type visitKey struct{}

// With returns a context that carries a visit.
func With(ctx context.Context, v *Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, v)
}

// From returns the visit of a request's context.
func From(ctx context.Context) *Visit { return ctx.Value(visitKey{}).(*Visit) }

// SetCookie sets a cookie that scripts and other sites cannot use. With no life, it deletes the cookie.
func (v *Visit) SetCookie(name, value string, life time.Duration) {
	cookie := http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.Origin, "https:"),
	}
	if life == 0 {
		cookie.MaxAge = -1
	}
	v.Reply.Add("Set-Cookie", cookie.String())
}

// SignIn has the browser carry a token from now on.
func (v *Visit) SignIn(token string) { v.SetCookie(tokenCookie, token, account.TokenLife) }

// SignOut has the browser forget its token.
func (v *Visit) SignOut() { v.SetCookie(tokenCookie, "", 0) }
