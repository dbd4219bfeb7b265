package nginx_test

import (
	"bytes"
	"regexp"
	"testing"

	"flashmall/internal/blob"
	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestAWholePurchaseInABrowser(t *testing.T) {
	folder := t.TempDir()
	first := malltest.Cluster(t, "--trusted-proxies", "127.0.0.1", "--publish", folder)
	nodes := []*malltest.Mall{first, first.Node()}
	e := startNginx(t, site{sale: nodes, shop: nodes, published: folder})
	offer := e.Offer(malltest.Offer{Quota: 2, Terms: malltest.JSON{"guard": "captcha"}})
	first.Sweep()

	b := browsertest.Start(t, e.URL, "zh-CN")
	b.SignUp("buyer@example.com")
	b.Click(".offer-card")
	b.Click("#buy")
	b.PassCaptcha(first.Shop.Secret)
	order := b.OpenWonOrder()
	b.AddAddress("收件人")
	b.Pay()
	b.Screenshot("nginx-paid")

	if paid := e.Order(order); paid.Text("status") != "paid" {
		t.Errorf("the shop has %s", paid)
	}
	b.Open("/zh/offers/" + offer.ID)
	b.See(".stock", "仅剩 1 件")
}

func TestPublishedPagesAndAssetsAreServedWithNoNode(t *testing.T) {
	folder := t.TempDir()
	m := malltest.Embedded(t, "--publish", folder)
	e := startNginx(t, site{sale: []*malltest.Mall{m}, shop: []*malltest.Mall{m}, published: folder})
	offer := m.Offer(malltest.Offer{})
	m.Sweep()
	paths := []string{"/zh/", "/en/sales/" + offer.Sale, "/zh/offers/" + offer.ID}
	paths = append(paths, regexp.MustCompile(`/assets/[^"]+`).FindAllString(string(m.Fetch("", "GET /zh/", nil).Body), -1)...)
	want := map[string]malltest.Reply{}
	for _, path := range paths {
		want[path] = m.Fetch("", "GET "+path, nil).Must(200)
	}

	m.Stop()

	for path, node := range want {
		file := e.Fetch("", "GET "+path, nil).Must(200)
		if !bytes.Equal(file.Body, node.Body) {
			t.Errorf("%s differs from the node's", path)
		}
		for _, name := range []string{"Content-Type", "Content-Security-Policy", "X-Content-Type-Options", "Access-Control-Allow-Origin"} {
			if file.Header.Get(name) != node.Header.Get(name) {
				t.Errorf("%s has %s %q, and %q from a node", path, name, file.Header.Get(name), node.Header.Get(name))
			}
		}
		if packed := e.Fetch("", "GET "+path, nil, "Accept-Encoding", "gzip"); packed.Header.Get("Content-Encoding") != "gzip" {
			t.Errorf("%s is not compressed", path)
		}
		e.Fetch("", "GET "+path, nil, "If-None-Match", file.Header.Get("ETag")).Must(304)
	}
	e.Fetch("", "GET /pages.txt", nil).Must(503)
}

func TestARewrittenPageOfTheSameSizeHasANewETag(t *testing.T) {
	folder, nodes := t.TempDir(), []*malltest.Mall{malltest.Embedded(t)}
	e := startNginx(t, site{sale: nodes, shop: nodes, published: folder})
	tag := `"none"`
	for _, price := range []string{"¥1", "¥2", "¥3", "¥4", "¥5"} {
		testbed.Check(t, blob.Folder(folder).Put(t.Context(), "zh/index.html", []byte(price), ""))
		tag = e.Fetch("", "GET /zh/", nil, "If-None-Match", tag).Must(200).Header.Get("ETag")
	}
}
