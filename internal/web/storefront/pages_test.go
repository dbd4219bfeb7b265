package storefront_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/malltest"
)

func get(m *malltest.Mall, path string, headers ...string) string {
	m.T.Helper()
	return string(m.Fetch("", "GET "+path, nil, headers...).Must(200).Body)
}

func mustHold(t *testing.T, page, text string) {
	t.Helper()
	if !strings.Contains(page, text) {
		t.Errorf("%q is not in %s", text, page)
	}
}

var stylesheet = regexp.MustCompile(`/assets/[0-9a-f]{16}/site\.css`)

func TestAPageIsTheSameForEverybodyAndComesCompressed(t *testing.T) {
	m := malltest.Embedded(t)
	offer, buyer := m.Offer(malltest.Offer{Quota: 5}), m.Buyer()
	route := "GET /zh/offers/" + offer.ID
	plain := m.Fetch("", route, nil, "Accept-Encoding", "br;q=0, gzip;q=0.0").Must(200)
	mustHold(t, string(plain.Body), "保温杯")

	m.MustWin(buyer, offer)
	m.MoveClock(2 * time.Minute)
	m.Restart()

	unpack := map[string]func(_, _ []byte) ([]byte, error){"gzip,br": fasthttp.AppendUnbrotliBytes, "gzip;q=0.5": fasthttp.AppendGunzipBytes}
	for accepted, decode := range unpack {
		packed := m.Fetch(buyer.Token, route, nil, "Accept-Encoding", accepted).Must(200)
		if page, err := decode(nil, packed.Body); err != nil || !bytes.Equal(page, plain.Body) {
			t.Errorf("with %s, a winner gets another page than a stranger did: %v", accepted, err)
		}
	}
	m.Fetch("", route, nil, "If-None-Match", plain.Header.Get("ETag")).Must(304)

	for path, want := range map[string]string{
		"/zh/": "public, max-age=0, s-maxage=1, must-revalidate, stale-while-revalidate=1", "/": "private, no-cache", "/api/v1/time": "no-store", "/en/offers/7": "no-store",
		stylesheet.FindString(string(plain.Body)): "public, max-age=31536000, immutable", "/assets/older/site.css": "no-store",
	} {
		if got := m.Fetch("", "GET "+path, nil).Header.Get("Cache-Control"); got != want {
			t.Errorf("%s has Cache-Control %q, want %q", path, got, want)
		}
	}
}

func TestAChangeShowsAtOnceOnItsNodeAndThenOnTheOthers(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		other := m
		if m.Shop.Redis != nil {
			other = m.Node()
		}
		mustHold(t, get(m, "/en/")+get(other, "/en/"), "no sales today")
		offer := m.Offer(malltest.Offer{})
		mustHold(t, get(m, "/en/"), "¥99<")
		m.Sweep()
		mustHold(t, get(other, "/en/"), "¥99<")
		page := "/en/offers/" + offer.ID
		mustHold(t, get(m, page)+get(other, page), "¥99<")

		m.Admin("PATCH /skus/"+offer.SKU, malltest.JSON{"price": 12345}).Must(200)

		mustHold(t, get(m, page), "¥123.45")
		m.Sweep()
		mustHold(t, get(other, page), "¥123.45")
		mustHold(t, get(other, "/en/"), "¥123.45")
	})
}

func TestThePortalFollowsTheClockAcrossMidnight(t *testing.T) {
	m := malltest.Embedded(t)
	early := m.Offer(malltest.Offer{Lasts: 13*time.Hour + 30*time.Minute})
	late := m.Offer(malltest.Offer{StartsIn: 13*time.Hour + 30*time.Minute})
	m.MoveClock(13*time.Hour + 30*time.Minute - time.Second)
	mustHold(t, get(m, "/zh/"), "/offers/"+early.ID)

	m.MoveClock(time.Second)
	mustHold(t, get(m, "/zh/"), "/offers/"+late.ID)

	m.MoveClock(40 * time.Minute)
	portal := get(m, "/zh/")
	mustHold(t, portal, "/offers/"+late.ID)
	mustHold(t, portal, "23:30</strong> <span>3月1日")
	if strings.Contains(portal, early.Sale) {
		t.Error("yesterday's sale is still a tab")
	}
}

func TestALargeSaleIsPagedAndItsStatesComeTogether(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		first := m.Offer(malltest.Offer{Stock: 100})
		last := first
		for range 24 {
			last = m.Offer(malltest.Offer{Sale: first.Sale, SKU: first.SKU, Quota: 2})
		}
		if shown := strings.Count(get(m, "/en/"), "data-offer="); shown != 24 {
			t.Errorf("the portal shows %d offers, want 24", shown)
		}
		mustHold(t, get(m, "/en/sales/"+first.Sale+"/2"), "/offers/"+last.ID)
		for _, path := range []string{"/sales/" + first.Sale + "/3", "/sales/1", "/offers/x", "/offers/%7B%7D", "/sandbox/pay/x", "/nothing"} {
			mustHold(t, string(m.Fetch("", "GET /en"+path, nil).Must(404).Body), "Page not found")
		}

		states := m.Call("", "GET /offers?ids="+first.ID+",1,"+last.ID, nil).Must(200)
		if states.Text("items.0.state") != "open" || states.Int("items.1.available") != 2 || states.At("items.2") != nil {
			t.Errorf("the states are %s", states)
		}
		m.Call("", "GET /offers?ids=1"+strings.Repeat(",1", 50), nil).MustRefuse(422, "invalid")
	})
}

func TestTheLanguageIsThePathsThenTheBuyersThenTheBrowsers(t *testing.T) {
	m := malltest.Embedded(t)
	for _, c := range []struct{ path, cookie, accepted, want string }{
		{"/", "", "", "zh"},
		{"/", "", "zh-TW,en;q=0.8", "zh"},
		{"/", "", "zh;q=0.5,en-US", "en"},
		{"/", "", "fr", "en"},
		{"/", "en", "zh-CN", "en"},
		{"/", "nonsense", "zh-CN", "zh"},
		{"/zh/", "en", "en", "zh"},
	} {
		mustHold(t, get(m, c.path, "Accept-Language", c.accepted, "Cookie", "flashmall_language="+c.cookie), `data-language="`+c.want+`"`)
	}
}
