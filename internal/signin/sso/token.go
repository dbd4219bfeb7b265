package sso

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

// grant is a code and, once it has a login, an access token.
type grant struct {
	id     int64
	client id.SSOClient
	terms
	login int64
}

// readGrant returns the live grant that a token names, or fault.ErrNotFound.
func readGrant(ctx context.Context, q db.Querier, key *sign.Key, token string, now time.Time, lock string) (grant, error) {
	var which [1]int64
	if !key.Open([]byte(token), which[:]) {
		return grant{}, fault.ErrNotFound
	}
	return db.One(ctx, q, func(g *grant) []any { return []any{&g.id, &g.client, db.JSON(&g.terms), &g.login} },
		`SELECT id, client_id, terms, login_id FROM sso_grants WHERE id = ? AND expires_at > ?`+lock, which[0], now)
}

func (s server) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	refusal := op.NewStatusError(oidc.ErrInvalidClient().WithDescription("the client id or secret is wrong"), http.StatusUnauthorized)
	client, err := s.client(ctx, r.Data.ClientID, refusal)
	if err == nil && subtle.ConstantTimeCompare([]byte(hashOf(r.Data.ClientSecret)), []byte(client.secretHash)) != 1 {
		err = refusal
	}
	return client, err
}

func (s server) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	g, err := db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (grant, error) {
		return s.redeem(ctx, tx, r.Client.(party).ID, r.Data)
	})
	if err == nil && g.login == 0 || errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrUnauthorized) {
		return nil, oidc.ErrInvalidGrant().WithDescription("the code is wrong, used or old, or the buyer has logged out")
	}
	var idToken string
	if err == nil {
		idToken, err = s.idToken(ctx, g)
	}
	if err != nil {
		return nil, s.public(ctx, err)
	}
	scopes := oidc.SpaceDelimitedArray{oidc.ScopeOpenID}
	if g.Email {
		scopes = append(scopes, oidc.ScopeEmail)
	}
	return op.NewResponse(&oidc.AccessTokenResponse{
		AccessToken: s.accessTokens.Seal(g.id), TokenType: oidc.BearerToken, ExpiresIn: uint64(tokenLife.Seconds()), IDToken: idToken, Scope: scopes,
	}), nil
}

// redeem returns the code's grant with its login, or with none if the code was spent for nothing.
func (s server) redeem(ctx context.Context, tx *db.Tx, client id.SSOClient, request *oidc.AccessTokenRequest) (grant, error) {
	g, err := readGrant(ctx, tx, s.codes, request.Code, tx.Now(), tx.ForUpdate())
	if err != nil {
		return grant{}, err
	}
	// A verifier with no challenge means that somebody stripped the challenge.
	proven := g.Challenge == "" && request.CodeVerifier == "" || oidc.NewSHACodeChallenge(request.CodeVerifier) == g.Challenge
	if g.login != 0 || g.client != client || g.RedirectURL != request.RedirectURI || !proven {
		// The code has leaked, so an access token that it bought dies too.
		return grant{}, tx.Exec(ctx, `DELETE FROM sso_grants WHERE id = ?`, g.id)
	}
	if g.login, err = join(ctx, tx, client, g.Session); err != nil {
		return grant{}, err
	}
	return g, tx.Exec(ctx, `UPDATE sso_grants SET login_id = ?, expires_at = ? WHERE id = ?`, g.login, tx.Now().Add(tokenLife), g.id)
}

func (s server) idToken(ctx context.Context, g grant) (string, error) {
	info, err := s.describe(ctx, g)
	if err != nil {
		return "", err
	}
	now := s.db.Now()
	claims := oidc.NewIDTokenClaims(s.issuer, info.Subject, nil, now.Add(tokenLife), g.Session.Began(), g.Nonce, "", nil, g.client.String(), 0)
	claims.SetUserInfo(info)
	claims.IssuedAt, claims.SessionID = oidc.FromTime(now), s.sids.Seal(g.login)
	return s.keys.sign(ctx, idTokenType, claims)
}

// describe says as much of the buyer as the site asked for.
func (s server) describe(ctx context.Context, g grant) (*oidc.UserInfo, error) {
	info := &oidc.UserInfo{Subject: g.Session.Buyer.String()}
	if !g.Email {
		return info, nil
	}
	identities, err := account.IdentitiesOf(ctx, s.db, g.Session.Buyer)
	if email, verified := identities.Email(); email != "" {
		// The library's own field would leave a false out, and a site must be told.
		info.Email, info.Claims = email, map[string]any{"email_verified": verified}
	}
	return info, err
}

func (s server) UserInfo(ctx context.Context, r *op.Request[oidc.UserInfoRequest]) (*op.Response, error) {
	now := s.db.Now()
	g, err := readGrant(ctx, s.db, s.accessTokens, r.Data.AccessToken, now, "")
	if err == nil {
		_, err = readClient(ctx, s.db, g.client)
	}
	var shared login
	if err == nil {
		shared, err = readLogin(ctx, s.db, g.login)
	}
	if errors.Is(err, fault.ErrNotFound) || err == nil && !s.accounts.Live(shared.Session, now) {
		return nil, op.NewStatusError(&oidc.Error{ErrorType: "invalid_token"}, http.StatusUnauthorized)
	}
	var info *oidc.UserInfo
	if err == nil {
		info, err = s.describe(ctx, g)
	}
	return op.NewResponse(info), s.public(ctx, err)
}

// PruneGrants deletes some codes and access tokens that have expired, and reports whether there may be more.
func (p *Provider) PruneGrants(ctx context.Context) (bool, error) {
	return p.db.Prune(ctx, "sso_grants", "expires_at", p.db.Now())
}
