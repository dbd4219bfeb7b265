package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

// phone adds a product in white with 8G or 12G, and in black with 8G only.
func phone(m *malltest.Mall) (product string, skus []string) {
	variant := func(colour, memory string, stock int) malltest.JSON {
		return malltest.JSON{"code": colour + memory, "price": 399900, "stock": stock, "options": malltest.JSON{"颜色": colour, "内存": memory}}
	}
	created := m.Admin("POST /products", malltest.JSON{
		"title": "影像手机", "brand": "远山", "category": "手机", "description": "第一行\n<b>第二行</b>",
		"skus": []malltest.JSON{variant("白色", "8G", 5), variant("白色", "12G", 0), variant("黑色", "8G", 7)},
	}).Must(201)
	return created.Text("id"), []string{created.Text("skus.0.id"), created.Text("skus.1.id"), created.Text("skus.2.id")}
}

// mustShow compares values of a reply with what they print as. want are paths and texts in turn.
func mustShow(t *testing.T, reply malltest.Reply, want ...string) {
	t.Helper()
	for pair := range slices.Chunk(want, 2) {
		if got := fmt.Sprint(reply.At(pair[0])); got != pair[1] {
			t.Errorf("%s is %s, want %s, in %s", pair[0], got, pair[1], reply)
		}
	}
}

func TestProductPageGivesEachOptionValueItsSKUs(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, skus := phone(m)

		mustShow(t, m.Call("", "GET /products/"+product, nil).Must(200),
			"description", "第一行\n<b>第二行</b>", "skus.0.available", "5", "skus.1.available", "0",
			"options.0.name", "内存", "options.0.values.0.value", "8G", "options.0.values.0.sku_ids", fmt.Sprint([]string{skus[0], skus[2]}),
			"options.1.name", "颜色", "options.1.values.0.value", "白色", "options.1.values.0.sku_ids", fmt.Sprint(skus[:2]))
		m.Call("", "GET /products/"+skus[0], nil).MustRefuse(404, "not_found")
	})
}

func TestProductPageNamesTheLiveOrComingOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, skus := phone(m)
		page := func() malltest.Reply { return m.Call("", "GET /products/"+product, nil).Must(200) }
		mustShow(t, page(), "skus.0.offer", "<nil>")

		later := m.Offer(malltest.Offer{SKU: skus[0], Price: 200, StartsIn: 3 * time.Hour})
		sooner := m.Offer(malltest.Offer{SKU: skus[0], Price: 100, StartsIn: time.Hour})
		mustShow(t, page(), "skus.0.offer.id", sooner.ID, "skus.0.offer.price", "100", "skus.0.offer.state", "upcoming",
			"skus.0.offer.starts_at", "2027-03-01T03:00:00Z", "skus.0.available", "3", "skus.1.offer", "<nil>")

		m.Advance(time.Hour)
		mustShow(t, page(), "skus.0.offer.id", sooner.ID, "skus.0.offer.state", "open")

		buyer := m.Buyer()
		m.Pay(buyer, m.MustWin(buyer, sooner))
		m.Sweep()
		mustShow(t, page(), "skus.0.offer.id", later.ID, "skus.0.units_sold", "1")

		m.Advance(4 * time.Hour)
		mustShow(t, page(), "skus.0.offer", "<nil>", "skus.0.available", "4")
	})
}

func TestEditsShowAtOnceAndLeaveTheRestAlone(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, skus := phone(m)
		page := func() malltest.Reply { return m.Call("", "GET /products/"+product, nil).Must(200) }
		page()
		merchant := m.Admin("POST /merchants", malltest.JSON{"name": "远山旗舰店"}).Must(201).Text("id")

		m.Admin("PATCH /products/"+product, malltest.JSON{"title": "新款", "brand": "", "merchant_id": merchant, "specs": malltest.JSON{"屏幕": "6.7"}}).Must(200)
		mustShow(t, page(), "title", "新款", "brand", "<nil>", "category", "手机", "merchant_id", merchant, "specs.屏幕", "6.7")

		m.Admin("PATCH /skus/"+skus[0], malltest.JSON{"price": 1}).Must(200)
		mustShow(t, page(), "skus.0.price", "1", "skus.0.code", "白色8G")

		added := m.Admin("POST /products/"+product+"/skus", malltest.JSON{"code": "red", "price": 2, "stock": 9, "options": malltest.JSON{"颜色": "红色"}}).Must(201)
		mustShow(t, page(), "skus.3.id", added.Text("id"), "skus.3.available", "9", "options.1.values.2.value", "红色")
		mustShow(t, m.Admin("GET /merchants", nil), "items.0.name", "远山旗舰店", "items.1.id", "1")
	})
}

func TestBadEditsChangeNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, skus := phone(m)
		before := m.Admin("GET /products/"+product, nil).Must(200)
		for _, edit := range []malltest.JSON{
			{"title": " "},
			{"merchant_id": "77"},
			{"description": strings.Repeat("长", 20_001)},
			{"pictures": []string{"https://example.com/a.jpg"}},
			{"pictures": []string{"//example.com/a.jpg"}},
			{"pictures": []string{"/api/v1/admin/orders/export?a.jpg"}},
			{"brand": "新牌子", "specs": malltest.JSON{"": "x"}},
		} {
			m.Admin("PATCH /products/"+product, edit).MustRefuse(422, "invalid")
		}
		m.Admin("PATCH /skus/"+skus[0], malltest.JSON{"price": 0}).MustRefuse(422, "invalid")
		m.Admin("PATCH /skus/"+skus[0], malltest.JSON{"code": "黑色8G"}).MustRefuse(409, "code_taken")
		m.Admin("POST /products/"+product+"/skus", malltest.JSON{"code": "new", "price": 1, "stock": -1}).MustRefuse(422, "invalid")
		m.Admin("POST /products/77/skus", malltest.JSON{"code": "new", "price": 1, "stock": 1}).MustRefuse(404, "not_found")
		m.Call(m.Buyer().Token, "PATCH /admin/products/"+product, malltest.JSON{"title": "x"}).MustRefuse(403, "forbidden")

		if after := m.Admin("GET /products/"+product, nil); string(after.Body) != string(before.Body) {
			t.Errorf("the product became %s", after)
		}
	})
}

func TestDelistedThingsLeaveThePageAndGetNoOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, skus := phone(m)
		offers := "POST /sales/" + m.Offer(malltest.Offer{}).Sale + "/offers"

		m.Admin("PATCH /skus/"+skus[2], malltest.JSON{"listed": false}).Must(200)
		mustShow(t, m.Call("", "GET /products/"+product, nil), "skus.2", "<nil>", "options.1.values.1", "<nil>")
		m.Admin(offers, malltest.JSON{"sku_id": skus[2], "price": 1, "quota": 1}).MustRefuse(409, "delisted")

		m.Admin("PATCH /products/"+product, malltest.JSON{"listed": false}).Must(200)
		m.Call("", "GET /products/"+product, nil).MustRefuse(404, "not_found")
		m.Admin(offers, malltest.JSON{"sku_id": skus[0], "price": 1, "quota": 1}).MustRefuse(409, "delisted")

		m.Admin("PATCH /products/"+product, malltest.JSON{"listed": true}).Must(200)
		mustShow(t, m.Call("", "GET /products/"+product, nil), "skus.1.id", skus[1], "skus.2", "<nil>")
	})
}

func TestAnEditReachesOtherNodes(t *testing.T) {
	t.Parallel()
	a := malltest.Cluster(t)
	b := a.Node()
	product, skus := phone(a)
	b.Call("", "GET /products/"+product, nil).Must(200)

	a.Admin("PATCH /skus/"+skus[0], malltest.JSON{"price": 5}).Must(200)
	a.Sweep()

	mustShow(t, b.Call("", "GET /products/"+product, nil), "skus.0.price", "5")
}

