package nginx_test

import (
	"net/url"
	"strings"
	"testing"

	"flashmall/internal/malltest"
)

func TestNoStepOfSigningInIsEverCached(t *testing.T) {
	nodes := []*malltest.Mall{malltest.Embedded(t, "--public-url", "https://shop.test")}
	e := startNginx(t, site{sale: nodes, shop: nodes})
	client := e.Admin("POST /sso-clients", malltest.JSON{"name": "forum", "redirect_uris": []string{"https://forum.test/"}}).Must(201).Text("id")
	authorize := "GET /sso/authorize?response_type=code&scope=openid&client_id=" + client + "&redirect_uri=" + url.QueryEscape("https://forum.test/")
	cookie := "flashmall_token=" + e.Buyer().Token

	for route, status := range map[string]int{
		authorize: 302, "GET /sso/logout": 302, "GET /sso/keys": 200, "GET /sso/userinfo": 401, "POST /sso/token": 400,
		"GET /.well-known/openid-configuration": 200, "GET /auth/github/callback?code=1": 303,
	} {
		if reply := e.Fetch("", route, nil, "Cookie", cookie).Must(status); reply.Header.Get("X-Cache") != "" || reply.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s may be cached: %v", route, reply.Header)
		}
	}

	// The longest request that the shop takes still fits nginx's buffer for a reply's headers.
	if to := e.Fetch("", authorize+"&state="+strings.Repeat("s", 1300), nil).Must(302).Header.Get("Location"); !strings.HasPrefix(to, "/login?") {
		t.Errorf("a stranger is sent to %s", to)
	}
}
