package sso

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"flashmall/internal/account"
	"flashmall/internal/db"
)

const (
	// maxRequest keeps a request short enough to ride through the login page, and a trip to a provider.
	maxRequest = 1500
	// loggedInSince stands for prompt=login and max_age on the way back from the login page,
	// where they would ask for a login for ever. A site that sends them checks auth_time.
	loggedInSince = "logged_in_since"
)

// terms are what a code was given for.
type terms struct {
	Session     account.Session
	RedirectURL string
	Nonce       string
	Challenge   string
	Email       bool
}

func (s server) VerifyAuthRequest(ctx context.Context, r *op.Request[oidc.AuthRequest]) (*op.ClientRequest[oidc.AuthRequest], error) {
	// The code flow is the only one, so an error goes in the query too.
	r.Data.ResponseMode = oidc.ResponseModeQuery
	client, err := s.client(ctx, r.Data.ClientID, unknownClient())
	return &op.ClientRequest[oidc.AuthRequest]{Request: r, Client: client}, err
}

func unknownClient() error {
	return oidc.ErrInvalidRequest().WithDescription("client_id is not a registered site")
}

// Authorize sends a buyer who is logged in straight back with a code. The sites are the operator's own, so there is no consent page.
func (s server) Authorize(ctx context.Context, r *op.ClientRequest[oidc.AuthRequest]) (*op.Redirect, error) {
	address, err := s.authorize(ctx, r.Client.(party), r.Request)
	return op.NewRedirect(address), s.public(ctx, err)
}

func (s server) authorize(ctx context.Context, client party, r *op.Request[oidc.AuthRequest]) (string, error) {
	browser, request, again := browserOf(ctx), r.Data, maps.Clone(r.Form)
	if request.IDTokenHint != "" {
		claims, err := s.keys.readHint(ctx, request.IDTokenHint)
		if err != nil {
			return "", err
		}
		again.Del("id_token_hint")
		again.Set("expected_sub", claims.Subject)
	}
	if err := checkRequest(request, again); err != nil {
		return "", err
	}
	// Another site's POST carries no cookie. The GET that follows does.
	if r.Method != http.MethodGet {
		return authorizePath + "?" + again.Encode(), nil
	}

	now := s.db.Now().Unix()
	since, _ := strconv.ParseInt(again.Get(loggedInSince), 10, 64) // Without it, any login will do.
	tooOld := browser.Began().Unix() < since || request.MaxAge != nil && uint(max(now-browser.Began().Unix(), 0)) >= *request.MaxAge
	stranger := browser.Buyer == 0 || tooOld
	switch {
	case stranger && !slices.Contains(request.Prompt, oidc.PromptNone):
		if request.MaxAge != nil {
			again.Del("prompt")
			again.Del("max_age")
			again.Set(loggedInSince, strconv.FormatInt(now, 10))
		}
		return "/login?next=" + url.QueryEscape(authorizePath+"?"+again.Encode()), nil
	case stranger, again.Has("expected_sub") && again.Get("expected_sub") != browser.Buyer.String():
		return "", oidc.ErrLoginRequired()
	}
	if err := browser.Admit(); err != nil {
		return "", oidc.ErrAccessDenied().WithDescription("%s", err)
	}

	grant, err := db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (int64, error) {
		grant := tx.NewID()
		return grant, tx.Insert(ctx, "sso_grants (id, client_id, terms, login_id, expires_at)", grant, client.ID, db.JSON(terms{
			Session: browser.Session, RedirectURL: request.RedirectURI, Nonce: request.Nonce, Challenge: request.CodeChallenge,
			Email: slices.Contains(request.Scopes, oidc.ScopeEmail),
		}), 0, tx.Now().Add(codeLife))
	})
	if err != nil {
		return "", err
	}
	return op.AuthResponseURL(request.RedirectURI, request.ResponseType, request.ResponseMode,
		op.CodeResponseType{Code: s.codes.Seal(grant), State: request.State}, oidc.NewEncoder())
}

func checkRequest(request *oidc.AuthRequest, form url.Values) error {
	switch mode := form.Get("response_mode"); {
	case form.Has("request") || form.Has("request_uri"):
		return oidc.ErrRequestNotSupported()
	case !slices.Contains(request.Scopes, oidc.ScopeOpenID):
		return oidc.ErrInvalidScope().WithDescription("scope must hold openid")
	case mode != "" && mode != string(oidc.ResponseModeQuery):
		return oidc.ErrInvalidRequest().WithDescription("response_mode must be query")
	case request.CodeChallenge != "" && request.CodeChallengeMethod != oidc.CodeChallengeMethodS256:
		return oidc.ErrInvalidRequest().WithDescription("code_challenge_method must be S256")
	case len(url.QueryEscape(form.Encode())) > maxRequest:
		return oidc.ErrInvalidRequest().WithDescription("the request is too long")
	}
	return nil
}
