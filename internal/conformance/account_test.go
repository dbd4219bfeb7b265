package conformance

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func emailAndPassword(password string) malltest.JSON {
	return malltest.JSON{"email": "buyer@example.com", "password": password}
}

func TestSigningUpAndIn(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const password = "正确的 horse battery"
		buyer := m.Call("", "POST /accounts", emailAndPassword(password)).Must(201).Text("buyer_id")
		shouted := malltest.JSON{"email": " Buyer@EXAMPLE.com ", "password": password}

		m.Call("", "POST /accounts", shouted).MustRefuse(409, "email_taken")
		if me := m.Call(m.Call("", "POST /login", shouted).Must(200).Text("token"), "GET /me", nil); me.Text("id") != buyer {
			t.Errorf("%s, want buyer %s", me, buyer)
		}

		wrong := m.Call("", "POST /login", emailAndPassword(password+" ")).MustRefuse(401, "unauthorized")
		unknown := m.Call("", "POST /login", malltest.JSON{"email": "nobody@example.com", "password": password})
		if wrong.String() != unknown.String() {
			t.Errorf("%s tells an unknown email from %s", unknown, wrong)
		}
		for _, bad := range []malltest.JSON{
			{"email": "nobody", "password": password}, {"email": "A <a@example.com>", "password": password},
			{"email": "a@example.com", "password": "short"}, {"email": "a@example.com", "password": strings.Repeat("p", 257)},
		} {
			m.Call("", "POST /accounts", bad).MustRefuse(422, "invalid")
		}
	})
}

func TestOneEmailSignedUpTwiceAtOnceIsOneAccount(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		replies := malltest.Together(3, func(int) malltest.Reply { return m.Call("", "POST /accounts", emailAndPassword("long enough")) })

		m.MustAnswer(replies, malltest.Answers{"201": 1, "email_taken": 2})
	})
}

func TestRevokedTokensStayDeadAcrossARestart(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{})
		mustBeDead := func(token string) {
			for _, then := range []func(){m.Restart, func() {}} {
				m.Call(token, "GET /me", nil).MustRefuse(401, "unauthorized")
				m.Claim(malltest.Buyer{Token: token}, offer, nil).MustRefuse(401, "unauthorized")
				then()
			}
		}
		logIn := func(password string) malltest.Reply { return m.Call("", "POST /login", emailAndPassword(password)) }
		phone := m.Call("", "POST /accounts", emailAndPassword("old password")).Must(201).Text("token")
		laptop, tablet := logIn("old password").Text("token"), logIn("old password").Text("token")
		change := func(current string) malltest.Reply {
			return m.Call(laptop, "POST /me/password", malltest.JSON{"current_password": current, "new_password": "new password"})
		}

		m.Call(phone, "POST /logout", nil).Must(204)
		mustBeDead(phone)
		change("a wrong guess").MustRefuse(403, "wrong_password")
		m.Call(tablet, "GET /me", nil).Must(200)

		fresh := change("old password").Must(200).Text("token")
		mustBeDead(tablet)
		mustBeDead(laptop)
		logIn("old password").MustRefuse(401, "unauthorized")
		m.Call(logIn("new password").Must(200).Text("token"), "GET /me", nil).Must(200)

		// A revocation is kept for as long as its token could live.
		m.Advance(7*24*time.Hour - time.Second)
		mustBeDead(phone)
		m.Call(fresh, "GET /me", nil).Must(200)
		m.Advance(time.Second)
		mustBeDead(fresh)
	})
}

func TestATokenWorksOnlyUnalteredAndInItsOwnShop(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	token := m.Buyer().Token
	for _, bad := range []string{token[1:], token + "A", strings.ToLower(token), malltest.Embedded(t).Buyer().Token, malltest.AdminKey + "x"} {
		m.Call(bad, "GET /me", nil).MustRefuse(401, "unauthorized")
	}
	m.Call(token, "GET /me", nil).Must(200)
}

