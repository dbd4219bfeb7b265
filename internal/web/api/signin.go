package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"

	"flashmall/internal/account"
	"flashmall/internal/fault"
	"flashmall/internal/signin/social"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

// tripCookie holds a trip to a provider, and after a dot the page to come back to.
const tripCookie = "flashmall_trip"

// localPage is a path that no browser takes for another host's, with any query.
var localPage = regexp.MustCompile(`^/([A-Za-z0-9][!"$-\[\]-~]*)?$`)

func (a *API) signInRoutes(mux *http.ServeMux) {
	public, buyers := a.as(caller.Public, "Accounts"), a.as(caller.Buyers, "Accounts")
	route(public, "POST /login/{provider}", http.StatusOK, "Start logging a browser in through a provider",
		func(ctx context.Context, in *tripRequest) (departure, error) {
			return a.beginTrip(ctx, in, account.Session{})
		})
	route(buyers, "POST /me/links/{provider}", http.StatusOK, "Start linking a provider, within 15 minutes of a login",
		func(ctx context.Context, in *tripRequest) (departure, error) {
			return a.beginTrip(ctx, in, caller.From(ctx).Session)
		})
	route(buyers, "GET /me/links", http.StatusOK, "List the ways into the buyer's account", a.waysIn)
	action(buyers, "DELETE /me/links/{provider}", "Unlink a provider, within 15 minutes of a login; never the last way in",
		func(ctx context.Context, in *ProviderRef) error {
			return a.shop.Social.Unlink(ctx, in.Provider, caller.From(ctx).Session)
		})
	mux.HandleFunc("GET /auth/{provider}/callback", a.finishTrip)

	action(public, "POST /accounts/password-resets", "Mail a link to reset a password; the answer is the same whether or not the account exists",
		func(ctx context.Context, in *body[resetRequest]) error {
			return a.shop.AskReset(ctx, caller.From(ctx).Address, in.Body.Email, cmp.Or(in.Body.Language, "zh"))
		})
	route(public, "POST /accounts/password", http.StatusOK, "Set a password with a mailed token; all earlier tokens are dead",
		func(ctx context.Context, in *guestBody[passwordReset]) (account.Login, error) {
			login, err := a.shop.Accounts.ResetPassword(ctx, in.Body.Token, in.Body.Password)
			return a.signIn(ctx, in.GuestCart, login, err)
		})
	a.ssoRoutes(mux)
}

type resetRequest struct {
	Email    string `json:"email"`
	Language string `json:"language,omitempty" enum:"zh,en" doc:"The mail's language; zh by default."`
}

type passwordReset struct {
	Token    string `json:"token" doc:"What follows the # in the link."`
	Password string `json:"password" doc:"From 8 to 256 characters."`
}

// ProviderRef is the {provider} in a path.
type ProviderRef struct {
	Provider string `path:"provider" doc:"weibo, github, or a name given to --oidc."`
}

type tripRequest struct {
	ProviderRef
	Body struct {
		ReturnTo string `json:"return_to" maxLength:"2400" doc:"The path at which the browser ends, with #outcome=ok or a refusal's code added."`
	}
}

type departure struct {
	URL string `json:"url" doc:"Where to send the browser, which must keep this reply's cookie."`
}

func (a *API) beginTrip(ctx context.Context, in *tripRequest, linkTo account.Session) (departure, error) {
	if !localPage.MatchString(in.Body.ReturnTo) {
		return departure{}, fault.Invalid("return_to", "must be a path of this shop, such as /zh/login")
	}
	trip, address, err := a.shop.Social.Begin(ctx, in.Provider, linkTo)
	if err == nil {
		caller.From(ctx).SetCookie(tripCookie, string(trip)+"."+base64.RawURLEncoding.EncodeToString([]byte(in.Body.ReturnTo)), social.TripLife)
	}
	return departure{URL: address}, err
}

// finishTrip is where a provider sends the browser. The page that began the trip shows its outcome.
func (a *API) finishTrip(w http.ResponseWriter, r *http.Request) {
	ctx, visit := r.Context(), caller.From(r.Context())
	trip, encoded, _ := strings.Cut(cookieOf(r, tripCookie), ".")
	page, _ := base64.RawURLEncoding.DecodeString(encoded) // What is damaged is no page, or a harmless one.
	if !localPage.Match(page) {
		page = []byte("/login")
	}

	var login account.Login
	err := a.shop.Guard.Limits.Address(visit.Address)
	if err == nil {
		login, err = a.shop.Social.Finish(ctx, r.PathValue("provider"), social.Trip(trip), r.URL.Query(), visit.Session)
	}
	if login.Buyer != 0 {
		_, err = a.signIn(ctx, GuestCart{Token: cookieOf(r, cartCookie)}, login, err)
	}
	outcome := "ok"
	if err != nil {
		outcome = problem.From(ctx, a.shop.Log, err).Code
	}
	// Any page can link here, and must not be able to spoil a trip that is under way.
	if outcome != social.ErrTripExpired.Code {
		visit.SetCookie(tripCookie, "", 0)
	}
	http.Redirect(w, r, string(page)+"#outcome="+outcome, http.StatusSeeOther)
}

func cookieOf(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

type waysIn struct {
	Password bool          `json:"password" doc:"Whether the buyer has a password."`
	Links    []social.Link `json:"links" doc:"One for each provider that the shop offers."`
}

func (a *API) waysIn(ctx context.Context, _ *struct{}) (waysIn, error) {
	identities, err := account.IdentitiesOf(ctx, a.shop.DB, buyerOf(ctx))
	if err != nil {
		return waysIn{}, err
	}
	password, err := account.HasPassword(ctx, a.shop.DB, buyerOf(ctx))
	return waysIn{Password: password, Links: a.shop.Social.Links(identities)}, err
}
