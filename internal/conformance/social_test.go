package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/signin/signintest"
	"flashmall/internal/testbed"
)

// withProviders runs a test on every store, in a shop that offers Weibo, GitHub and "corp".
func withProviders(t *testing.T, test func(*testing.T, *malltest.Mall, *signintest.Front), flags ...string) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) { test(t, m, signintest.NewFront(m)) },
		append(signintest.StartProviders(t).Flags(), flags...)...)
}

func TestAFirstLoginWithAProviderMakesTheAccount(t *testing.T) {
	withProviders(t, func(t *testing.T, m *malltest.Mall, front *signintest.Front) {
		sku := m.SKU(100, 10)
		m.Sweep()
		seen := map[string]bool{}
		for i, provider := range []string{"weibo", "github", "corp"} {
			who, first, second := signintest.Person{ID: 7, Name: "买家\n<b>"}, front.Visitor(), front.Visitor()
			first.Call("PUT /cart/items/"+sku, malltest.JSON{"quantity": 2}).Must(200)

			back := first.Fetch("GET "+first.Depart("/login/"+provider, who), nil).Must(303)
			who.Name = "renamed"
			second.MustTravel("/login/"+provider, who, "ok")

			if back.Header.Get("Location") != "/en/back?x=1#outcome=ok" || back.Header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s came back with %v", provider, back.Header)
			}
			if buyer := first.ID(); buyer == "" || buyer != second.ID() || seen[buyer] {
				t.Errorf("%s: the first login is %q and the second %q, after %v", provider, buyer, second.ID(), seen)
			}
			seen[first.ID()] = true
			m.Sweep()
			if cart := second.Call("GET /cart", nil); cart.Int("items.0.quantity") != 2 {
				t.Errorf("the guest's cart became %s", cart)
			}
			var ways struct{ Links []struct{ Name string } }
			if first.Call("GET /me/links", nil).Into(&ways); ways.Links[i].Name != "买家<b>" {
				t.Errorf("%s: the links are %+v", provider, ways)
			}
		}

		// Many first logins at once still make one account.
		visitors, callbacks := make([]*signintest.Visitor, 8), make([]string, 8)
		for i := range visitors {
			visitors[i] = front.Visitor()
			callbacks[i] = visitors[i].Depart("/login/github", signintest.Person{ID: 8, Email: "eight@example.com", Verified: true})
		}
		malltest.Together(8, func(i int) malltest.Reply { return visitors[i].Fetch("GET "+callbacks[i], nil) })
		for _, v := range visitors {
			if me := v.Call("GET /me", nil).Must(200); me.Text("id") != visitors[0].ID() || me.Text("email") != "eight@example.com" {
				t.Errorf("one of the crowd is %s", me)
			}
		}
	})
}

func TestAnEmailJoinsNoAccounts(t *testing.T) {
	withProviders(t, func(t *testing.T, _ *malltest.Mall, front *signintest.Front) {
		for _, provider := range []string{"github", "corp"} {
			taken, free := provider+".taken@example.com", provider+".free@example.com"
			squatter := front.Visitor().SignUp(taken)
			for _, c := range []struct {
				who   signintest.Person
				email string
			}{
				{signintest.Person{ID: 1, Email: taken}, ""},
				{signintest.Person{ID: 2, Email: taken, Verified: true}, ""},
				{signintest.Person{ID: 3, Email: free}, ""},
				{signintest.Person{ID: 6, Email: provider + "@ma\u0130l.example", Verified: true}, ""},
				{signintest.Person{ID: 7, Email: provider + ".\u212aim@example.com", Verified: true}, ""},
				{signintest.Person{ID: 4, Email: strings.ToUpper(free), Verified: true}, free},
				{signintest.Person{ID: 5, Email: free, Verified: true}, ""},
			} {
				v := front.Visitor()
				v.MustTravel("/login/"+provider, c.who, "ok")
				if me := v.Call("GET /me", nil).Must(200); me.Text("id") == squatter || me.Text("email") != c.email {
					t.Errorf("%+v at %s became %s", c.who, provider, me)
				}
			}
			front.Visitor().Call("POST /login", malltest.JSON{"email": free, "password": ""}).MustRefuse(401, "unauthorized")
		}
	})
}