func TestCategoriesFormATree(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		tree := func() malltest.Reply { return m.Call("", "GET /categories", nil).Must(200) }
		mustShow(t, tree(), "items", "[]")
		product, _ := phone(m)
		phones := tree().Text("items.0.id")
		digital := m.Admin("POST /categories", malltest.JSON{"name": "数码"}).Must(201).Text("id")
		cameras := m.Admin("POST /categories", malltest.JSON{"name": "相机", "parent_id": digital, "position": -1}).Must(201).Text("id")

		m.Admin("PATCH /categories/"+phones, malltest.JSON{"parent_id": digital, "name": "智能手机"}).Must(200)
		mustShow(t, tree(), "items.0.name", "数码", "items.0.children.0.name", "相机", "items.0.children.1.name", "智能手机", "items.1", "<nil>")
		mustShow(t, m.Call("", "GET /products/"+product, nil), "category", "智能手机", "category_path", "[数码 智能手机]")

		for _, parent := range []string{digital, phones, "77", "x"} {
			m.Admin("PATCH /categories/"+digital, malltest.JSON{"parent_id": parent}).MustRefuse(422, "invalid")
		}
		third := m.Admin("POST /categories", malltest.JSON{"name": "三", "parent_id": phones}).Must(201).Text("id")
		fourth := m.Admin("POST /categories", malltest.JSON{"name": "四", "parent_id": third}).Must(201).Text("id")
		m.Admin("POST /categories", malltest.JSON{"name": "五", "parent_id": fourth}).MustRefuse(422, "invalid")
		m.Admin("POST /categories", malltest.JSON{"name": "数码"}).MustRefuse(409, "name_taken")

		m.Admin("PATCH /categories/"+third, malltest.JSON{"parent_id": ""}).Must(200)
		m.Admin("DELETE /categories/"+digital, nil).MustRefuse(409, "in_use")
		m.Admin("DELETE /categories/"+phones, nil).MustRefuse(409, "in_use")
		m.Admin("DELETE /categories/"+cameras, nil).Must(204)
		mustShow(t, tree(), "items.0.children.0.name", "智能手机", "items.1.name", "三")
	})
}

func TestTwoMovesAtOnceCannotCloseALoop(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		ids := make([]string, 20)
		for i := range ids {
			ids[i] = m.Admin("POST /categories", malltest.JSON{"name": fmt.Sprint(i)}).Must(201).Text("id")
		}
		moves := malltest.Together(len(ids), func(i int) int {
			return m.Admin("PATCH /categories/"+ids[i], malltest.JSON{"parent_id": ids[i^1]}).Status
		})
		for pair := range slices.Chunk(moves, 2) {
			if slices.Sort(pair); pair[0] != 200 || pair[1] != 422 {
				t.Errorf("two opposite moves got %v", pair)
			}
		}
	})
}

func TestARenamedBrandShowsOnItsProducts(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, _ := phone(m)
		m.Call("", "GET /products/"+product, nil).Must(200)
		used := m.Call("", "GET /brands", nil).Must(200).Text("items.0.id")
		unused := m.Admin("POST /brands", malltest.JSON{"name": "近水"}).Must(201).Text("id")

		m.Admin("PATCH /brands/"+used, malltest.JSON{"name": "近水"}).MustRefuse(409, "name_taken")
		m.Admin("DELETE /brands/"+used, nil).MustRefuse(409, "in_use")
		m.Admin("DELETE /brands/"+unused, nil).Must(204)
		m.Admin("PATCH /brands/"+used, malltest.JSON{"name": "近水"}).Must(200)

		mustShow(t, m.Call("", "GET /products/"+product, nil), "brand", "近水")
	})
}

func TestAnEditDuringARenameKeepsTheBrandAndTheCategory(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product, _ := goods{title: "保温杯", brand: "远山", category: "杯具"}.add(m)
		brand, category := m.Call("", "GET /brands", nil).Text("items.0.id"), m.Call("", "GET /categories", nil).Text("items.0.id")
		for round := range 20 {
			name := fmt.Sprint("名", round)
			routes := []string{"PATCH /products/" + product, "PATCH /brands/" + brand, "PATCH /categories/" + category}

			mustEndAs(t, malltest.Together(len(routes), func(i int) malltest.Reply {
				return m.Admin(routes[i], object{[]string{"title", "name", "name"}[i]: name})
			}), map[string]int{"200": len(routes)})

			m.Admin("GET /products/"+product, nil).MustHave(object{"title": name, "brand": name, "category": name})
		}
	})
}
