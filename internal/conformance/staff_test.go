package conformance

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

// otherNode is a second node of a cluster, or the only node of an embedded shop.
func otherNode(m *malltest.Mall) *malltest.Mall {
	if m.Shop.Redis == nil {
		return m
	}
	return m.Node()
}

func TestTheFirstOperatorsLinkWorksOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		nodes := []*malltest.Mall{m, otherNode(m)}
		first := func(node int, token string) malltest.Reply {
			return nodes[node%2].Call("", "POST /staff/first-operator",
				malltest.JSON{"token": token, "email": fmt.Sprintf("owner%d@example.com", node), "password": malltest.StaffPassword})
		}
		old := m.Shop.Staff.FirstToken()
		m.Advance(24 * time.Hour)
		first(0, old).MustRefuse(403, "dead_link")
		first(0, "").MustRefuse(403, "dead_link")

		token := m.Shop.Staff.FirstToken()
		replies := make([]malltest.Reply, 4)
		var racing sync.WaitGroup
		for i := range replies {
			racing.Go(func() { replies[i] = first(i, token) })
		}
		racing.Wait()

		made := 0
		for i, reply := range replies {
			if reply.Status != 201 {
				reply.MustRefuse(403, "dead_link")
				continue
			}
			made++
			// The session is good on the other node at once.
			nodes[(i+1)%2].Call(reply.Text("token"), "GET /admin/staff", nil).Must(200)
			m.Admin("PATCH /staff/"+reply.Text("id"), malltest.JSON{"disabled": true}).MustRefuse(409, "last_operator")
			m.Admin("PATCH /staff/"+reply.Text("id"), malltest.JSON{"role": "support"}).MustRefuse(409, "last_operator")
		}
		if made != 1 {
			t.Errorf("the link made %d operators", made)
		}
	})
}

func TestStaffSessionsAndKeysEnd(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		other, member := otherNode(m), m.Member("support", "")
		ends := func(token string, end func()) {
			m.T.Helper()
			m.Sweep()
			other.Call(token, "GET /admin/me", nil).Must(200)
			end()
			m.Call(token, "GET /admin/me", nil).MustRefuse(401, "unauthorized")
			m.Sweep()
			other.Call(token, "GET /admin/me", nil).MustRefuse(401, "unauthorized")
		}
		edit := func(change malltest.JSON) func() {
			return func() { m.Admin("PATCH /staff/"+member.ID, change).Must(200) }
		}

		phone, desk := m.StaffLogIn(member), m.StaffLogIn(member)
		ends(phone, func() { m.Call(phone, "POST /admin/logout", nil).Must(204) })
		ends(desk, func() {
			change := malltest.JSON{"current_password": "not the password", "new_password": malltest.StaffPassword}
			m.Call(desk, "POST /admin/me/password", change).MustRefuse(403, "wrong_password")
			change["current_password"] = malltest.StaffPassword
			phone = m.Call(desk, "POST /admin/me/password", change).Must(200).Text("token")
		})
		ends(phone, func() { m.Advance(24 * time.Hour) })
		ends(m.StaffLogIn(member), edit(malltest.JSON{"password": malltest.StaffPassword}))
		ends(m.StaffLogIn(member), edit(malltest.JSON{"disabled": true}))
		m.Call("", "POST /staff/login", malltest.JSON{"email": member.Email, "password": malltest.StaffPassword}).MustRefuse(401, "unauthorized")

		key := m.Admin("POST /api-keys", malltest.JSON{"name": "ERP", "role": "operator"}).Must(201)
		ends(key.Text("key"), func() { m.Admin("DELETE /api-keys/"+key.Text("id"), nil).Must(204) })
		m.Admin("POST /api-keys", malltest.JSON{"name": "ERP", "role": "merchant"}).MustRefuse(422, "invalid")
		m.Admin("POST /api-keys", malltest.JSON{"name": "ERP", "role": "merchant", "merchant_id": "77"}).MustRefuse(422, "invalid")
	})
}

func TestTheStaffCookieIsNoUseToAnotherSiteNorToABuyer(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	credentials := malltest.JSON{"email": m.Member("operator", "").Email, "password": malltest.StaffPassword}
	cookie, err := http.ParseSetCookie(m.Call("", "POST /staff/login", credentials).Must(200).Header.Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Path != "/api/v1/admin" {
		t.Fatalf("the cookie is %v, %v", cookie, err)
	}
	sent, brand := cookie.Name+"="+cookie.Value, malltest.JSON{"name": "Brand"}

	m.Call("", "POST /admin/brands", brand, "Cookie", sent, "Sec-Fetch-Site", "same-site").MustRefuse(403, "forbidden")
	m.Call("", "POST /admin/brands", brand, "Cookie", sent, "Origin", "https://elsewhere.example").MustRefuse(403, "forbidden")
	m.Call("", "POST /admin/brands", brand, "Cookie", sent, "Sec-Fetch-Site", "same-origin").Must(201)
	m.Call("", "GET /me", nil, "Cookie", sent).MustRefuse(401, "unauthorized")
	m.Call("", "GET /admin/me", nil, "Cookie", cookie.Name+"="+m.Buyer().Token).MustRefuse(401, "unauthorized")
	m.Call("", "POST /login", credentials).MustRefuse(401, "unauthorized")

	credentials["password"] = "a wrong guess"
	for range 10 {
		m.Call("", "POST /staff/login", credentials).MustRefuse(401, "unauthorized")
	}
	for guesses := 0; m.Call("", "POST /staff/login", credentials).Status != 429; guesses++ {
		if guesses == 10 {
			t.Fatal("guessing is not slowed")
		}
	}
}

func TestChangesAreLoggedWithWhoMadeThemAndNoSecret(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		member := m.Member("operator", "")
		token := m.StaffLogIn(member)
		key := m.Call(token, "POST /admin/api-keys", malltest.JSON{"name": "https://bot:hunter2@chat.example/hunter2?t=hunter2", "role": "support"}).Must(201)
		m.Call(token, "POST /admin/staff", malltest.JSON{"email": "a@example.com", "pwd": "hunter2"}).Must(422)
		m.Call(token, "GET /admin/staff", nil).Must(200)
		m.Call(token, "PATCH /admin/staff/"+member.ID, malltest.JSON{"name": "Owner", "password": "hunter2 hunter2"}).Must(200)

		log := m.Admin("GET /changes?actor_id="+member.ID, nil).Must(200)
		for path, want := range map[string]any{
			"items.0.route": "PATCH /staff/{id}", "items.0.target": member.ID, "items.0.details.name": "Owner", "items.0.actor.name": member.Email,
			"items.1.status": 422.0, "items.2.target": key.Text("id"), "items.2.status": 201.0, "items.2.address": "127.0.0.1", "items.3": nil,
		} {
			if got := log.At(path); got != want {
				t.Errorf("%s is %v, want %v in %s", path, got, want, log.Body)
			}
		}
		if added := m.Admin("GET /changes?area=staff&target="+member.ID, nil).Must(200); added.Text("items.1.actor.kind") != "admin_key" {
			t.Errorf("the member's history is %s", added)
		}
		for _, secret := range []string{"hunter2", malltest.StaffPassword, key.Text("key"), token, malltest.AdminKey} {
			if whole := m.Admin("GET /changes", nil).Must(200); strings.Contains(string(whole.Body), secret) {
				t.Errorf("%s is in %s", secret, whole.Body)
			}
		}
	})
}
