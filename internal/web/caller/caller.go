// Package caller says who sent a request, for the hot routes and the others alike.
package caller

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/account"
	"flashmall/internal/shop"
	"flashmall/internal/staff"
)

const (
	// tokenCookie carries a buyer's bearer token, and staffCookie a member of staff's.
	tokenCookie, staffCookie = "flashmall_token", "flashmall_staff"
	// AdminPath is where the staff's routes are. Only there does the staff's cookie count, and no other.
	AdminPath = "/api/v1/admin"
)

// Caller is who sent a request. The zero value is a stranger.
type Caller struct {
	account.Session
	// Staff is the member of staff or the key, or nil.
	Staff *staff.Actor
	// Operator means that Staff has the operator's role.
	Operator bool
}

func asStaff(actor *staff.Actor) Caller {
	return Caller{Staff: actor, Operator: actor != nil && actor.Role == staff.Operator}
}

// Identify reads the Authorization header or, without one, the cookie. For a buyer or a stranger it does no I/O.
func Identify(s *shop.Shop, header *fasthttp.RequestHeader, now time.Time) Caller {
	const scheme = "Bearer "
	token := header.Peek(fasthttp.HeaderAuthorization)
	switch {
	case len(token) == 0 && bytes.HasPrefix(header.RequestURI(), []byte(AdminPath)):
		return asStaff(s.Staff.CheckSession(header.Cookie(staffCookie), now))
	case len(token) == 0:
		session, _ := s.Accounts.Check(header.Cookie(tokenCookie), now)
		return Caller{Session: session}
	case len(token) < len(scheme) || !bytes.EqualFold(token[:len(scheme)], []byte(scheme)):
		return Caller{}
	}
	if session, ok := s.Accounts.Check(token[len(scheme):], now); ok {
		return Caller{Session: session}
	}
	return asStaff(s.StaffOf(token[len(scheme):], now))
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
	// Stream, if a handler sets it, writes the body once the headers are out.
	Stream func(io.Writer) error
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
	v.setCookie(http.Cookie{Name: name, Value: value, Path: "/", SameSite: http.SameSiteLaxMode}, life)
}

// SetStaffCookie has the browser carry a staff token from now on, or with "" forget it.
func (v *Visit) SetStaffCookie(token string) {
	life := staff.SessionLife
	if token == "" {
		life = 0
	}
	v.setCookie(http.Cookie{Name: staffCookie, Value: token, Path: AdminPath, SameSite: http.SameSiteStrictMode}, life)
}

func (v *Visit) setCookie(cookie http.Cookie, life time.Duration) {
	cookie.MaxAge, cookie.HttpOnly, cookie.Secure = int(life.Seconds()), true, strings.HasPrefix(v.Origin, "https:")
	if life == 0 {
		cookie.MaxAge = -1
	}
	v.Reply.Add("Set-Cookie", cookie.String())
}

// SignIn has the browser carry a token from now on.
func (v *Visit) SignIn(token string) { v.SetCookie(tokenCookie, token, account.TokenLife) }

// SignOut has the browser forget its token.
func (v *Visit) SignOut() { v.SetCookie(tokenCookie, "", 0) }
