package social

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"flashmall/internal/account"
	"flashmall/internal/signin"
)

// retryAfter is how long a provider that could not be discovered is left alone.
const retryAfter = 2 * time.Second

// openID is an OpenID Connect provider. It is discovered when a buyer first wants it.
type openID struct {
	issuer, clientID string

	mu       sync.Mutex
	found    *discovery
	failure  error
	failedAt time.Time
}

type discovery struct {
	terms
	provider *oidc.Provider
}

// discover has one caller ask, while the others wait and then share the outcome.
func (o *openID) discover(ctx context.Context) (*discovery, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.found == nil && time.Since(o.failedAt) > retryAfter {
		o.found, o.failure = discover(ctx, o.issuer)
		o.failedAt = time.Now()
	}
	return o.found, o.failure
}

func discover(ctx context.Context, issuer string) (*discovery, error) {
	provider, err := oidc.NewProvider(ctx, issuer)
	if err != nil {
		return nil, err
	}
	var offers struct {
		Keys       string   `json:"jwks_uri"`
		Scopes     []string `json:"scopes_supported"`
		Challenges []string `json:"code_challenge_methods_supported"`
	}
	if err := provider.Claims(&offers); err != nil {
		return nil, err
	}
	d := &discovery{provider: provider, terms: terms{
		endpoint: provider.Endpoint(), scopes: []string{oidc.ScopeOpenID}, pkce: slices.Contains(offers.Challenges, "S256"), nonce: true,
	}}
	for _, address := range []string{d.endpoint.AuthURL, d.endpoint.TokenURL, offers.Keys, cmp.Or(provider.UserInfoEndpoint(), issuer)} {
		if !signin.Private(address) {
			return nil, fmt.Errorf("its endpoint %q is not an https URL", address)
		}
	}
	for _, scope := range []string{"email", "profile"} {
		if offers.Scopes == nil || slices.Contains(offers.Scopes, scope) {
			d.scopes = append(d.scopes, scope)
		}
	}
	return d, nil
}

func (o *openID) terms(ctx context.Context) (terms, error) {
	d, err := o.discover(ctx)
	if err != nil {
		return terms{}, err
	}
	return d.terms, nil
}

type profile struct {
	Email string `json:"email"`
	// Verified is a string at some providers.
	Verified any    `json:"email_verified"`
	Name     string `json:"name"`
	Username string `json:"preferred_username"`
}

func (o *openID) identify(ctx context.Context, token *oauth2.Token, nonce string) (account.Identity, error) {
	d, err := o.discover(ctx)
	if err != nil {
		return account.Identity{}, err
	}
	raw, _ := token.Extra("id_token").(string)
	proof, err := d.provider.Verifier(&oidc.Config{ClientID: o.clientID}).Verify(ctx, raw)
	if err != nil {
		return account.Identity{}, err
	}
	if proof.Nonce != nonce {
		return account.Identity{}, errors.New("the ID token is from another login")
	}
	var p profile
	if err := proof.Claims(&p); err != nil {
		return account.Identity{}, err
	}
	// A provider may keep the profile out of the ID token. A login does not depend on it.
	if p.Email == "" {
		var told profile
		if info, err := d.provider.UserInfo(ctx, oauth2.StaticTokenSource(token)); err == nil && info.Subject == proof.Subject && info.Claims(&told) == nil {
			p = told
		}
	}
	person := account.Identity{Subject: proof.Subject, Label: cmp.Or(p.Username, p.Name, p.Email)}
	if p.Verified == true || p.Verified == "true" {
		person.VerifiedEmail = p.Email
	}
	return person, nil
}
