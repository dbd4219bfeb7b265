package social

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"flashmall/internal/signin"
)

// Settings are an operator's choices. Each is a flag of "flashmall serve".
type Settings struct {
	WeiboClientID     string `group:"Sign-in" placeholder:"ID" help:"Let buyers log in with Weibo: the app's App Key."`
	WeiboClientSecret string `group:"Sign-in" placeholder:"SECRET" help:"Its App Secret."`
	WeiboURL          string `group:"Sign-in" default:"https://api.weibo.com" help:"Where Weibo's API is."`

	GithubClientID     string `group:"Sign-in" placeholder:"ID" help:"Let buyers log in with GitHub: the OAuth app's client ID."`
	GithubClientSecret string `group:"Sign-in" placeholder:"SECRET" help:"Its client secret."`
	GithubURL          string `group:"Sign-in" default:"https://github.com" help:"GitHub, or a GitHub Enterprise Server."`

	OIDC []string `name:"oidc" group:"Sign-in" sep:";" placeholder:"SPEC" help:"Let buyers log in with an OpenID Connect provider: name=NAME,issuer=URL,client-id=ID,client-secret=SECRET[,label=TEXT]. Repeat it for more."`
}

// providers returns those that are set up, in the order of their buttons. It calls none of them.
func (s Settings) providers() ([]*Provider, error) {
	var all []*Provider
	if s.WeiboClientID+s.WeiboClientSecret != "" {
		all = append(all, &Provider{
			Name: "weibo", Label: "Weibo", key: "weibo", home: s.WeiboURL, dialect: weibo(strings.TrimSuffix(s.WeiboURL, "/")),
			client: oauth2.Config{ClientID: s.WeiboClientID, ClientSecret: s.WeiboClientSecret},
		})
	}
	if s.GithubClientID+s.GithubClientSecret != "" {
		home := strings.TrimSuffix(s.GithubURL, "/")
		all = append(all, &Provider{
			Name: "github", Label: "GitHub", key: keyOf("github", home), home: home, dialect: github(home),
			client: oauth2.Config{ClientID: s.GithubClientID, ClientSecret: s.GithubClientSecret},
		})
	}
	for _, spec := range s.OIDC {
		p, err := parseOIDC(spec)
		if err != nil {
			return nil, fmt.Errorf("--oidc: %w", err)
		}
		all = append(all, p)
	}
	for i, p := range all {
		switch {
		case p.client.ClientID == "" || p.client.ClientSecret == "":
			return nil, fmt.Errorf("signing in with %s needs both a client id and a client secret", p.Name)
		case !signin.Private(p.home):
			return nil, fmt.Errorf("signing in with %s needs an https URL", p.Name)
		case slices.ContainsFunc(all[:i], func(other *Provider) bool { return other.Name == p.Name || other.key == p.key }):
			return nil, fmt.Errorf("--oidc: %s has the name or the issuer of another provider", p.Name)
		}
	}
	return all, nil
}

// parseOIDC quotes nothing of spec in its errors, because a secret is in there.
func parseOIDC(spec string) (*Provider, error) {
	p := &Provider{}
	places := map[string]*string{
		"name": &p.Name, "label": &p.Label, "issuer": &p.home, "client-id": &p.client.ClientID, "client-secret": &p.client.ClientSecret,
	}
	for part := range strings.SplitSeq(spec, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		if places[name] == nil {
			return nil, errors.New("write name=NAME,issuer=URL,client-id=ID,client-secret=SECRET and, if you like, label=TEXT")
		}
		*places[name] = value
	}
	if !regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`).MatchString(p.Name) {
		return nil, errors.New("a name is up to 32 small letters, digits and hyphens, and starts with a letter")
	}
	p.Label, p.key, p.dialect = cmp.Or(p.Label, p.Name), keyOf("oidc", p.home), &openID{issuer: p.home, clientID: p.client.ClientID}
	return p, nil
}

// keyOf files identities under their server, not under its name here. Pointing
// a name at another server must not hand that server's user 1 the first one's account.
func keyOf(kind, home string) string {
	sum := sha256.Sum256([]byte(home))
	return fmt.Sprintf("%s:%x", kind, sum[:12])
}