func TestABrowsersCookieServesOnlyTheShopsOwnPages(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		tokenCookie := func(reply malltest.Reply) *http.Cookie {
			for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
				if cookie.Name == "flashmall_token" {
					return cookie
				}
			}
			t.Fatalf("%s sets no token", reply)
			return nil
		}
		cookie := tokenCookie(m.Call("", "POST /accounts", emailAndPassword("long enough")).Must(201))
		if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
			t.Errorf("the cookie is %s", cookie)
		}
		offer := m.Offer(malltest.Offer{})
		browse := func(route, header, value string) malltest.Reply {
			return m.Call("", route, nil, "Cookie", cookie.Name+"="+cookie.Value, header, value)
		}
		claim := "POST /offers/" + offer.ID + "/claims"

		for _, route := range []string{claim, "POST /logout", "POST /login"} {
			browse(route, "Sec-Fetch-Site", "cross-site").MustRefuse(403, "forbidden")
			browse(route, "Sec-Fetch-Site", "same-site").MustRefuse(403, "forbidden")
			browse(route, "Origin", "https://other.example").MustRefuse(403, "forbidden")
		}
		// A request with its own Authorization skips that check, and so may not borrow the cookie.
		browse(claim, "Authorization", "Bearer nonsense").MustRefuse(401, "unauthorized")
		m.MustCount(offer, malltest.Counts{Quota: 1, Available: 1})

		won := m.Follow(malltest.Buyer{Token: cookie.Value}, browse(claim, "Origin", "https://shop.example"))
		m.MustAnswer([]malltest.Reply{won}, malltest.Answers{"won": 1})
		if cleared := tokenCookie(browse("POST /logout", "Sec-Fetch-Site", "same-origin").Must(204)); cleared.MaxAge >= 0 {
			t.Errorf("logging out leaves %s", cleared)
		}
	}, "--public-url", "https://shop.example")
}

func TestExternalIDsAreComparedByteForByte(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		ids := []string{"ann", "Ann", "ann ", " ann", "änn", "安", "🎁", "🎀", "007", "7", "buyer@example.com", "ann"}
		signIn := func(ids []string) malltest.Reply {
			return m.Admin("POST /buyer-tokens", malltest.JSON{"external_ids": ids})
		}
		registered := m.Call("", "POST /accounts", emailAndPassword("long enough")).Must(201).Text("buyer_id")

		owners := map[string]string{registered: "the registered buyer"}
		for _, reply := range malltest.Together(4, func(int) malltest.Reply { return signIn(ids) }) {
			var page struct{ Items []malltest.Buyer }
			reply.Must(200).Into(&page)
			for i, external := range ids {
				buyer := m.Call(page.Items[i].Token, "GET /me", nil).Must(200).Text("id")
				if owner, known := owners[buyer]; buyer != page.Items[i].ID || known && owner != external {
					t.Errorf("%q signs in as buyer %s, who is %q", external, buyer, owner)
				}
				owners[buyer] = external
			}
		}
		if len(owners) != len(ids) {
			t.Errorf("the buyers are %q", owners)
		}
		for _, bad := range [][]string{{}, {""}, {strings.Repeat("x", 255)}, strings.Fields(strings.Repeat("x ", 1001))} {
			signIn(bad).MustRefuse(422, "invalid")
		}
	})
}

func TestAnotherBuyersThingsDoNotExist(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, owner, other := m.Offer(malltest.Offer{Quota: 2}), m.Buyer(), m.Buyer()
		claim, address := m.Claim(owner, offer, nil), m.Address(owner)
		order := claim.Text("order_id")

		for route, body := range map[string]any{
			"GET /claims/" + claim.Text("id"):                     nil,
			"GET /orders/" + order:                                nil,
			"POST /orders/" + order + "/cancel":                   nil,
			"POST /orders/" + order + "/payments":                 malltest.JSON{"provider": "sandbox"},
			"PUT /orders/" + order + "/address":                   malltest.JSON{"address_id": m.Address(other)},
			"PUT /orders/" + m.MustWin(other, offer) + "/address": malltest.JSON{"address_id": address},
			"PUT /addresses/" + address:                           malltest.JSON{"recipient": "r", "phone": "1", "region": "r", "street": "s"},
			"DELETE /addresses/" + address:                        nil,
		} {
			m.Call(other.Token, route, body).MustRefuse(404, "not_found")
		}
		for _, list := range []string{"GET /orders", "GET /addresses"} {
			if reply := m.Call(other.Token, list+"?buyer_id="+owner.ID, nil).Must(200); reply.At("items.1") != nil || strings.Contains(string(reply.Body), owner.ID) {
				t.Errorf("the other buyer sees %s", reply)
			}
		}
		for _, personal := range []string{"/me", "/orders", "/orders/" + order, "/addresses", "/claims/" + claim.Text("id")} {
			if reply := m.Call(owner.Token, "GET "+personal, nil).Must(200); !strings.Contains(reply.Header.Get("Cache-Control"), "no-store") {
				t.Errorf("%s may be cached: %v", personal, reply.Header)
			}
		}
		m.MustCount(offer, malltest.Counts{Quota: 2, Held: 2})
	})
}