func TestLinkingAndUnlinking(t *testing.T) {
	withProviders(t, func(t *testing.T, m *malltest.Mall, front *signintest.Front) {
		one, two := signintest.Person{ID: 1}, signintest.Person{ID: 2}
		owner, other, later := front.Visitor(), front.Visitor(), front.Visitor()
		owner.MustTravel("/login/weibo", one, "ok")
		other.SignUp("other@example.com")

		owner.Call("DELETE /me/links/weibo", nil).MustRefuse(409, "last_way_in")
		owner.Call("DELETE /me/links/github", nil).MustRefuse(404, "not_found")
		owner.MustTravel("/me/links/github", one, "ok")
		owner.MustTravel("/me/links/github", one, "ok")
		owner.MustTravel("/me/links/github", two, "already_linked")
		other.MustTravel("/me/links/github", one, "linked_elsewhere")
		if later.MustTravel("/login/github", one, "ok"); later.ID() != owner.ID() {
			t.Errorf("the link leads to %s, not to %s", later.ID(), owner.ID())
		}

		// Of two unlinks at once, one must leave the last way in.
		for range 10 {
			providers := []string{"weibo", "github"}
			replies := malltest.Together(2, func(i int) malltest.Reply { return owner.Call("DELETE /me/links/"+providers[i], nil) })
			gone := slices.IndexFunc(replies, func(r malltest.Reply) bool { return r.Status == 204 })
			if gone < 0 {
				t.Fatal(replies)
			}
			replies[1-gone].MustRefuse(409, "last_way_in")
			owner.MustTravel("/me/links/"+providers[gone], one, "ok")
		}

		// A password is a way in, and what was unlinked is a stranger again.
		other.MustTravel("/me/links/corp", two, "ok")
		other.Call("DELETE /me/links/corp", nil).Must(204)
		if later.MustTravel("/login/corp", two, "ok"); later.ID() == other.ID() {
			t.Error("an unlinked provider still gets in")
		}

		// A link ends in the login that began it, or not at all.
		callback := other.Depart("/me/links/weibo", two)
		other.SignUp("third@example.com")
		if outcome := other.Return(callback); outcome != "signin_expired" {
			t.Errorf("another buyer finished the link: %s", outcome)
		}

		m.Advance(16 * time.Minute)
		owner.Call("POST /me/links/corp", malltest.JSON{"return_to": "/"}).MustRefuse(403, "login_too_old")
		owner.Call("DELETE /me/links/weibo", nil).MustRefuse(403, "login_too_old")
	})
}

func TestATripThatIsWrongInAnyWayLogsNobodyIn(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t, signintest.StartProviders(t).Flags()...)
	front, who := signintest.NewFront(m), signintest.Person{ID: 1}
	v := front.Visitor()
	refused := func(what, outcome, want string) {
		t.Helper()
		if outcome != want || v.ID() != "" {
			t.Errorf("%s ended in %q as buyer %q, want %q", what, outcome, v.ID(), want)
		}
	}
	stateOf := func(callback string) string {
		_, state, _ := strings.Cut(callback, "&state=")
		return "&state=" + state
	}

	anothers := front.Visitor().Depart("/login/github", who)
	refused("another browser's answer", v.Return(anothers), "signin_expired")
	own := v.Depart("/login/github", who)
	refused("another trip's answer", v.Return(anothers), "signin_expired")
	refused("no state", v.Return(strings.TrimSuffix(own, stateOf(own))), "signin_expired")
	refused("another provider's answer", v.Return(strings.Replace(own, "/github/", "/weibo/", 1)), "signin_expired")
	refused("another trip's code", v.Return(strings.TrimSuffix(anothers, stateOf(anothers))+stateOf(own)), "provider_failed")
	refused("a refusal", v.Return(v.Depart("/login/weibo", signintest.Person{Declines: true})), "signin_declined")
	for name, value := range map[string]any{"nonce": "another", "aud": "another", "iss": "https://another.test", "exp": 1} {
		refused("a wrong "+name, v.Return(v.Depart("/login/corp", signintest.Person{Claims: malltest.JSON{name: value}})), "provider_failed")
	}
	refused("no subject", v.Return(v.Depart("/login/corp", signintest.Person{Claims: malltest.JSON{"sub": ""}})), "invalid")
	own = v.Depart("/login/github", who)
	m.Advance(15 * time.Minute)
	refused("a late answer", v.Return(own), "signin_expired")

	v.Call("POST /login/nobody", malltest.JSON{"return_to": "/"}).MustRefuse(404, "not_found")
	for _, page := range []string{"", "https://another.test/", "//another.test", `/\another.test`, `/a/../\another.test`, "/\t/another.test", "/a#b", "/a\r\nX: y"} {
		v.Call("POST /login/github", malltest.JSON{"return_to": page}).MustRefuse(422, "invalid")
	}
}

func TestAProviderThatIsDownStopsOnlyItsOwnLogins(t *testing.T) {
	t.Parallel()
	providers := signintest.StartProviders(t)
	providers.Down.Store(true)
	m := malltest.Embedded(t, providers.Flags()...)
	v, start := signintest.NewFront(m).Visitor(), malltest.JSON{"return_to": "/"}

	v.Call("POST /login/corp", start).MustRefuse(503, "provider_failed")
	v.SignUp("buyer@example.com")

	providers.Down.Store(false)
	testbed.Eventually(t, "the provider is found", func() bool { return m.Call("", "POST /login/corp", start).Status == 200 })
	v.MustTravel("/login/corp", signintest.Person{ID: 1}, "ok")
}
