package signin_test

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"golang.org/x/oauth2"

	"flashmall/internal/browsertest"
	"flashmall/internal/mail/mailtest"
	"flashmall/internal/malltest"
	"flashmall/internal/signin/signintest"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// listen takes a port, so that its URL is known before what it will serve.
func listen(t *testing.T) (origin string, serve func(http.Handler)) {
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	return "http://" + server.Listener.Addr().String(), func(handler http.Handler) {
		server.Config.Handler = handler
		server.Start()
	}
}

func proxyTo(m *malltest.Mall) http.Handler {
	node, _ := url.Parse(m.URL)
	return httputil.NewSingleHostReverseProxy(node)
}

// startOpenIDServer runs zitadel's example server, which has a login page and users of its own, and returns the shop's --oidc.
func startOpenIDServer(t *testing.T, shop string) string {
	issuer, serve := listen(t)
	// Another host makes it another site to the browser.
	issuer = strings.Replace(issuer, "127.0.0.1", "localhost", 1)
	clients := map[string]*storage.Client{"shop": storage.WebClient("shop", "secret", shop+"/auth/corp/callback")}
	serve(exampleop.SetupServer(issuer, storage.NewStorageWithClients(storage.NewUserStore(issuer), clients), nil, false))
	return "name=corp,label=Corp ID,client-id=shop,client-secret=secret,issuer=" + issuer
}

func logInAtOpenIDServer(b *browsertest.Browser, user string) {
	b.T.Helper()
	b.See("#username", "")
	b.Submit("form", "username", user, "password", "verysecure")
}

func TestLoginThroughAnOpenIDServerInABrowser(t *testing.T) {
	t.Parallel()
	shop, serve := listen(t)
	m := malltest.Embedded(t, slices.Concat(signintest.StartProviders(t).OAuthFlags(), mailtest.Start(t).Flags(),
		[]string{"--public-url", shop, "--oidc", startOpenIDServer(t, shop)})...)
	serve(proxyTo(m))
	sku := m.SKU(990, 5)
	b := browsertest.Start(t, shop, "zh-CN")

	b.Open("/zh/account")
	b.At("/zh/login")
	b.Until(`fetch("/api/v1/cart/items/" + %s, {method: "PUT", body: '{"quantity": 2}', headers: {"Content-Type": "application/json"}}).then(() => document.title = "added")`, sku)
	b.Until(`document.title === "added"`)
	b.See("[data-login=weibo]:enabled", "微博")
	b.Fits("signin-login-zh")
	b.Click("[data-login=weibo]")
	b.See("#alert", "已取消授权")
	b.Click("[data-login=corp]")
	logInAtOpenIDServer(b, "test-user2")
	b.At("/zh/account")
	b.See("#who", "test-user2@zitadel.ch")
	b.See(".cart-count", "2")
	b.See("#set-password", "")
	b.Click("[data-link=corp] button")
	b.Click("#confirm [value=yes]")
	b.See("#alert", "唯一的登录方式")
	b.Fits("signin-account-zh")
	b.Click("#logout")
	b.At("/zh/")

	// A buyer with a password links one, after a fresh login, and unlinks it.
	b.SignUp("buyer@example.com")
	m.Advance(time.Hour)
	b.Resize(1200, 900)
	b.Open("/en/account")
	b.Click("[data-link=corp] button")
	b.See("#alert", "log in again")
	b.Fits("signin-login-en")
	b.Submit("#credentials", "email", "buyer@example.com", "password", browsertest.Password)
	b.Click("[data-link=corp] button")
	logInAtOpenIDServer(b, "test-user2")
	b.See("#alert", "already belongs to another account")
	b.Click("[data-link=corp] button")
	logInAtOpenIDServer(b, "test-user@localhost")
	b.See("[data-link=corp][data-linked]", "test-user@localhost")
	b.See("#who", "buyer@example.com")
	b.Fits("signin-account-en")
	b.Click("[data-link=corp] button")
	b.Click("#confirm [value=yes]")
	b.See("[data-link=corp]", "Not linked")
}

// webSite is another site of the operator's, on a host name of its own. It serves one browser.
type webSite struct {
	*signintest.Site
	origin string
	logins sync.Map
}

