package conformance

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/search"
	"flashmall/internal/testbed"
)

// onEveryEngine runs a test with Bleve on every store, and with a search server.
func onEveryEngine(t *testing.T, test func(*testing.T, *malltest.Mall)) {
	t.Helper()
	malltest.OnEveryStore(t, test)
	t.Run("server", func(t *testing.T) { test(t, onSearchServer(t, malltest.Embedded)) })
}

// onSearchServer starts a shop with --search, and removes its indexes afterwards.
func onSearchServer(t *testing.T, start func(testing.TB, ...string) *malltest.Mall) *malltest.Mall {
	t.Helper()
	server := testbed.SharedSearch(t)
	var alias string
	t.Cleanup(func() { dropIndexes(t, server, alias) })
	m := start(t, "--search", server)
	alias = searchAlias(t, m)
	find(m)
	return m
}

func searchAlias(t *testing.T, m *malltest.Mall) string {
	t.Helper()
	alias, err := m.Shop.DB.Fact(t.Context(), "name in search", "")
	if err != nil {
		t.Fatal(err)
	}
	return alias
}

func searchIndexes(t *testing.T, server, alias string) (names []string) {
	t.Helper()
	var indexes malltest.JSON
	malltest.NewClient(t, server).Fetch("", "GET /"+alias+"-*/_alias", nil).Must(200).Into(&indexes)
	for name := range indexes {
		names = append(names, name)
	}
	return names
}

func dropIndexes(t *testing.T, server, alias string) {
	t.Helper()
	if alias == "" {
		return
	}
	for _, name := range searchIndexes(t, server, alias) {
		malltest.NewClient(t, server).Fetch("", "DELETE /"+name, nil).Must(200)
	}
}

// goods is a product with one SKU.
type goods struct {
	title, brand, category string
	price, stock           int
	specs                  malltest.JSON
}

func (g goods) add(m *malltest.Mall) (product, sku string) {
	body := malltest.JSON{
		"title": g.title, "brand": g.brand, "category": g.category,
		"skus": []malltest.JSON{{"code": rand.Text(), "price": max(g.price, 1), "stock": g.stock}},
	}
	if g.specs != nil {
		body["specs"] = g.specs
	}
	created := m.Admin("POST /products", body).Must(201)
	return created.Text("id"), created.Text("skus.0.id")
}

func stockShelves(m *malltest.Mall, all ...goods) {
	for _, g := range all {
		g.add(m)
	}
	m.Sweep()
}

// addScrews adds a product with so many SKUs, whose prices repeat.
func addScrews(c *malltest.Client, count int) {
	skus := make([]malltest.JSON, count)
	for i := range skus {
		skus[i] = malltest.JSON{"code": rand.Text(), "price": 1 + i*37%50, "stock": 1, "options": malltest.JSON{"号": fmt.Sprint(i)}}
	}
	c.Admin("POST /products", malltest.JSON{"title": "螺丝", "skus": skus}).Must(201)
}

type resultsPage struct {
	search.Results
	Next *string `json:"next"`
}

// find searches, once there is an index. query are names and values in turn.
func find(m *malltest.Mall, query ...string) (page resultsPage) {
	m.T.Helper()
	values := url.Values{}
	for pair := range slices.Chunk(query, 2) {
		values.Add(pair[0], pair[1])
	}
	var reply malltest.Reply
	testbed.Eventually(m.T, "the index has loaded", func() bool {
		reply = m.Call("", "GET /search?"+values.Encode(), nil)
		return reply.Status != 503 && reply.Status != 429
	})
	reply.Must(200).Into(&page)
	return page
}

// mustFind expects these names, in order, with a bar between them.
func mustFind(m *malltest.Mall, want string, query ...string) {
	m.T.Helper()
	var names []string
	for _, hit := range find(m, query...).Items {
		names = append(names, hit.Name)
	}
	if got := strings.Join(names, "|"); got != want {
		m.T.Errorf("%q found %q, want %q", query, got, want)
	}
}

