// Package sso makes the shop an OpenID Connect provider for the operator's other sites.
//
// The shared login is the shop's own token. A site learns of it by the code flow
// alone, so the shop puts no token in a URL, and is told when it ends. All state
// is in SQL, so any node can take any step.
package sso

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

// The provider's paths.
const (
	DiscoveryPath = oidc.DiscoveryEndpoint
	Prefix        = "/sso/"

	authorizePath = Prefix + "authorize"
	tokenPath     = Prefix + "token"
	userInfoPath  = Prefix + "userinfo"
	keysPath      = Prefix + "keys"
	logoutPath    = Prefix + "logout"
)

const codeLife, tokenLife = time.Minute, time.Hour

// ErrNoIssuer is the refusal of single sign-on in a shop that does not know its own address.
var ErrNoIssuer = fault.Conflict("public_url_needed", "single sign-on needs --public-url, which is its issuer")

// Provider answers the operator's other sites.
type Provider struct {
	issuer   string
	db       *db.DB
	accounts *account.Service
	reach    Reach
	log      *slog.Logger
	keys     *keyring
	// A code and an access token each seal a grant's id, and a sid seals a login's.
	codes, accessTokens, sids *sign.Key
	handler                   func() http.Handler
}

// New returns a provider. issuer is the shop's public URL; with none, it serves nobody.
func New(issuer string, database *db.DB, accounts *account.Service, reach Reach, secret sign.Secret, log *slog.Logger) *Provider {
	p := &Provider{
		issuer: issuer, db: database, accounts: accounts, reach: reach, log: log, keys: &keyring{db: database, secret: secret},
		codes: secret.Key("sso code"), accessTokens: secret.Key("sso access token"), sids: secret.Key("sso sid"),
	}
	// Package op logs each route that it adds, which a shop with no other sites need not see.
	p.handler = sync.OnceValue(func() http.Handler {
		return op.RegisterServer(server{Provider: p}, op.Endpoints{
			Authorization: op.NewEndpoint(authorizePath), Token: op.NewEndpoint(tokenPath), Userinfo: op.NewEndpoint(userInfoPath),
			JwksURI: op.NewEndpoint(keysPath), EndSession: op.NewEndpoint(logoutPath),
		}, op.WithServerCORSOptions(nil))
	})
	return p
}

// Issuer is the provider's URL, or empty when it is off.
func (p *Provider) Issuer() string { return p.issuer }

// Browser is who is at the other end of a request.
type Browser struct {
	// Session is zero for a stranger.
	account.Session
	// Admit refuses a buyer who is blocked or asks too often.
	Admit func() error
}

type browserKey struct{}

func browserOf(ctx context.Context) Browser { return ctx.Value(browserKey{}).(Browser) }

// Serve answers a request for DiscoveryPath, or for a path under Prefix.
func (p *Provider) Serve(w http.ResponseWriter, r *http.Request, b Browser) {
	const maxForm = 16 << 10
	switch {
	case p.issuer == "":
		http.Error(w, ErrNoIssuer.Message, http.StatusNotFound)
	case (r.URL.Path == tokenPath || r.URL.Path == userInfoPath) && r.URL.RawQuery != "":
		op.WriteError(w, r, oidc.ErrInvalidRequest().WithDescription("secrets and tokens go in the body or a header, never in the URL"), nil)
	default:
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		p.handler().ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), browserKey{}, b)))
	}
}

// server is the Provider as package op calls it, once that has read and checked a request.
type server struct {
	op.UnimplementedServer
	*Provider
}

// public passes a refusal of the protocol on. The text of any other error is kept back, as package op would show it.
func (s server) public(ctx context.Context, err error) error {
	if _, refusal := errors.AsType[*oidc.Error](err); refusal || err == nil {
		return err
	}
	if fault.As(err) == nil {
		s.log.ErrorContext(ctx, "single sign-on failed", "error", err)
	}
	return op.NewStatusError(oidc.ErrServerError().WithDescription("try again shortly"), http.StatusServiceUnavailable)
}

// client returns a registered site, or else refusal.
func (s server) client(ctx context.Context, text string, refusal error) (party, error) {
	which, _ := id.Parse[id.SSOClient](text) // 0 names none.
	c, err := readClient(ctx, s.db, which)
	if errors.Is(err, fault.ErrNotFound) || err == nil && which.String() != text {
		err = refusal
	}
	return party{c}, s.public(ctx, err)
}

func (s server) Discovery(context.Context, *op.Request[struct{}]) (*op.Response, error) {
	return op.NewResponse(&oidc.DiscoveryConfiguration{
		Issuer:                            s.issuer,
		AuthorizationEndpoint:             s.issuer + authorizePath,
		TokenEndpoint:                     s.issuer + tokenPath,
		UserinfoEndpoint:                  s.issuer + userInfoPath,
		JwksURI:                           s.issuer + keysPath,
		EndSessionEndpoint:                s.issuer + logoutPath,
		ScopesSupported:                   []string{oidc.ScopeOpenID, oidc.ScopeEmail},
		ClaimsSupported:                   []string{"sub", "sid", "auth_time", "email", "email_verified"},
		ResponseTypesSupported:            []string{string(oidc.ResponseTypeCode)},
		ResponseModesSupported:            []string{string(oidc.ResponseModeQuery)},
		GrantTypesSupported:               []oidc.GrantType{oidc.GrantTypeCode},
		SubjectTypesSupported:             []string{"public"},
		IDTokenSigningAlgValuesSupported:  []string{string(jose.RS256)},
		TokenEndpointAuthMethodsSupported: []oidc.AuthMethod{oidc.AuthMethodBasic, oidc.AuthMethodPost},
		CodeChallengeMethodsSupported:     []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
		BackChannelLogoutSupported:        true,
		BackChannelLogoutSessionSupported: true,
	}), nil
}

func (s server) Keys(ctx context.Context, _ *op.Request[struct{}]) (*op.Response, error) {
	key, err := s.keys.key(ctx)
	if err != nil {
		return nil, s.public(ctx, err)
	}
	return op.NewResponse(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}}), nil
}
