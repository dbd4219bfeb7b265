package nginx_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

const productRoute = "GET /api/v1/products/{id}"

func addProduct(e *edge) (product, sku string) {
	added := e.Admin("POST /products", malltest.JSON{"title": "茶", "skus": []malltest.JSON{{"code": "TEA", "price": 100, "stock": 5}}}).Must(201)
	return added.Text("id"), added.Text("skus.0.id")
}

func (e *edge) awaitHit(route string) {
	e.T.Helper()
	testbed.Eventually(e.T, "nginx caches "+route, func() bool { return e.Fetch("", route, nil).Must(200).Header.Get("X-Cache") == "HIT" })
}

func TestTenThousandReadsOfAHotProductReachTheNodesAboutOnceASecond(t *testing.T) {
	e, nodes := twoNodes(t, "--hot-key-rate", "50")
	product, _ := addProduct(e)
	route := "GET /api/v1/products/" + product
	reached := func() int { return answered(nodes[0], productRoute) + answered(nodes[1], productRoute) }
	for range 100 {
		e.Fetch("", route, nil).Must(200)
	}
	if got := reached(); got != 100 {
		t.Fatalf("of 100 reads of a cold product, %d reached the nodes", got)
	}
	// One more read, over the two nodes, passes 50 a second for two seconds.
	e.Fetch("", route, nil).Must(200)
	nodes[0].Sweep()

	// A machine that stalls for a second lets a whole wave through, so it gets three tries.
	for range 3 {
		e = startNginx(t, site{sale: nodes, shop: nodes})
		e.awaitHit(route)
		before, began := reached(), time.Now()
		// Waves spread the reads over several expiries.
		for range 40 {
			for _, reply := range malltest.Together(250, func(int) malltest.Reply { return e.Fetch("", route, nil) }) {
				reply.Must(200)
			}
			time.Sleep(75 * time.Millisecond)
		}
		got, seconds := reached()-before, int(math.Ceil(time.Since(began).Seconds()))
		t.Logf("10,000 reads in %d s reached the nodes %d times", seconds, got)
		if got > 0 && got <= 2*seconds {
			return
		}
	}
	t.Error("want about one a second")
}

// The bound is on what nginx may still serve, and so holds however slow the machine is.
func TestAPriceChangeShowsWithinTwoSeconds(t *testing.T) {
	e, nodes := twoNodes(t)
	product, sku := addProduct(e)
	offer := e.Offer(malltest.Offer{SKU: sku})
	nodes[0].Sweep()
	api, page := "GET /api/v1/products/"+product, "GET /zh/offers/"+offer.ID
	e.awaitHit(api)
	e.awaitHit(page)

	e.Admin("PATCH /skus/"+sku, malltest.JSON{"price": 12345}).Must(200)
	// This stands for the quarter of a second in which every node polls.
	for _, node := range nodes {
		testbed.Check(t, node.Shop.Caches.Poll(t.Context()))
	}
	time.Sleep(1100 * time.Millisecond)

	if reply := e.Fetch("", api, nil).Must(200); reply.Int("skus.0.price") != 12345 {
		t.Errorf("the API still says %s", reply)
	}
	if reply := e.Fetch("", page, nil).Must(200); !bytes.Contains(reply.Body, []byte("¥123.45")) {
		t.Error("the page still has the old price")
	}
}

func TestNoOldCopyIsServedOnceAKeyHasCooled(t *testing.T) {
	e, nodes := twoNodes(t)
	product, sku := addProduct(e)
	e.Offer(malltest.Offer{SKU: sku})
	nodes[0].Sweep()
	route := "GET /api/v1/products/" + product
	e.awaitHit(route)

	e.Admin("PATCH /skus/"+sku, malltest.JSON{"price": 80}).Must(200)
	nodes[0].Advance(2 * time.Hour)
	time.Sleep(2100 * time.Millisecond)

	for _, reply := range malltest.Together(200, func(int) malltest.Reply { return e.Fetch("", route, nil) }) {
		if reply.Must(200).Int("skus.0.price") != 80 {
			t.Fatalf("%s (%s)", reply, reply.Header.Get("X-Cache"))
		}
	}
}

func TestNoPersonalReplyIsEverCached(t *testing.T) {
	e, nodes := twoNodes(t, "--hot-key-rate", "1", "--buyer-rate", "1000")
	product, sku := addProduct(e)
	offer, alice, bob := e.Offer(malltest.Offer{SKU: sku, Quota: 2}), e.Buyer(), e.Buyer()
	nodes[0].Sweep()
	claim := e.Claim(alice, offer, nil)
	order := claim.Text("order_id")
	payPage := "GET" + strings.TrimPrefix(e.StartPayment(alice, order), "POST")

	// Every read that the API says needs a token, and so also those added later.
	var document struct {
		Paths map[string]struct{ Get *struct{ Security []any } }
	}
	e.Fetch("", "GET /openapi.json", nil).Must(200).Into(&document)
	personal := []string{payPage, "GET /api/v1/cart", "GET /api/v1/time", "GET /metrics", "GET /"}
	for path, item := range document.Paths {
		if item.Get != nil && len(item.Get.Security) > 0 {
			for _, id := range []string{order, claim.Text("id"), offer.ID, sku, product} {
				personal = append(personal, "GET "+strings.ReplaceAll(path, "{id}", id))
			}
		}
	}
	slices.Sort(personal)
	served := 0
	for _, route := range slices.Compact(personal) {
		for _, token := range []string{malltest.AdminKey, alice.Token, alice.Token, bob.Token, ""} {
			reply := e.Fetch("", route, nil, "Cookie", "flashmall_token="+token)
			if token == malltest.AdminKey {
				reply = e.Fetch(token, route, nil)
			}
			caching := reply.Header.Get("Cache-Control")
			switch {
			case reply.Header.Get("X-Cache") != "":
				t.Errorf("%s went through the cache", reply)
			case reply.Status != 200:
			case caching != "no-store" && !strings.HasPrefix(caching, "private"):
				t.Errorf("%s tells other caches %q", reply, caching)
			case token != alice.Token && token != malltest.AdminKey && route != payPage && bytes.Contains(reply.Body, []byte(order)):
				t.Errorf("somebody else got %s", reply)
			default:
				served++
			}
		}
	}
	if served < 20 {
		t.Errorf("only %d reads were served", served)
	}

	// What is cached is the same whoever fills the cache.
	for _, route := range []string{
		"GET /api/v1/products/" + product, "GET /api/v1/offers/" + offer.ID, "GET /api/v1/offers?ids=" + offer.ID, "GET /zh/", "GET /en/offers/" + offer.ID,
	} {
		nodes[0].Sweep()
		hers, anybodys := nodes[0].Fetch("", route, nil, "Cookie", "flashmall_token="+alice.Token).Must(200), nodes[0].Fetch("", route, nil)
		if !bytes.Equal(hers.Body, anybodys.Body) || hers.Header.Get("Set-Cookie") != "" {
			t.Errorf("%s depends on who asks", hers)
		}
		e.awaitHit(route)
	}
}