func TestSearchFindsChineseAndEnglishWords(t *testing.T) {
	onEveryEngine(t, func(_ *testing.T, m *malltest.Mall) {
		const shell, mugs = "华为P60黑色手机壳", "Café Travel Mugs 100% Steel"
		stockShelves(m, goods{title: shell}, goods{title: "机械手表 P30 60米防水"}, goods{title: "红色连衣裙"},
			goods{title: mugs, brand: "远山", category: "厨具", specs: malltest.JSON{"材质": "不锈钢"}})

		for _, q := range []string{"手机", "壳", "p60", "华为 黑色", "华为手机", "Ｐ６０", "P60\t壳"} {
			mustFind(m, shell, "q", q)
		}
		for _, q := range []string{"mug", "MUGS cafe", "100%", "远山", "厨具", "不锈钢"} {
			mustFind(m, mugs, "q", q)
		}
		mustFind(m, "红色连衣裙", "q", "红裙")
		for _, q := range []string{"%", "*", `"`, `\`, "_", "terms:*", "华为 白色", "p6", "p30 手机壳"} {
			mustFind(m, "", "q", q)
		}
	})
}

func TestSearchFiltersOnlyNarrow(t *testing.T) {
	onEveryEngine(t, func(_ *testing.T, m *malltest.Mall) {
		stockShelves(m, goods{title: "手机"}, goods{title: "机械手表", stock: 1}, goods{title: "红色连衣裙", stock: 1})

		mustFind(m, "", "q", "手机", "in_stock", "true")
		mustFind(m, "红色连衣裙", "q", "红裙", "in_stock", "true")
	})
}

func TestSearchRanksAndHighlights(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, m *malltest.Mall) {
		stockShelves(m, goods{title: "支架", specs: malltest.JSON{"适用": "手机"}},
			goods{title: "<b>耳机</b>&手机壳"}, goods{title: "影像手机", category: "手机"})

		mustFind(m, "影像手机|<b>耳机</b>&手机壳|支架", "q", "手机")
		want := []search.Span{{Text: "<b>耳机</b>&"}, {Text: "手机", Match: true}, {Text: "壳"}}
		if got := find(m, "q", "手机").Items[1].Highlight; !slices.Equal(got, want) {
			t.Errorf("highlighted %+v, want %+v", got, want)
		}
	})
}

func TestSearchFiltersCountsAndSorts(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, m *malltest.Mall) {
		const odd = `尺寸(英寸) "#&<1>~\`
		digital := m.Admin("POST /categories", malltest.JSON{"name": "数码"}).Must(201).Text("id")
		m.Admin("POST /categories", malltest.JSON{"name": "手机", "parent_id": digital}).Must(201)
		stockShelves(m,
			goods{"a", "远山", "手机", 300, 1, malltest.JSON{"颜色": "白", odd: "16:9"}},
			goods{"b", "远山", "数码", 100, 0, malltest.JSON{"颜色": "黑", odd: "4,3"}},
			goods{"c", "近水", "手机", 200, 1, malltest.JSON{"颜色": "白"}},
			goods{"d", "近水", "厨具", 400, 1, nil})

		mustFind(m, "a|b|c", "category", "数码")
		mustFind(m, "a|c|d", "category", "手机", "category", "厨具")
		mustFind(m, "a|b", "spec", "颜色:白", "spec", "颜色:黑", "brand", "远山")
		mustFind(m, "a", "spec", odd+":16:9")
		mustFind(m, "b", "spec", odd+":4,3")
		mustFind(m, "", "brand", "无名")
		mustFind(m, "a|c", "min_price", "200", "max_price", "300")
		mustFind(m, "c|a|d", "in_stock", "true", "sort", "price_asc")
		mustFind(m, "d|a|c|b", "sort", "price_desc")

		page := find(m, "brand", "远山", "spec", "颜色:白")
		want := `1 {[{近水 1} {远山 1}] [{手机 1} {数码 1}] [{颜色 [{白 1} {黑 1}]} {` + odd + ` [{16:9 1}]}] 300 300}`
		if got := fmt.Sprint(page.Total, page.Facets); got != want {
			t.Errorf("the facets are %s, want %s", got, want)
		}
		if hit := page.Items[0]; hit.Specs["颜色"] != "白" || hit.Price != 300 || !slices.Equal(hit.Categories, []string{"数码", "手机"}) {
			t.Errorf("the hit is %+v", hit)
		}
		if got := fmt.Sprint(find(m, "spec", odd+":16:9").Facets.Specs[0].Values); got != "[{16:9 1} {4,3 1}]" {
			t.Errorf("the filtered spec's values are %s", got)
		}
		if got := fmt.Sprint(find(m, "q", "zzz").Facets); got != "{[] [] [] 0 0}" {
			t.Errorf("with no match, the facets are %s", got)
		}
	})
}

func TestSearchPagesThroughEverySKUOnce(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, m *malltest.Mall) {
		const count = 230
		addScrews(m.Client, count)
		m.Sweep()

		var hits []search.Hit
		for cursor := new("0"); cursor != nil; {
			page := find(m, "q", "螺丝", "sort", "price_desc", "limit", "46", "cursor", *cursor)
			hits, cursor = append(hits, page.Items...), page.Next
		}
		for i := 1; i < len(hits); i++ {
			if a, b := hits[i-1], hits[i]; a.Price < b.Price || a.Price == b.Price && a.SKU >= b.SKU {
				t.Fatalf("%+v came before %+v", a, b)
			}
		}
		if len(hits) != count {
			t.Errorf("the pages held %d of %d", len(hits), count)
		}
		for _, bad := range []string{"cursor=10000", "cursor=-1", "limit=0", "sort=x", "spec=x", "min_price=-1", "q=%FF", "q=" + strings.Repeat("a", 101)} {
			m.Call("", "GET /search?"+bad, nil).MustRefuse(422, "invalid")
		}
	})
}

