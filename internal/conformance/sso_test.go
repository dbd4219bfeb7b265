package conformance

import (
	"bytes"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"flashmall/internal/malltest"
	"flashmall/internal/signin/signintest"
	"flashmall/internal/testbed"
)

// ssoRig is a shop with two other sites, and a buyer who is logged in at the shop.
type ssoRig struct {
	*malltest.Mall
	front       *signintest.Front
	forum, wiki *signintest.Site
	buyer       *signintest.Visitor
}

const ssoEmail = "buyer@example.com"

func withSites(t *testing.T, test func(*testing.T, ssoRig)) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		front := signintest.NewFront(m)
		r := ssoRig{m, front, signintest.Register(m, front, "https://forum.test"), signintest.Register(m, front, "https://wiki.test"), front.Visitor()}
		r.buyer.SignUp(ssoEmail)
		test(t, r)
	}, "--public-url", signintest.PublicURL, "--buyer-rate", "1000", malltest.LoopbackWebhooks)
}

// follow returns where a request sends the browser.
func (r ssoRig) follow(v *signintest.Visitor, address string) *url.URL {
	r.T.Helper()
	location, err := url.Parse(v.Fetch("GET "+address, nil).Must(302).Header.Get("Location"))
	testbed.Check(r.T, err)
	return location
}

// ask sends the buyer to be authorized. more are parameters and their values, in turn.
func (r ssoRig) ask(site *signintest.Site, more ...string) *url.URL {
	r.T.Helper()
	var options []oauth2.AuthCodeOption
	for i := 0; i < len(more); i += 2 {
		options = append(options, oauth2.SetAuthURLParam(more[i], more[i+1]))
	}
	return r.follow(r.buyer, site.AuthCodeURL("a&b", options...))
}

func (r ssoRig) code(site *signintest.Site, more ...string) string {
	r.T.Helper()
	return r.ask(site, more...).Query().Get("code")
}

func (r ssoRig) enter(site *signintest.Site) signintest.SiteLogin {
	r.T.Helper()
	login, err := site.Redeem(r.code(site))
	testbed.Check(r.T, err)
	return login
}

func (r ssoRig) logIn() {
	r.buyer.Call("POST /login", malltest.JSON{"email": ssoEmail, "password": signintest.Password}).Must(200)
}

func (r ssoRig) userInfo(login signintest.SiteLogin) malltest.Reply {
	return r.Fetch(login.Token.AccessToken, "GET /sso/userinfo", nil)
}

func (r ssoRig) awaitLogout(site *signintest.Site, login signintest.SiteLogin) {
	r.T.Helper()
	testbed.Eventually(r.T, "the site hears of the logout", func() bool { return site.Heard(login) })
	r.userInfo(login).Must(401)
}

func TestASiteLearnsWhoIsLoggedIn(t *testing.T) {
	withSites(t, func(t *testing.T, r ssoRig) {
		keys := malltest.Together(4, func(int) malltest.Reply { return r.front.Visitor().Fetch("GET /sso/keys", nil) })
		verifier := oauth2.GenerateVerifier()
		back := r.ask(r.forum, "nonce", "once", "code_challenge", oauth2.S256ChallengeFromVerifier(verifier), "code_challenge_method", "S256")
		if back.Host != "forum.test" || len(back.Query()) != 2 || back.Query().Get("state") != "a&b" || back.Fragment != "" {
			t.Fatalf("the browser goes to %s", back)
		}
		login, err := r.forum.Redeem(back.Query().Get("code"), oauth2.VerifierOption(verifier))
		testbed.Check(t, err)
		if login.Subject != r.buyer.ID() || login.Nonce != "once" || login.AuthTime != r.Now().Unix() || login.Email != ssoEmail ||
			login.EmailVerified == nil || *login.EmailVerified {
			t.Errorf("the site learns %+v", login)
		}
		if info := r.userInfo(login).Must(200); info.Text("sub") != login.Subject || info.At("email_verified") != false {
			t.Errorf("got %s", info)
		}
		if bare, err := r.wiki.Redeem(r.code(r.wiki, "scope", "openid")); err != nil || bare.Email != "" || bare.SID == login.SID {
			t.Errorf("a site that asks for no email learns %+v, %v", bare, err)
		}
		// What a site holds opens nothing in the shop.
		r.Call(login.Token.AccessToken, "GET /me", nil).Must(401)
		r.Call(login.IDToken, "GET /me", nil).Must(401)
		r.Fetch("", "GET /sso/userinfo?access_token="+login.Token.AccessToken, nil).Must(400)

		// A stranger logs in first, and so does a buyer whose login is older than the site accepts.
		if got := r.follow(r.front.Visitor(), r.forum.AuthCodeURL("s", oauth2.SetAuthURLParam("prompt", "none"))); got.Query().Get("error") != "login_required" {
			t.Errorf("a stranger with prompt=none goes to %s", got)
		}
		for _, demand := range [][]string{{"prompt", "login"}, {"max_age", "30"}} {
			r.Advance(time.Minute)
			next := r.ask(r.forum, demand...).Query().Get("next")
			if got := r.follow(r.buyer, next); got.Path != "/login" {
				t.Errorf("with %v and no new login, the browser goes to %s", demand, got)
			}
			r.logIn()
			if fresh, err := r.forum.Redeem(r.follow(r.buyer, next).Query().Get("code")); err != nil || fresh.AuthTime != r.Now().Unix() {
				t.Errorf("with %v, the site learns %+v, %v", demand, fresh, err)
			}
		}

		r.Restart()
		for _, served := range keys {
			if !bytes.Equal(served.Must(200).Body, r.Fetch("", "GET /sso/keys", nil).Body) || served.At("keys.0.d") != nil {
				t.Errorf("a node served %s", served)
			}
		}
		r.Advance(time.Hour)
		r.userInfo(login).Must(401)
	})
}

