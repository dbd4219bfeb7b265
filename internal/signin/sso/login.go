package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// login is one site's share in a session of the shop.
type login struct {
	id     int64
	client id.SSOClient
	account.Session
	attempts int
}

const selectLogins = `SELECT id, client_id, buyer_id, token_id, generation, ends_unix, attempts FROM sso_logins`

func (l *login) fields() []any {
	return []any{&l.id, &l.client, &l.Buyer, &l.Number, &l.Generation, &l.ExpiresUnix, &l.attempts}
}

func readLogin(ctx context.Context, q db.Querier, which int64) (login, error) {
	return db.One(ctx, q, (*login).fields, selectLogins+` WHERE id = ?`, which)
}

// join notes that a site shares a session, and returns the login's id. It holds the
// session, so a logout either comes first and refuses the site, or finds it to tell.
func join(ctx context.Context, tx *db.Tx, client id.SSOClient, session account.Session) (int64, error) {
	if err := session.Hold(ctx, tx); err != nil {
		return 0, err
	}
	which, err := db.Value[int64](ctx, tx, `SELECT id FROM sso_logins WHERE buyer_id = ? AND token_id = ? AND client_id = ? AND ends_unix > 0`,
		session.Buyer, session.Number, client)
	if !errors.Is(err, fault.ErrNotFound) {
		return which, err
	}
	which = tx.NewID()
	return which, tx.Insert(ctx, "sso_logins (id, client_id, buyer_id, token_id, generation, ends_unix, attempts, due_at)",
		which, client, session.Buyer, session.Number, session.Generation, session.ExpiresUnix, 0, time.Unix(session.ExpiresUnix, 0))
}

// EndLogins has the sites told of logouts. It is the handler of account.LoggedOut.
func EndLogins(ctx context.Context, tx *db.Tx, logouts []account.Logout) error {
	for _, out := range logouts {
		err := tx.Exec(ctx, `UPDATE sso_logins SET ends_unix = 0, due_at = ? WHERE buyer_id = ? AND ends_unix > 0 AND (token_id = ? OR generation < ?)`,
			tx.Now(), out.Buyer, out.Number, out.Generation)
		if err != nil {
			return fmt.Errorf("end the logins of buyer %s: %w", out.Buyer, err)
		}
	}
	return nil
}

// Succeed is for a browser that had a session and gets another, after which it can no longer log the first one out.
// The same buyer's sites move to the new session. Another buyer's are logged out.
func (p *Provider) Succeed(ctx context.Context, old account.Session, token string) error {
	if p.issuer == "" || old.Buyer == 0 {
		return nil
	}
	next, _ := p.accounts.Check([]byte(token), p.db.Now())
	return p.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if next.Buyer != old.Buyer || next.Generation != old.Generation {
			return EndLogins(ctx, tx, []account.Logout{{Buyer: old.Buyer, Number: old.Number}})
		}
		return tx.Exec(ctx, `UPDATE sso_logins SET token_id = ?, ends_unix = ?, due_at = ? WHERE buyer_id = ? AND token_id = ? AND ends_unix > 0`,
			next.Number, next.ExpiresUnix, time.Unix(next.ExpiresUnix, 0), old.Buyer, old.Number)
	})
}

// EndSession logs the browser out of the shop, and so of every site.
func (s server) EndSession(ctx context.Context, r *op.Request[oidc.EndSessionRequest]) (*op.Redirect, error) {
	address, err := s.endSession(ctx, r.Method, *r.Data)
	return op.NewRedirect(address), s.public(ctx, err)
}

func (s server) endSession(ctx context.Context, method string, request oidc.EndSessionRequest) (string, error) {
	if request.IdTokenHint != "" {
		claims, err := s.keys.readHint(ctx, request.IdTokenHint)
		if err != nil {
			return "", err
		}
		if request.ClientID != "" && request.ClientID != claims.AuthorizedParty {
			return "", oidc.ErrInvalidRequest().WithDescription("id_token_hint is another site's")
		}
		request.ClientID, request.LogoutHint = claims.AuthorizedParty, claims.SessionID
	}
	after, err := s.afterLogout(ctx, request)
	if err != nil {
		return "", err
	}
	again := logoutPath + "?" + url.Values{
		"client_id": {request.ClientID}, "logout_hint": {request.LogoutHint},
		"post_logout_redirect_uri": {request.PostLogoutRedirectURI}, "state": {request.State},
	}.Encode()
	browser := browserOf(ctx)
	switch {
	case method != http.MethodGet:
		// Another site's POST carries no cookie. The GET that follows does.
		return again, nil
	case browser.Buyer == 0:
		return after, nil
	}

	// Any page can link here. Only a site that knows its sid is spared the question.
	var which [1]int64
	s.sids.Open([]byte(request.LogoutHint), which[:])
	shared, err := readLogin(ctx, s.db, which[0])
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return "", err
	}
	if shared.Session != browser.Session {
		return "/logout?next=" + url.QueryEscape(again), nil
	}
	return after, s.accounts.LogOut(ctx, browser.Session)
}

// afterLogout is where the browser ends: at one of the site's registered URLs, or else at the shop's front page.
func (s server) afterLogout(ctx context.Context, request oidc.EndSessionRequest) (string, error) {
	if request.PostLogoutRedirectURI == "" {
		return "/", nil
	}
	client, err := s.client(ctx, request.ClientID, unknownClient())
	if err == nil {
		err = op.ValidateEndSessionPostLogoutRedirectURI(request.PostLogoutRedirectURI, client)
	}
	if err != nil {
		return "", err
	}
	return op.AuthResponseURL(request.PostLogoutRedirectURI, oidc.ResponseTypeCode, oidc.ResponseModeQuery, struct {
		State string `schema:"state,omitempty"`
	}{request.State}, oidc.NewEncoder())
}