func TestSearchFollowsEveryKindOfChange(t *testing.T) {
	onEveryEngine(t, func(_ *testing.T, m *malltest.Mall) {
		goods{title: "玻璃杯", price: 200, stock: 1}.add(m)
		product, sku := goods{title: "保温杯", brand: "远山", category: "厨具", price: 300, stock: 1}.add(m)
		after := func(route string, body malltest.JSON) {
			m.Admin(route, body).Must(200)
			m.Sweep()
		}
		m.Sweep()
		mustFind(m, "玻璃杯|保温杯", "q", "杯", "sort", "price_asc")

		after("PATCH /skus/"+sku, malltest.JSON{"price": 100})
		mustFind(m, "保温杯|玻璃杯", "q", "杯", "sort", "price_asc")

		after("PATCH /products/"+product, malltest.JSON{"title": "茶壶"})
		mustFind(m, "", "q", "保温")
		mustFind(m, "茶壶", "q", "茶壶")

		after("PATCH /brands/"+m.Call("", "GET /brands", nil).Text("items.0.id"), malltest.JSON{"name": "近水"})
		mustFind(m, "茶壶", "q", "近水", "brand", "近水")

		home := m.Admin("POST /categories", malltest.JSON{"name": "家居"}).Must(201).Text("id")
		after("PATCH /categories/"+m.Call("", "GET /categories", nil).Text("items.0.id"), malltest.JSON{"parent_id": home})
		mustFind(m, "茶壶", "category", "家居")

		offer, buyer := m.Offer(malltest.Offer{SKU: sku}), m.Buyer()
		m.Sweep()
		mustFind(m, "玻璃杯", "in_stock", "true")

		m.Pay(buyer, m.MustWin(buyer, offer))
		m.Sweep()
		m.Sweep()
		mustFind(m, "茶壶|玻璃杯", "sort", "sales")

		after("POST /skus/"+sku+"/stock", malltest.JSON{"delta": 1})
		mustFind(m, "茶壶|玻璃杯", "in_stock", "true")

		after("PATCH /skus/"+sku, malltest.JSON{"listed": false})
		mustFind(m, "玻璃杯")

		m.Restart()
		after("PATCH /skus/"+sku, malltest.JSON{"listed": true})
		mustFind(m, "茶壶", "q", "茶壶")
	})
}
