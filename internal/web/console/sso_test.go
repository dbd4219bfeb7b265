package console_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAnOperatorRegistersASiteForSingleSignOn(t *testing.T) {
	const name = `<b>论坛</b>`
	m := malltest.Embedded(t, "--public-url", "https://shop.test", "--github-client-id", "id", "--github-client-secret", "secret")
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	// secretWorks reports whether the token endpoint gets as far as the code.
	secretWorks := func(secret string) bool {
		client := m.Admin("GET /sso-clients", nil).Text("items.0.id")
		return m.Fetch("", "POST /sso/token", "grant_type=authorization_code&code=x&redirect_uri=x&client_id="+client+"&client_secret="+secret,
			"Content-Type", "application/x-www-form-urlencoded").Text("error") == "invalid_grant"
	}
	takeSecret := func() string {
		b.See(".secret", "")
		b.Screenshot("sso-secret")
		secret := browsertest.Eval[string](b, `document.querySelector(".secret").value`)
		b.Click(".sheet .close")
		b.Gone(".sheet")
		return secret
	}

	b.Click("#menu [href='/console/sso']")
	b.See("dd", "https://shop.test/auth/github/callback")
	b.Click("[name=add]")
	b.Submit(".sheet", "name", name, "redirect_uris", "http://forum.test/callback")
	b.See(".sheet .alert", "https://")
	b.Screenshot("sso-form")
	b.Submit(".sheet", "redirect_uris", "https://forum.test/callback https://www.forum.test/callback")
	first := takeSecret()
	b.See("td", name)
	b.Screenshot("sso-list")
	if !secretWorks(first) {
		t.Error("the secret that was shown does not work")
	}

	b.Click("[name=edit]")
	b.Submit(".sheet", "backchannel_logout_uri", "https://forum.test/logout")
	b.See("td .good", "")
	b.See("td div", "https://www.forum.test/callback")
	b.Click("[name=renew]")
	b.Click("#confirm [value=yes]")
	if second := takeSecret(); !secretWorks(second) || secretWorks(first) {
		t.Error("the new secret has not replaced the old")
	}
	b.Click("[name=remove]")
	b.Click("#confirm [value=yes]")
	b.See(".empty", "还没有网站")
}
