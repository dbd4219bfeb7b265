package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/signin"
)

const maxURLs, maxURLLength = 20, 500

// Site is what an operator says of one of their other sites.
type Site struct {
	Name           string   `json:"name"`
	RedirectURLs   []string `json:"redirect_uris" doc:"Where a code may be sent. Each is https, and is compared byte for byte."`
	AfterLogout    []string `json:"post_logout_redirect_uris,omitempty" doc:"Where the browser may be sent after a logout."`
	BackchannelURL string   `json:"backchannel_logout_uri,omitempty" doc:"Where the shop posts a logout token when a login ends."`
}

func (s Site) check(reach Reach) error {
	if len(s.RedirectURLs) == 0 {
		return fault.Invalid("redirect_uris", "must not be empty")
	}
	if s.BackchannelURL != "" && reach.CheckURL(s.BackchannelURL) != nil {
		return fault.Invalid("backchannel_logout_uri", "must be HTTPS to a public address, or lead into --webhook-networks")
	}
	return cmp.Or(fault.Text("name", s.Name, 64), fault.OptionalText("backchannel_logout_uri", s.BackchannelURL, maxURLLength),
		checkURLs("redirect_uris", s.RedirectURLs), checkURLs("post_logout_redirect_uris", s.AfterLogout))
}

func checkURLs(field string, all []string) error {
	if len(all) > maxURLs {
		return fault.Invalid(field, "must hold at most %d URLs", maxURLs)
	}
	for _, address := range all {
		if len(address) > maxURLLength || !signin.Private(address) {
			return fault.Invalid(field, "must hold https URLs of up to %d bytes, with no fragment; http is for localhost only", maxURLLength)
		}
	}
	return nil
}

// Client is a registered site.
type Client struct {
	ID id.SSOClient `json:"id" doc:"The site's client_id."`
	Site
	Secret string `json:"secret,omitempty" doc:"The site's client_secret. It is shown only when it is made."`

	secretHash string
}

const selectClients = `SELECT id, secret_hash, site FROM sso_clients`

func (c *Client) fields() []any { return []any{&c.ID, &c.secretHash, db.JSON(&c.Site)} }

func (c *Client) newSecret() {
	c.Secret = rand.Text() + rand.Text()
	c.secretHash = hashOf(c.Secret)
}

// hashOf needs no salt and no cost, because a secret is random.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Register adds a site, and returns it with its secret.
func (p *Provider) Register(ctx context.Context, site Site) (Client, error) {
	if p.issuer == "" {
		return Client{}, ErrNoIssuer
	}
	if err := site.check(p.reach); err != nil {
		return Client{}, err
	}
	c := Client{Site: site}
	c.newSecret()
	return db.Writing(ctx, p.db, func(ctx context.Context, tx *db.Tx) (Client, error) {
		c.ID = id.SSOClient(tx.NewID())
		return c, tx.Insert(ctx, "sso_clients (id, secret_hash, site)", c.ID, c.secretHash, db.JSON(site))
	})
}

// Edit replaces what is said of a site.
func (p *Provider) Edit(ctx context.Context, which id.SSOClient, site Site) (Client, error) {
	if err := site.check(p.reach); err != nil {
		return Client{}, err
	}
	return db.Writing(ctx, p.db, func(ctx context.Context, tx *db.Tx) (Client, error) {
		return Client{ID: which, Site: site}, tx.UpdateOne(ctx, `UPDATE sso_clients SET site = ? WHERE id = ?`, db.JSON(site), which)
	})
}

// RenewSecret kills a site's secret, and returns the site with a new one.
func (p *Provider) RenewSecret(ctx context.Context, which id.SSOClient) (Client, error) {
	return db.Writing(ctx, p.db, func(ctx context.Context, tx *db.Tx) (Client, error) {
		c, err := readClient(ctx, tx, which)
		if err != nil {
			return Client{}, err
		}
		c.newSecret()
		return c, tx.UpdateOne(ctx, `UPDATE sso_clients SET secret_hash = ? WHERE id = ?`, c.secretHash, which)
	})
}

// Remove deletes a site. Its codes and access tokens die with it.
func (p *Provider) Remove(ctx context.Context, which id.SSOClient) error {
	return p.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.UpdateOne(ctx, `DELETE FROM sso_clients WHERE id = ?`, which)
	})
}

// Clients lists the sites.
func (p *Provider) Clients(ctx context.Context, page db.Page) (db.List[Client], error) {
	found, err := db.All(ctx, p.db, (*Client).fields, selectClients+` WHERE id < ? ORDER BY id DESC LIMIT ?`, page.Before(), page.Fetch())
	return db.Cut(page, found, func(c Client) id.SSOClient { return c.ID }), err
}

func readClient(ctx context.Context, q db.Querier, which id.SSOClient) (Client, error) {
	c, err := db.One(ctx, q, (*Client).fields, selectClients+` WHERE id = ?`, which)
	if err != nil {
		return Client{}, fmt.Errorf("read site %s: %w", which, err)
	}
	return c, nil
}

// party is a Client as package op sees it: a web server with a secret, which may use the code flow and no other.
type party struct{ Client }

func (c party) GetID() string                      { return c.ID.String() }
func (c party) RedirectURIs() []string             { return c.RedirectURLs }
func (c party) PostLogoutRedirectURIs() []string   { return c.AfterLogout }
func (party) ApplicationType() op.ApplicationType  { return op.ApplicationTypeWeb }
func (party) AuthMethod() oidc.AuthMethod          { return oidc.AuthMethodBasic }
func (party) ResponseTypes() []oidc.ResponseType   { return []oidc.ResponseType{oidc.ResponseTypeCode} }
func (party) GrantTypes() []oidc.GrantType         { return []oidc.GrantType{oidc.GrantTypeCode} }
func (party) LoginURL(string) string               { return "" }
func (party) AccessTokenType() op.AccessTokenType  { return op.AccessTokenTypeBearer }
func (party) IDTokenLifetime() time.Duration       { return tokenLife }
func (party) DevMode() bool                        { return false }
func (party) IsScopeAllowed(string) bool           { return false }
func (party) IDTokenUserinfoClaimsAssertion() bool { return true }
func (party) ClockSkew() time.Duration             { return 0 }

func (party) RestrictAdditionalIdTokenScopes() func([]string) []string     { return nil } //nolint:revive // The name is op.Client's.
func (party) RestrictAdditionalAccessTokenScopes() func([]string) []string { return nil }
