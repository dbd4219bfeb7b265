package conformance

import (
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func isShared(reply malltest.Reply) bool {
	return strings.Contains(reply.Header.Get("Cache-Control"), "s-maxage=1") && reply.Header.Get("X-Accel-Expires") != ""
}

func addPlainProduct(m *malltest.Mall) (product, sku string) {
	added := m.Admin("POST /products", malltest.JSON{"title": "茶", "skus": []malltest.JSON{{"code": "TEA", "price": 100, "stock": 5}}}).Must(201)
	return added.Text("id"), added.Text("skus.0.id")
}

func TestAProductIsSharedFromWhenItHeatsUntilItCools(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, sku := addPlainProduct(m)
		read := func() malltest.Reply { return m.Call("", "GET /products/"+product, nil).Must(200) }
		if first := read(); first.Header.Get("Cache-Control") != "no-store" || isShared(first) {
			t.Errorf("a cold product says %v", first.Header)
		}

		for range 30 {
			read()
		}
		m.Sweep()
		if !isShared(read()) {
			t.Error("a hot product is not shared")
		}
		if list := m.Admin("GET /hot-keys", nil).Must(200); !strings.Contains(string(list.Body), `"cache":"products","key":"`+product+`"`) {
			t.Errorf("the list is %s", list)
		}

		m.Admin("PATCH /skus/"+sku, malltest.JSON{"price": 80}).Must(200)
		if page := read(); page.Int("skus.0.price") != 80 {
			t.Errorf("the new price does not show: %s", page)
		}
		m.Admin("POST /skus/"+sku+"/stock", malltest.JSON{"delta": 1, "reason": "found"}).Must(200)
		m.Advance(250 * time.Millisecond)
		if page := read(); page.Int("skus.0.available") != 6 {
			t.Errorf("the new stock does not show: %s", page)
		}

		m.Sweep()
		m.Advance(5 * time.Second)
		if isShared(read()) {
			t.Error("a product that nobody reads is still shared")
		}
	}, "--hot-key-rate", "10")
}

func TestSaleItemsAreHotUntilTheSaleEnds(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, sku := addPlainProduct(m)
		offer := m.Offer(malltest.Offer{SKU: sku, StartsIn: time.Hour})
		if !isShared(m.Call("", "GET /offers/"+offer.ID, nil).Must(200)) {
			t.Error("a new offer is not shared")
		}
		m.Sweep()
		if !isShared(m.Call("", "GET /products/"+product, nil).Must(200)) {
			t.Error("its product is not shared")
		}
		if missing := m.Call("", "GET /offers/1", nil).Must(404); isShared(missing) {
			t.Error("a refusal is shared")
		}

		first := m.Admin("GET /hot-keys?limit=1", nil).Must(200)
		second := m.Admin("GET /hot-keys?limit=1&cursor="+first.Text("next"), nil).Must(200)
		keys := first.Text("items.0.key") + " " + second.Text("items.0.key")
		if !strings.Contains(keys, offer.ID) || !strings.Contains(keys, product) || second.At("items.0.featured") != true || second.At("next") != nil {
			t.Errorf("the list is %s, then %s", first, second)
		}
		m.Call(m.Buyer().Token, "GET /admin/hot-keys", nil).MustRefuse(403, "forbidden")

		m.Advance(2 * time.Hour)
		for _, path := range []string{"/offers/" + offer.ID, "/products/" + product} {
			if isShared(m.Call("", "GET "+path, nil).Must(200)) {
				t.Errorf("%s is shared after its sale", path)
			}
		}
	})
}
