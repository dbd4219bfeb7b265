package api

import (
	"context"
	"net/http"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/reward"
	"flashmall/internal/web/caller"
)

func (a *API) accountRoutes() {
	public, buyers := a.as(caller.Public, "Accounts"), a.as(caller.Buyers, "Accounts")
	route(public, "POST /accounts", http.StatusCreated, "Sign up", a.register)
	route(public, "POST /login", http.StatusOK, "Log in", a.logIn)
	action(buyers, "POST /logout", "Log out; the token is dead", a.logOut)
	route(buyers, "GET /me", http.StatusOK, "Read the signed-in buyer", a.me)
	route(buyers, "POST /me/password", http.StatusOK, "Change the password; all earlier tokens are dead", a.changePassword)
	route(a.as(caller.Operators, "Accounts"), "POST /buyer-tokens", http.StatusOK,
		"Sign in an existing shop's customers, creating those that are new", a.buyerTokens)
}

type credentials struct {
	Email    string `json:"email"`
	Password string `json:"password" doc:"From 8 to 256 characters."`
}

func (a *API) register(ctx context.Context, in *guestBody[credentials]) (account.Login, error) {
	login, err := a.shop.Accounts.Register(ctx, in.Body.Email, in.Body.Password)
	return a.signIn(ctx, in.GuestCart, login, err)
}

func (a *API) logIn(ctx context.Context, in *guestBody[credentials]) (account.Login, error) {
	login, err := a.shop.LogIn(ctx, caller.From(ctx).Address, in.Body.Email, in.Body.Password)
	return a.signIn(ctx, in.GuestCart, login, err)
}

type passwordChange struct {
	Current string `json:"current_password"`
	New     string `json:"new_password"`
}

func (a *API) changePassword(ctx context.Context, in *body[passwordChange]) (account.Login, error) {
	login, err := a.shop.ChangePassword(ctx, buyerOf(ctx), in.Body.Current, in.Body.New)
	return a.signIn(ctx, GuestCart{}, login, err)
}

// signIn is the last step of every way in.
func (a *API) signIn(ctx context.Context, guest GuestCart, login account.Login, err error) (account.Login, error) {
	if err == nil {
		err = a.shop.SSO.Succeed(ctx, caller.From(ctx).Session, login.Token)
	}
	if err == nil {
		caller.From(ctx).SignIn(login.Token)
		a.mergeCart(ctx, guest, login.Buyer)
	}
	return login, err
}

func (a *API) logOut(ctx context.Context, _ *struct{}) error {
	visit := caller.From(ctx)
	err := a.shop.Accounts.LogOut(ctx, visit.Session)
	if err == nil {
		visit.SignOut()
	}
	return err
}

type me struct {
	ID    id.Buyer `json:"id"`
	Email string   `json:"email,omitempty"`
	reward.Balance
}

func (a *API) me(ctx context.Context, _ *struct{}) (me, error) {
	email, err := account.Email(ctx, a.shop.DB, buyerOf(ctx))
	if err != nil {
		return me{}, err
	}
	balance, err := reward.BalanceOf(ctx, a.shop.DB, buyerOf(ctx))
	return me{ID: buyerOf(ctx), Email: email, Balance: balance}, err
}

type externalIDs struct {
	IDs []string `json:"external_ids" doc:"Up to 1,000, compared byte for byte."`
}

func (a *API) buyerTokens(ctx context.Context, in *body[externalIDs]) (List[account.ExternalLogin], error) {
	logins, err := a.shop.Accounts.LogInExternal(ctx, in.Body.IDs)
	return listed(db.List[account.ExternalLogin]{Items: logins}, err)
}