func TestACodeGoesOnlyToItsSiteAndWorksOnce(t *testing.T) {
	withSites(t, func(t *testing.T, r ssoRig) {
		for _, address := range []string{
			"", "https://wiki.test/callback", "https://forum.test/callback/", "https://forum.test/callback?x=1", "https://forum.test/callback/../x",
			"http://forum.test/callback", "https://FORUM.test/callback", "https://forum.test.another.test/callback",
		} {
			r.buyer.Fetch("GET "+r.forum.AuthCodeURL("s", oauth2.SetAuthURLParam("redirect_uri", address)), nil).Must(400)
		}
		r.buyer.Fetch("GET "+r.forum.AuthCodeURL("s", oauth2.SetAuthURLParam("client_id", "1")), nil).Must(400)
		for _, bad := range [][]string{
			{"response_type", "id_token token"}, {"response_type", "id_token"}, {"response_mode", "fragment"}, {"scope", "email"},
			{"code_challenge", "plain"}, {"request", "x"}, {"nonce", strings.Repeat("n", 2000)}, {"id_token_hint", "x.y.z"},
		} {
			if back := r.ask(r.forum, bad...); back.Query().Get("error") == "" || back.Query().Has("code") || back.Fragment != "" {
				t.Errorf("with %.40v, the browser goes to %s", bad, back)
			}
		}

		refused := func(what, want string, site *signintest.Site, code string, options ...oauth2.AuthCodeOption) {
			t.Helper()
			if _, err := site.Redeem(code, options...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", what, err, want)
			}
		}
		challenge := []string{"code_challenge", oauth2.S256ChallengeFromVerifier("right"), "code_challenge_method", "S256"}
		refused("another site", "invalid_grant", r.wiki, r.code(r.forum), oauth2.SetAuthURLParam("redirect_uri", r.forum.RedirectURL))
		refused("another redirect URL", "invalid_grant", r.forum, r.code(r.forum), oauth2.SetAuthURLParam("redirect_uri", r.wiki.RedirectURL))
		refused("no verifier", "invalid_grant", r.forum, r.code(r.forum, challenge...))
		refused("a wrong verifier", "invalid_grant", r.forum, r.code(r.forum, challenge...), oauth2.VerifierOption("wrong"))
		refused("a verifier with no challenge", "invalid_grant", r.forum, r.code(r.forum), oauth2.VerifierOption("right"))
		refused("an access token", "invalid_grant", r.forum, r.enter(r.forum).Token.AccessToken)
		code := r.code(r.forum)
		r.Fetch(code, "GET /sso/userinfo", nil).Must(401)
		r.Advance(time.Minute)
		refused("an old code", "invalid_grant", r.forum, code)

		var redeemed atomic.Int32
		var login signintest.SiteLogin
		code = r.code(r.forum)
		malltest.Together(8, func(int) malltest.Reply {
			if got, err := r.forum.Redeem(code); err == nil && redeemed.Add(1) == 1 {
				login = got
			}
			return malltest.Reply{}
		})
		if redeemed.Load() != 1 {
			t.Fatalf("one code was redeemed %d times", redeemed.Load())
		}
		r.userInfo(login).Must(401)

		secret := r.Admin("POST /sso-clients/"+r.forum.ClientID+"/secret", nil).Must(200).Text("secret")
		refused("an old secret", "invalid_client", r.forum, r.code(r.forum))
		r.forum.ClientSecret = ""
		refused("no secret", "invalid_client", r.forum, r.code(r.forum))
		r.forum.ClientSecret = secret
		login = r.enter(r.forum)
		if list := r.Admin("GET /sso-clients", nil).Must(200); list.Text("items.1.id") != r.forum.ClientID || bytes.Contains(list.Body, []byte("secret")) {
			t.Errorf("the list is %s", list)
		}
		r.Admin("DELETE /sso-clients/"+r.forum.ClientID, nil).Must(204)
		r.userInfo(login).Must(401)

		edit := func(address string) malltest.Reply {
			return r.Admin("PUT /sso-clients/"+r.wiki.ClientID, malltest.JSON{"name": "wiki", "redirect_uris": []string{address}})
		}
		for _, address := range []string{"", "/callback", "http://wiki.test/", "https://wiki.test/#a", "javascript:alert(1)", "https://a@wiki.test/"} {
			edit(address).MustRefuse(422, "invalid")
		}
		r.Admin("PUT /sso-clients/"+r.wiki.ClientID, malltest.JSON{
			"name": "wiki", "redirect_uris": []string{r.wiki.RedirectURL}, "backchannel_logout_uri": "http://127.0.0.2/",
		}).MustRefuse(422, "invalid")
		edit("https://wiki.test/new").Must(200)
		r.buyer.Fetch("GET "+r.wiki.AuthCodeURL("s"), nil).Must(400)
	})
}

