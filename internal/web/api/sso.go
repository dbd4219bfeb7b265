package api

import (
	"context"
	"net/http"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/signin/social"
	"flashmall/internal/signin/sso"
	"flashmall/internal/web/caller"
)

// ssoRoutes adds the provider, which its own discovery document describes, and the routes that register sites.
func (a *API) ssoRoutes(mux *http.ServeMux) {
	provider := a.shop.SSO
	serve := func(w http.ResponseWriter, r *http.Request) {
		session := caller.From(r.Context()).Session
		provider.Serve(w, r, sso.Browser{Session: session, Admit: func() error { return a.shop.Guard.Buyer(session.Buyer) }})
	}
	mux.HandleFunc(sso.DiscoveryPath, serve)
	mux.HandleFunc(sso.Prefix, serve)

	operators := a.as(caller.Operators, "Single sign-on")
	route(operators, "GET /sign-in", http.StatusOK, "Read how the flags have set signing in up", a.signInSetup)
	route(operators, "POST /sso-clients", http.StatusCreated, "Register a site; its secret is shown only now",
		func(ctx context.Context, in *body[sso.Site]) (sso.Client, error) {
			return provider.Register(ctx, in.Body)
		})
	route(operators, "GET /sso-clients", http.StatusOK, "List the sites",
		func(ctx context.Context, in *Paging) (List[sso.Client], error) {
			return listed(provider.Clients(ctx, in.page()))
		})
	route(operators, "PUT /sso-clients/{id}", http.StatusOK, "Replace a site's name and URLs",
		func(ctx context.Context, in *refBody[id.SSOClient, sso.Site]) (sso.Client, error) {
			return provider.Edit(ctx, in.ID(), in.Body)
		})
	route(operators, "POST /sso-clients/{id}/secret", http.StatusOK, "Give a site a new secret; the old one is dead",
		func(ctx context.Context, in *Ref[id.SSOClient]) (sso.Client, error) {
			return provider.RenewSecret(ctx, in.ID())
		})
	action(operators, "DELETE /sso-clients/{id}", "Remove a site",
		func(ctx context.Context, in *Ref[id.SSOClient]) error { return provider.Remove(ctx, in.ID()) })
}

type signInSetup struct {
	Issuer        string           `json:"issuer" doc:"Empty when single sign-on is off."`
	Providers     []signInProvider `json:"providers"`
	PasswordReset bool             `json:"password_reset"`
}

type signInProvider struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	CallbackURL string `json:"callback_url"`
}

func (a *API) signInSetup(context.Context, *struct{}) (signInSetup, error) {
	providers := db.Keys(a.shop.Social.Providers, func(p *social.Provider) signInProvider {
		return signInProvider{Name: p.Name, Label: p.Label, CallbackURL: p.CallbackURL()}
	})
	return signInSetup{Issuer: a.shop.SSO.Issuer(), Providers: providers, PasswordReset: a.shop.ResetsPasswords()}, nil
}