func startSite(t *testing.T, m *malltest.Mall, host string) *webSite {
	origin, serve := listen(t)
	origin = strings.Replace(origin, "127.0.0.1", host, 1)
	s, mux := &webSite{Site: signintest.Register(m, http.DefaultTransport, origin), origin: origin}, http.NewServeMux()
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	var shop struct {
		Logout string `json:"end_session_endpoint"`
	}
	testbed.Check(t, s.Provider.Claims(&shop))

	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		login, found := s.loginOf(r)
		if !found {
			http.Redirect(w, r, s.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusFound)
			return
		}
		fmt.Fprintf(w, `<!doctype html><h1>%s at %s</h1><form id="leave" method="post" action="%s"><input type="hidden" name="id_token_hint" value="%s">
			<input type="hidden" name="post_logout_redirect_uri" value="%s/bye"><button>Log out</button></form>`,
			html.EscapeString(login.Email), host, shop.Logout, login.IDToken, origin)
	})
	mux.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		login, err := s.Redeem(r.FormValue("code"), oauth2.VerifierOption(verifier))
		if err != nil || r.FormValue("state") != state || login.Nonce != nonce {
			t.Errorf("%s got %s: %+v, %v", host, r.URL, login, err)
			return
		}
		s.logins.Store(login.SID, login)
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: login.SID, HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, "/", http.StatusFound)
	})
	mux.HandleFunc("GET /bye", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><h1>Goodbye</h1>") })
	serve(mux)
	return s
}

func (s *webSite) loginOf(r *http.Request) (signintest.SiteLogin, bool) {
	cookie, err := r.Cookie("sid")
	if err != nil {
		return signintest.SiteLogin{}, false
	}
	found, _ := s.logins.Load(cookie.Value)
	login, ok := found.(signintest.SiteLogin)
	return login, ok && !s.Heard(login)
}

func (s *webSite) awaitLogouts(t *testing.T) {
	t.Helper()
	for _, login := range s.logins.Range {
		testbed.Eventually(t, s.origin+" hears of the logout", func() bool { return s.Heard(login.(signintest.SiteLogin)) })
	}
}

func TestSingleSignOnAcrossTwoSitesInABrowser(t *testing.T) {
	t.Parallel()
	shop, serve := listen(t)
	m := malltest.Embedded(t, malltest.LoopbackWebhooks, "--public-url", shop, "--oidc", startOpenIDServer(t, shop))
	node, jwt := proxyTo(m), regexp.MustCompile(`eyJ[\w-]+\.eyJ|_token`)
	serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		node.ServeHTTP(w, r)
		if addresses := r.URL.String() + " " + w.Header().Get("Location"); jwt.MatchString(addresses) {
			t.Errorf("a token is in a URL: %s", addresses)
		}
	}))
	forum, wiki := startSite(t, m, "forum.localhost"), startSite(t, m, "wiki.localhost")
	b := browsertest.Start(t, shop, "en")

	b.Do(chromedp.Navigate(forum.origin))
	b.At("/login")
	b.See("#credentials [type=submit]:enabled", "")
	b.Click("#other-way")
	b.At("/en/signup")
	b.Submit("#credentials", "email", "buyer@example.com", "password", browsertest.Password)
	b.See("h1", "buyer@example.com at forum.localhost")
	b.Do(chromedp.Navigate(wiki.origin))
	b.See("h1", "buyer@example.com at wiki.localhost")

	b.Click("#leave button")
	b.See("h1", "Goodbye")
	forum.awaitLogouts(t)
	b.Do(chromedp.Navigate(forum.origin))
	b.At("/login")

	// The request rides through a provider too.
	b.Click("[data-login=corp]")
	logInAtOpenIDServer(b, "test-user2")
	b.See("h1", "test-user2@zitadel.ch at forum.localhost")

	b.Open("/sso/logout?client_id=" + wiki.ClientID + "&post_logout_redirect_uri=" + url.QueryEscape(wiki.origin+"/bye"))
	b.See("#logout:enabled", "Log out")
	b.Fits("signin-logout")
	b.Click("#logout")
	b.See("h1", "Goodbye")
	forum.awaitLogouts(t)
}

func TestPasswordResetInABrowser(t *testing.T) {
	t.Parallel()
	const email = "buyer@example.com"
	shop, serve := listen(t)
	smtp := mailtest.Start(t)
	m := malltest.Embedded(t, append(smtp.Flags(), "--public-url", shop)...)
	serve(proxyTo(m))
	m.Call("", "POST /accounts", malltest.JSON{"email": email, "password": "the forgotten one"}).Must(201)
	b := browsertest.Start(t, shop, "zh-CN")

	b.Open("/login")
	b.Click("#forgot-password")
	b.Submit("#forgot", "email", email)
	b.See("#sent", "30 分钟")
	b.Fits("signin-forgot")
	link := regexp.MustCompile(`http\S+`).FindString(smtp.Await(email, 1).Text)
	b.Do(chromedp.Navigate(link))
	b.Until(`location.hash === ""`)
	b.Click("#language")
	b.At("/en/reset")
	b.Submit("#reset", "password", browsertest.Password)
	b.See("#who", email)

	b.Do(chromedp.Navigate(link))
	b.Submit("#reset", "password", "yet another password")
	b.See("#reset .alert", "已使用或已过期")
	b.Fits("signin-reset")
	m.Call("", "POST /login", malltest.JSON{"email": email, "password": browsertest.Password}).Must(200)
}