func TestALogoutEndsTheSharedLogin(t *testing.T) {
	withSites(t, func(t *testing.T, r ssoRig) {
		// At the shop. The buyer's other device stays in, and a site that is down is told later.
		phone := r
		phone.buyer = r.front.Visitor()
		phone.logIn()
		onPhone, atForum, atWiki := phone.enter(r.forum), r.enter(r.forum), r.enter(r.wiki)
		r.logIn()
		unspent := r.code(r.forum)
		r.wiki.Down.Store(true)
		r.buyer.Call("POST /logout", nil).Must(204)
		if _, err := r.forum.Redeem(unspent); err == nil {
			t.Error("a code outlived the logout")
		}
		r.awaitLogout(r.forum, atForum)
		testbed.Eventually(t, "the wiki is tried", func() bool { return r.wiki.Refusals.Load() > 0 })
		r.wiki.Down.Store(false)
		r.Advance(time.Minute)
		r.awaitLogout(r.wiki, atWiki)
		r.userInfo(onPhone).Must(200)

		// At a site. A link that any page could have made only asks.
		r.logIn()
		atForum, atWiki = r.enter(r.forum), r.enter(r.wiki)
		logout := "/sso/logout?state=s&client_id=" + r.forum.ClientID + "&post_logout_redirect_uri="
		r.buyer.Fetch("GET "+logout+"https://wiki.test/bye&logout_hint="+atForum.SID, nil).Must(400)
		for _, hint := range []string{"", "&logout_hint=x", "&logout_hint=" + onPhone.SID, "&id_token_hint=" + onPhone.IDToken} {
			if got := r.follow(r.buyer, logout+"https://forum.test/bye"+hint); got.Path != "/logout" || strings.Contains(got.String(), "id_token") || r.buyer.ID() == "" {
				t.Errorf("with %.30q, the browser goes to %s", hint, got)
			}
		}
		posted := r.Fetch("", "POST /sso/logout", "state=s&post_logout_redirect_uri=https://forum.test/bye&id_token_hint="+atForum.IDToken,
			"Content-Type", "application/x-www-form-urlencoded", "Sec-Fetch-Site", "cross-site").Must(302)
		if got := r.follow(r.buyer, posted.Header.Get("Location")); got.String() != "https://forum.test/bye?state=s" {
			t.Errorf("the browser goes to %s", got)
		}
		r.awaitLogout(r.wiki, atWiki)
		if r.Sweep(); r.buyer.ID() != "" {
			t.Error("the shop's own login lives on")
		}

		// By somebody else's login in the same browser, a change of password, and time.
		r.logIn()
		atForum = r.enter(r.forum)
		r.buyer.SignUp("next@example.com")
		r.awaitLogout(r.forum, atForum)
		phone.buyer.Call("POST /me/password", malltest.JSON{"current_password": signintest.Password, "new_password": "the new password"}).Must(200)
		r.awaitLogout(r.forum, onPhone)
		atWiki = r.enter(r.wiki)
		r.Advance(7 * 24 * time.Hour)
		r.awaitLogout(r.wiki, atWiki)
	})
}
