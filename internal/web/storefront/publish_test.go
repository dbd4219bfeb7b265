package storefront_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestPublishedPagesFollowTheShop(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		folder := t.TempDir()
		var publisher *malltest.Mall
		if m.Shop.Redis != nil {
			publisher = m.Node("--role", "worker", "--publish", folder)
		} else {
			m = malltest.Embedded(t, "--publish", folder)
			publisher = m
		}
		published := func(name string) string {
			t.Helper()
			content, _ := os.ReadFile(filepath.Join(folder, name))
			packed, _ := os.ReadFile(filepath.Join(folder, name+".gz"))
			if unpacked, _ := fasthttp.AppendGunzipBytes(nil, packed); string(unpacked) != string(content) {
				t.Errorf("%s and its compressed copy differ", name)
			}
			return string(content)
		}

		today, tomorrow := m.Offer(malltest.Offer{}), m.Offer(malltest.Offer{StartsIn: 24 * time.Hour})
		m.Sweep()
		for name, path := range map[string]string{
			"zh/index.html": "/zh/", "en/sales/" + tomorrow.Sale + ".html": "/en/sales/" + tomorrow.Sale,
			"en/offers/" + today.ID + ".html": "/en/offers/" + today.ID,
		} {
			if published(name) != get(m, path) {
				t.Errorf("%s is not the page at %s", name, path)
			}
		}
		mustHold(t, published(stylesheet.FindString(published("zh/index.html"))), ".offer-card")

		m.Admin("PATCH /skus/"+today.SKU, malltest.JSON{"price": 12345}).Must(200)
		m.Sweep()
		mustHold(t, published("zh/offers/"+today.ID+".html"), "¥123.45")
		mustHold(t, published("en/index.html"), "¥123.45")

		publisher.Stop()
		m.MoveClock(24 * time.Hour)
		publisher.Restart()
		m.Sweep()
		if published("zh/offers/"+today.ID+".html")+published("en/sales/"+today.Sale+".html") != "" {
			t.Error("yesterday's pages are still there")
		}
		mustHold(t, published("zh/index.html"), "/offers/"+tomorrow.ID)
	})
}

func TestPagesWorkWithTheirAssetsOnAnotherHost(t *testing.T) {
	folder := t.TempDir()
	cdn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		http.StripPrefix("/shop", http.FileServer(http.Dir(folder))).ServeHTTP(w, r)
	}))
	t.Cleanup(cdn.Close)
	m := malltest.Embedded(t, "--publish", folder, "--asset-url", cdn.URL+"/shop/")
	offer := m.Offer(malltest.Offer{})
	if strings.Contains(get(m, "/"), `="/assets/`) {
		t.Error("the portal takes an asset from the shop")
	}

	b := browsertest.Start(t, m.URL, "en")
	b.Open("/offers/" + offer.ID)
	b.See(".stock", "1 left")
	b.Click("#buy")
	b.At("/en/login")
}
