package storefront_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestSigningUpOutlastsABusyShop(t *testing.T) {
	m := malltest.Embedded(t)
	b := browsertest.Start(t, m.URL, "en")
	b.BeforeEveryPage(`{
		const real = fetch;
		let sheds = 1;
		fetch = async (url, options) => options.method === "POST" && sheds-- > 0
			? Response.json({code: "busy"}, {status: 503, headers: {"Retry-After": "1"}}) : real(url, options);
	}`)

	b.SignUp(email)

	m.Call("", "POST /login", malltest.JSON{"email": email, "password": browsertest.Password}).Must(200)
}
