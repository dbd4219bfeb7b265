package conformance

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

func colourSKU(code, colour string) malltest.JSON {
	return malltest.JSON{"code": code, "price": 100, "stock": 5, "options": malltest.JSON{"颜色": colour, "尺码": "M"}}
}

func TestTwoSKUsOfAProductNeverHaveTheSameOptions(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		create := func(skus ...malltest.JSON) malltest.Reply {
			return m.Admin("POST /products", malltest.JSON{"title": "衬衫", "skus": skus})
		}
		create(colourSKU("A", "红"), colourSKU("B", "红")).MustRefuse(409, "same_options").MustHave(malltest.JSON{"sku_code": "B", "other_code": "A"})
		create(malltest.JSON{"code": "X", "price": 1, "stock": 1}, malltest.JSON{"code": "Y", "price": 1, "stock": 1}).Must(201)
		made := create(colourSKU("A", "红"), colourSKU("B", "蓝")).Must(201)
		path, red, blue := "/products/"+made.Text("id"), made.Text("skus.0.id"), made.Text("skus.1.id")
		options := func(colour string) any { return colourSKU("", colour)["options"] }
		m.Admin("POST "+path+"/skus", colourSKU("C", "蓝")).MustRefuse(409, "same_options")
		m.Admin("PATCH /skus/"+red, malltest.JSON{"options": options("蓝")}).MustRefuse(409, "same_options")

		// One save is all or nothing, so two SKUs can trade their options.
		save := malltest.JSON{
			"title": "长袖衬衫", "new_skus": []malltest.JSON{colourSKU("X", "白")},
			"skus": []malltest.JSON{{"id": red, "options": options("蓝")}, {"id": blue, "options": options("红"), "price": 200}},
		}
		m.Admin("PATCH "+path, save).MustRefuse(409, "code_taken")
		m.Admin("GET "+path, nil).MustHave(malltest.JSON{"title": "衬衫", "skus.0.options.颜色": "红", "skus.1.price": 100, "skus.2": nil})
		save["new_skus"] = []malltest.JSON{colourSKU("C", "白")}
		m.Admin("PATCH "+path, save).Must(200).MustHave(malltest.JSON{"title": "长袖衬衫", "skus.0.options.颜色": "蓝", "skus.1.price": 200, "skus.2.available": 5})

		won := 0
		for _, reply := range malltest.Together(9, func(i int) malltest.Reply {
			if i < 3 {
				return m.Admin("PATCH /skus/"+m.Admin("GET "+path, nil).Text(fmt.Sprintf("skus.%d.id", i)), malltest.JSON{"options": options("黑")})
			}
			return m.Admin("POST "+path+"/skus", colourSKU(fmt.Sprint("K", i), "黑"))
		}) {
			if reply.Status/100 == 2 {
				won++
			} else {
				reply.MustRefuse(409, "same_options")
			}
		}
		if won != 1 {
			t.Errorf("%d SKUs became black at once", won)
		}
	})
}

func TestStaffListsOfTheCatalogAreFiltered(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		operator := seller{mall: m, key: malltest.AdminKey}
		top := m.Admin("POST /categories", malltest.JSON{"name": "数码"}).Must(201).Text("id")
		m.Admin("POST /categories", malltest.JSON{"name": "手机", "parent_id": top}).Must(201)
		add := func(title, brand, category, code string, stock int, listed bool) string {
			return m.Admin("POST /products", malltest.JSON{
				"title": title, "brand": brand, "category": category, "listed": listed, "skus": []malltest.JSON{{"code": code, "price": 1, "stock": stock}},
			}).Must(201).Text("id")
		}
		phone, shirt := add("远山 Pro 手机", "Far Hill", "手机", "007", 0, true), add("100%棉衬衫", "青禾", "服装", "S_1", 9, false)
		for query, want := range map[string][]string{
			"": {shirt, phone}, "q=手机+pRO": {phone}, "q=手机+衬衫": nil, "q=%25": {shirt}, "q=_": nil, "q=007": {phone}, "q=" + shirt: {shirt},
			"brand=青禾": {shirt}, "brand=无": nil, "category=数码": {phone}, "category=无": nil, "listed=false": {shirt},
			"max_available=0": {phone}, "max_available=9&listed=true": {phone}, "q=007&listed=false": nil, "merchant_id=2": nil,
		} {
			values, _ := url.ParseQuery(query)
			operator.mustList("/products", values, want...)
		}
		m.Call("", "GET /brands?q=hill", nil).MustHave(malltest.JSON{"items.0.name": "Far Hill", "items.1": nil})

		coupon := func(title string, lasts time.Duration) string {
			return m.Admin("POST /coupons", malltest.JSON{"title": title, "amount_off": 1, "supply": 2, "ends_at": m.Now().Add(lasts)}).Must(201).Text("id")
		}
		ended, gone, open := coupon("新人券", time.Minute), coupon("VIP 券", time.Hour), coupon("新年券", time.Hour)
		m.Shopper().Call("POST /coupons/"+gone+"/claims", nil).Must(201)
		m.Admin("POST /coupons/"+gone+"/supply", malltest.JSON{"delta": -2}).MustRefuse(422, "invalid")
		m.Admin("POST /coupons/"+gone+"/supply", malltest.JSON{"delta": -1}).Must(200).MustHave(malltest.JSON{"supply": 1})
		m.Advance(time.Minute)
		for state, want := range map[string]string{"ended": ended, "gone": gone, "open": open} {
			operator.mustList("/coupons", url.Values{"state": {state}}, want)
		}
		operator.mustList("/coupons", url.Values{"q": {"新"}}, open, ended)
	})
}
