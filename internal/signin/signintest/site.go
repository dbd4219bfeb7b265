package signintest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// Site is one of the operator's other sites. It is built on go-oidc, which shares no code with the shop's provider.
type Site struct {
	oauth2.Config
	// Context has the client that reaches the shop.
	Context  context.Context
	Provider *oidc.Provider
	Verifier *oidc.IDTokenVerifier
	// Refusals counts the logout tokens that were turned away while Down.
	Refusals atomic.Int32
	Down     atomic.Bool

	loggedOut sync.Map
}

// Register adds a site to a shop. Its redirect URL is origin + "/callback", and logouts end at origin + "/bye".
func Register(m *malltest.Mall, transport http.RoundTripper, origin string) *Site {
	m.T.Helper()
	s := &Site{Context: oidc.ClientContext(m.T.Context(), &http.Client{Transport: transport})}
	backchannel := httptest.NewUnstartedServer(http.HandlerFunc(s.hearLogout))
	m.T.Cleanup(backchannel.Close)
	client := m.Admin("POST /sso-clients", malltest.JSON{
		"name": origin, "redirect_uris": []string{origin + "/callback"}, "post_logout_redirect_uris": []string{origin + "/bye"},
		"backchannel_logout_uri": "http://" + backchannel.Listener.Addr().String(),
	}).Must(http.StatusCreated)
	var err error
	s.Provider, err = oidc.NewProvider(s.Context, m.Shop.Settings.PublicURL)
	testbed.Check(m.T, err)
	s.Verifier = s.Provider.Verifier(&oidc.Config{ClientID: client.Text("id"), Now: m.Now})
	s.Config = oauth2.Config{
		ClientID: client.Text("id"), ClientSecret: client.Text("secret"), Endpoint: s.Provider.Endpoint(),
		RedirectURL: origin + "/callback", Scopes: []string{oidc.ScopeOpenID, "email"},
	}
	// Otherwise a refused code is tried a second time in the other style.
	s.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	backchannel.Start()
	return s
}

func (s *Site) hearLogout(w http.ResponseWriter, r *http.Request) {
	if s.Down.Load() {
		s.Refusals.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	token, err := s.Verifier.VerifyLogout(r.Context(), r.PostFormValue("logout_token"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.loggedOut.Store(token.SessionID, true)
}

// Heard reports whether the site was told that a login ended.
func (s *Site) Heard(login SiteLogin) bool {
	_, heard := s.loggedOut.Load(login.SID)
	return heard
}

// SiteLogin is what a site learns from a code.
type SiteLogin struct {
	Subject       string `json:"sub"`
	SID           string `json:"sid"`
	Nonce         string `json:"nonce"`
	AuthTime      int64  `json:"auth_time"`
	Email         string `json:"email"`
	EmailVerified *bool  `json:"email_verified"`

	IDToken string        `json:"-"`
	Token   *oauth2.Token `json:"-"`
}

// Redeem exchanges a code, and checks the ID token.
func (s *Site) Redeem(code string, options ...oauth2.AuthCodeOption) (login SiteLogin, err error) {
	if login.Token, err = s.Exchange(s.Context, code, options...); err != nil {
		return login, err
	}
	login.IDToken, _ = login.Token.Extra("id_token").(string)
	proof, err := s.Verifier.Verify(s.Context, login.IDToken)
	if err == nil {
		err = proof.Claims(&login)
	}
	return login, err
}
