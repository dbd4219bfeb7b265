package signintest

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

const clientID, clientSecret = "the-shop", "the-secret-of-the-shop"

// Person is who logs in at a provider.
type Person struct {
	ID          int
	Name, Email string
	Verified    bool
	// Declines makes them refuse the shop.
	Declines bool
	// Claims replace those of their ID token.
	Claims map[string]any
}

// Providers imitates Weibo, a GitHub Enterprise Server and an OpenID Connect provider that the shop calls "corp".
type Providers struct {
	URL string
	// Down makes it answer 503.
	Down atomic.Bool

	key *rsa.PrivateKey
	// codes and tokens lead to a visit.
	codes, tokens sync.Map
}

type visit struct {
	Person
	query url.Values
}

// StartProviders serves them until the test ends.
func StartProviders(t testing.TB) *Providers {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testbed.Check(t, err)
	p, mux := &Providers{key: key}, http.NewServeMux()
	for _, path := range []string{"/oauth2/authorize", "/login/oauth/authorize", "/authorize"} {
		mux.HandleFunc("GET "+path, p.authorize)
	}
	p.weibo(mux)
	p.github(mux)
	p.openID(mux)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// OAuthFlags have a shop offer Weibo and GitHub.
func (p *Providers) OAuthFlags() []string {
	return []string{
		"--weibo-url", p.URL, "--weibo-client-id", clientID, "--weibo-client-secret", clientSecret,
		"--github-url", p.URL, "--github-client-id", clientID, "--github-client-secret", clientSecret,
	}
}

// Flags are those of a shop at PublicURL that offers all three.
func (p *Providers) Flags() []string {
	return append(p.OAuthFlags(), "--public-url", PublicURL, "--buyer-rate", "1000",
		"--oidc", "name=corp,issuer="+p.URL+",client-id="+clientID+",client-secret="+clientSecret)
}

func (p *Providers) authorize(w http.ResponseWriter, r *http.Request) {
	v := visit{query: r.URL.Query()}
	answer := url.Values{"state": {v.query.Get("state")}, "error": {"access_denied"}}
	if json.Unmarshal([]byte(v.query.Get("as")), &v.Person) == nil && !v.Declines && v.query.Get("client_id") == clientID {
		answer = url.Values{"state": answer["state"], "code": {rand.Text()}}
		p.codes.Store(answer.Get("code"), v)
	}
	http.Redirect(w, r, v.query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// redeem returns an access token, or "" for a request that is wrong in any way.
func (p *Providers) redeem(r *http.Request, pkce bool) (string, visit) {
	id, secret, _ := r.BasicAuth()
	found, _ := p.codes.LoadAndDelete(r.PostFormValue("code"))
	v, ok := found.(visit)
	sum := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	proven := v.query.Get("code_challenge_method") == "S256" && v.query.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(sum[:])
	if !ok || proven != pkce || r.PostFormValue("redirect_uri") != v.query.Get("redirect_uri") ||
		cmp.Or(id, r.PostFormValue("client_id")) != clientID || cmp.Or(secret, r.PostFormValue("client_secret")) != clientSecret {
		return "", v
	}
	token := rand.Text()
	p.tokens.Store(token, v)
	return token, v
}

// api answers with what describe says of the holder of the token.
func (p *Providers) api(scheme string, describe func(Person) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if v, ok := p.tokens.Load(strings.TrimPrefix(r.Header.Get("Authorization"), scheme+" ")); ok {
			send(w, describe(v.(visit).Person))
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func send(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (p *Providers) weibo(mux *http.ServeMux) {
	mux.HandleFunc("POST /oauth2/access_token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain;charset=UTF-8")
		if token, v := p.redeem(r, false); token != "" {
			fmt.Fprintf(w, `{"access_token":%q,"remind_in":"7200","expires_in":7200,"uid":"%d"}`, token, v.ID)
		} else {
			http.Error(w, `{"error":"invalid_grant","error_code":21325}`, http.StatusBadRequest)
		}
	})
	mux.Handle("GET /2/users/show.json", p.api("OAuth2", func(who Person) any { return malltest.JSON{"id": who.ID, "screen_name": who.Name} }))
}

func (p *Providers) github(mux *http.ServeMux) {
	mux.HandleFunc("POST /login/oauth/access_token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
		if token, _ := p.redeem(r, true); token != "" {
			fmt.Fprintf(w, "access_token=%s&scope=user%%3Aemail&token_type=bearer", token)
		} else {
			fmt.Fprint(w, "error=bad_verification_code")
		}
	})
	mux.Handle("GET /api/v3/user", p.api("Bearer", func(who Person) any { return malltest.JSON{"id": who.ID, "login": who.Name, "email": who.Email} }))
	mux.Handle("GET /api/v3/user/emails", p.api("Bearer", func(who Person) any {
		return []malltest.JSON{{"email": who.Email, "primary": true, "verified": who.Verified}, {"email": "spare@example.com", "verified": true}}
	}))
}

func (p *Providers) openID(mux *http.ServeMux) {
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		send(w, malltest.JSON{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token", "jwks_uri": p.URL + "/keys",
			"code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		send(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public(), Algorithm: string(jose.RS256)}}})
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		token, v := p.redeem(r, true)
		if token == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		claims := malltest.JSON{
			"iss": p.URL, "aud": clientID, "sub": fmt.Sprint(v.ID), "exp": time.Now().Add(time.Hour).Unix(), "nonce": v.query.Get("nonce"),
			"name": v.Name, "email": v.Email, "email_verified": v.Verified,
		}
		maps.Copy(claims, v.Claims)
		// A token that could not be signed is empty, which the shop refuses.
		signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: p.key}, nil)
		signed, _ := jwt.Signed(signer).Claims(claims).Serialize()
		send(w, malltest.JSON{"access_token": token, "token_type": "Bearer", "id_token": signed})
	})
}
