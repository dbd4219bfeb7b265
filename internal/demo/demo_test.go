package demo_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"flashmall/internal/demo"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var tab = regexp.MustCompile(`<a href="/en/sales/\d+"[^>]* data-phase="(\w+)"`)

func phases(m *malltest.Mall) string {
	var found []string
	for _, match := range tab.FindAllSubmatch(m.Fetch("", "GET /en/", nil).Must(200).Body, -1) {
		found = append(found, string(match[1]))
	}
	return strings.Join(found, " ")
}

func TestThereIsAlwaysAnEndedALiveAndAComingSale(t *testing.T) {
	want := regexp.MustCompile(`^(ended )+live upcoming upcoming$`)
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		// From 10:00 to the next sale, to just after midnight, and over a week's gap.
		for _, step := range []time.Duration{0, 2 * time.Hour, 12*time.Hour + time.Second, 175 * time.Hour} {
			m.Advance(step)
			if got := phases(m); !want.MatchString(got) {
				t.Errorf("at %s the tabs are %q", m.Now().UTC(), got)
			}
		}

		before := phases(m)
		m.MoveClock(time.Minute)
		m.Restart()
		if after := phases(m); after != before {
			t.Errorf("a restart changed the tabs from %q to %q", before, after)
		}
		m.Call("", "POST /login", malltest.JSON{"email": demo.Emails()[0], "password": demo.Password}).Must(200)
	}, "--demo")
}

func TestARealShopShowsNoSamples(t *testing.T) {
	m := malltest.Embedded(t)
	if page := m.Fetch("", "GET /login", nil).Must(200); strings.Contains(string(page.Body), demo.Password) {
		t.Error("the login page names the sample password")
	}
	m.Fetch("", "GET /samples/phone.svg", nil).Must(404)
}

func TestARestartAddsNoMoreCategoriesCouponsOrPoints(t *testing.T) {
	m := malltest.Embedded(t, "--demo")
	for range 2 {
		m.Sweep()
		token := m.Call("", "POST /login", malltest.JSON{"email": demo.Emails()[1], "password": demo.Password}).Must(200).Text("token")
		m.Call(token, "GET /me", nil).MustHave(malltest.JSON{"points": 5000})
		m.Call("", "GET /coupons", nil).MustHave(malltest.JSON{"items.2.amount_off": 20000, "items.3": nil})
		m.Call("", "GET /categories", nil).MustHave(malltest.JSON{"items.2.children.1.name": "露营 Camping", "items.3": nil})
		m.MoveClock(time.Minute)
		m.Restart()
	}
}
