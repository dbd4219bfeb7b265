package conformance

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/sheet"
	"flashmall/internal/testbed"
)

const sheetHeader = "title,code,price,stock\n"

func importProducts(m *malltest.Mall, file any) malltest.Reply {
	return m.Import(malltest.AdminKey, "products", "", file)
}

// mustRefuseRows expects exactly these problems, each a row and a code.
func mustRefuseRows(t *testing.T, reply malltest.Reply, want string) {
	t.Helper()
	var refusal struct{ Errors []sheet.Problem }
	reply.MustRefuse(422, "invalid").Into(&refusal)
	if got := strings.Join(db.Keys(refusal.Errors, func(p sheet.Problem) string { return fmt.Sprint(p.Row, " ", p.Code) }), ", "); got != want {
		t.Errorf("got %s, want %s: %s", got, want, reply.Body)
	}
}

// mustExport compares some columns of an xlsx export.
func mustExport(t *testing.T, m *malltest.Mall, token, path, columns string, want ...string) {
	t.Helper()
	got := db.Keys(m.Call(token, "GET /admin"+path+"format=xlsx", nil).Rows(), func(row map[string]string) string {
		return strings.Join(db.Keys(strings.Fields(columns), func(name string) string { return row[name] }), "|")
	})
	if !slices.Equal(got, want) {
		t.Errorf("%s gave %q, want %q", path, got, want)
	}
}

func TestOneSheetSavedInFiveWaysGivesTheSameProducts(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const text = "商品名称,SKU编码,价格,库存,颜色\n保温杯,A1,59.90,10,黑色\n茅台酒,B1,1499,3,\n保温杯,A2,69.9,0,白色\n"
		gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
		testbed.Check(t, err)
		book := excelize.NewFile()
		for i, row := range [][]any{{"Title", "Code", "Price", "Stock", "颜色"}, {"保温杯", "A1", 59.9, 10, "黑色"}, {"茅台酒", "B1", 1499, 3}, {"保温杯", "A2", 69.9, 0, "白色"}} {
			testbed.Check(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		}
		xlsx, err := book.WriteToBuffer()
		testbed.Check(t, err)

		for _, file := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, ",", ";"), xlsx.String(), gbk} {
			m.Import(malltest.AdminKey, "products", "?preview=true", file).Must(200).MustHave(malltest.JSON{"created": 3, "new_products": 2, "sample.1.price": 149900})
		}
		mustExport(t, m, malltest.AdminKey, "/products/export?", "code")
		importProducts(m, gbk).Must(200).MustHave(malltest.JSON{"created": 3, "updated": 0})
		for _, file := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, ",", ";"), xlsx.String()} {
			importProducts(m, file).Must(200).MustHave(malltest.JSON{"created": 0, "updated": 3, "unchanged": 3})
		}
		mustExport(t, m, malltest.AdminKey, "/products/export?", "title code price stock options",
			"茅台酒|B1|1499.00|3|", "保温杯|A1|59.90|10|颜色: 黑色", "保温杯|A2|69.90|0|颜色: 白色")
		testbed.Eventually(t, "search has the import", func() bool { return m.Call("", "GET /search?q=保温杯", nil).At("total") == 2.0 })
	})
}

func TestImportingAgainChangesPricesButNeverStock(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		importProducts(m, "title,code,price,stock,brand\nflask,A1,10,5,Acme\n").Must(200)
		product := m.Admin("GET /products", nil)
		sku, page := product.Text("items.0.skus.0.id"), "GET /products/"+product.Text("items.0.id")
		m.Shopper().Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(sku, 2)}})
		m.Call("", page, nil).Must(200)

		importProducts(m, sheetHeader+"flask,A1,12.50,5\n").Must(200).MustHave(malltest.JSON{"created": 0, "updated": 1, "unchanged": 0})
		m.Call("", page, nil).MustHave(malltest.JSON{"skus.0.price": 1250})
		importProducts(m, sheetHeader+"flask,A2,20,7\n").Must(200).MustHave(malltest.JSON{"created": 1, "new_products": 0})
		importProducts(m, "code,title,sku_listed\nA2,steel flask,no\n").Must(200)
		mustExport(t, m, malltest.AdminKey, "/products/export?", "title code price stock brand sku_listed",
			"steel flask|A1|12.50|3|Acme|yes", "steel flask|A2|20.00|7|Acme|no")
	})
}

func TestOneBadRowRefusesTheWholeSheet(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		importProducts(m, sheetHeader+"flask,A1,10,5\n").Must(200)
		m.SKU(100, 1)
		m.SKU(100, 1)
		mustRefuseRows(t, importProducts(m, "title,code,price,stock,brand\nflask,A1,99,5,New\nlamp,B1,1,1,\n\n"+
			"lamp,B1,1,1,\n,C1,1,1,\nfan,D1,free,1,\nfan,D2,0,-1,\nflask,A2,1,1,Other\n保温杯,E1,1,1,\nfan,,1,1,\n"+strings.Repeat("长", 201)+",F1,1,1,\n"),
			"5 repeated, 6 needed, 7 not_amount, 8 price_range, 8 not_count, 9 differs, 10 two_products, 11 empty, 12 invalid")
		mustRefuseRows(t, importProducts(m, "title,code,price,on hand\nfan,D1,1,5\n"), "2 needed")
		mustRefuseRows(t, importProducts(m, "title,code,price,stock,color\nflask,A1,1,5,red\nflask,A2,1,5,red\n"), "3 same_options")
		var crowded strings.Builder
		for i := range 500 {
			fmt.Fprintf(&crowded, "flask,X%d,1,1\n", i)
		}
		mustRefuseRows(t, importProducts(m, sheetHeader+crowded.String()), "501 invalid")
		mustExport(t, m, malltest.AdminKey, "/products/export?", "price brand", "1.00|", "1.00|", "10.00|")

		large := append([]byte(sheetHeader+"flask,A1,10,5\n"), bytes.Repeat([]byte("\n"), 2<<20)...)
		importProducts(m, large).Must(200)
		m.Import(m.Buyer().Token, "products", "", large).MustRefuse(413, "too_large")
	})
}

func TestTextStaysTextInExportsAndSurvivesARoundTrip(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		product := func(code string) string {
			return m.Admin("POST /products", malltest.JSON{
				"title": "=1+1", "brand": "@home", "description": "two\nlines, \"quoted\"", "specs": malltest.JSON{"ratio": "16:9; wide"},
				"skus": []malltest.JSON{{"code": code, "price": 129900, "stock": 5, "options": malltest.JSON{"size": "1-2"}}},
			}).Must(201).Text("skus.0.id")
		}
		sku, _, _ := product("007"), product("7"), product("7 ")
		before := m.Admin("GET /products", nil).Body
		for _, query := range []string{"", "?lang=zh", "?format=xlsx", "?format=xlsx&lang=zh"} {
			importProducts(m, m.Admin("GET /products/export"+query, nil).Must(200).Body).Must(200).MustHave(malltest.JSON{"created": 0, "unchanged": 3})
			m.Import(malltest.AdminKey, "products", "?preview=true", m.Admin("GET /products/template"+query, nil).Body).Must(200).MustHave(malltest.JSON{"created": 2})
		}
		if after := m.Admin("GET /products", nil).Body; !bytes.Equal(before, after) {
			t.Errorf("%s became %s", before, after)
		}

		s := m.Shopper()
		s.Address = s.Call("POST /addresses", malltest.JSON{"recipient": "=1+1", "phone": "02112345678", "region": "上海", "street": "1 号"}).Must(201).Text("id")
		order := s.CheckOut(malltest.JSON{"items": []malltest.JSON{malltest.Units(sku, 2)}})
		mustExport(t, m, malltest.AdminKey, "/orders/export?", "order_id recipient phone code total created_at", order+"|=1+1|02112345678|007|2598.00|2027-03-01 10:00:00")
		reply := m.Admin("GET /orders/export", nil)
		if row := reply.Rows()[0]; row["order_id"] != "\t"+order || row["recipient"] != "'=1+1" || row["code"] != "\t007" || row["total"] != "2598.00" ||
			!strings.HasPrefix(reply.Header.Get("Content-Type"), "text/csv") || reply.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%q with %v", row, reply.Header)
		}
	})
}

func TestMerchantsImportAndExportOnlyTheirOwn(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		merchant := func(code string) (id, key, sku string) {
			id = m.Admin("POST /merchants", malltest.JSON{"name": code}).Must(201).Text("id")
			key = m.StaffKey("merchant", id)
			m.Import(key, "products", "?merchant_id=1", sheetHeader+"flask,"+code+",10,5\n").Must(200).MustHave(malltest.JSON{"new_products": 1})
			return id, key, m.Admin("GET /products?merchant_id="+id, nil).Text("items.0.skus.0.id")
		}
		acme, acmeKey, acmeSKU := merchant("A")
		best, bestKey, bestSKU := merchant("B")
		mustRefuseRows(t, m.Import(bestKey, "products", "", sheetHeader+"flask,A,1,5\n"), "2 code_taken")
		mustExport(t, m, bestKey, "/products/export?", "code", "B")

		s := m.Shopper()
		both := s.Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(acmeSKU, 1), malltest.Units(bestSKU, 2)}})
		only := s.Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(acmeSKU, 1)}})
		mustExport(t, m, bestKey, "/orders/export?", "order_id code total", both+"|B|20.00")
		if other := m.Call(bestKey, "GET /admin/orders/export?merchant_id="+acme, nil); bytes.Contains(other.Body, []byte(acmeSKU)) {
			t.Errorf("another merchant's lines: %s", other)
		}
		const header = "order_id,carrier,tracking_number,merchant_id\n"
		mustRefuseRows(t, m.Import(bestKey, "shipments", "", header+only+",SF,1,\n"+both+",SF,2,"+acme), "2 no_order, 3 no_merchant")
		mustRefuseRows(t, m.Import(malltest.AdminKey, "shipments", "", header+both+",SF,1,"), "2 two_merchants")
		m.Import(acmeKey, "shipments", "", header+only+",SF,1,\n"+both+",SF,2,").Must(200).MustHave(malltest.JSON{"created": 2})
		m.Order(both).MustHave(malltest.JSON{"status": "paid"})
		m.Import(malltest.AdminKey, "shipments", "", header+both+",YTO,3,"+best).Must(200)
		mustExport(t, m, malltest.AdminKey, "/orders/export?", "status tracking_number total", "shipped|1|10.00", "shipped|2|30.00", "shipped|3|")
	})
}

func TestOnlyTheShopsOwnStaffImportNewCategories(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		acme := m.Admin("POST /merchants", malltest.JSON{"name": "Acme"}).Must(201).Text("id")
		key := m.StaffKey("merchant", acme)
		const header = "title,code,price,stock,category\n"
		mustRefuseRows(t, m.Import(key, "products", "", header+"flask,A1,10,5,Kitchen\n"), "2 invalid")
		m.Import(malltest.AdminKey, "products", "?merchant_id="+acme, header+"flask,A1,10,5,Kitchen\n").Must(200)
		m.Import(key, "products", "", header+"kettle,B1,10,5,Kitchen\n").Must(200)
		mustRefuseRows(t, m.Import(key, "products", "", header+"flask,A1,10,5,Garden\n"), "2 invalid")
		mustExport(t, m, key, "/products/export?", "code category", "B1|Kitchen", "A1|Kitchen")
	})
}

func TestAnOptionKeepsItsNameHoweverItsHeaderIsSpelt(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		importProducts(m, "title,code,price,stock,*color (optional)\nflask,A1,10,5,red\n").Must(200)
		importProducts(m, "Title,Code,Price,Stock,Color\nflask,A1,10,5,red\n").Must(200).MustHave(malltest.JSON{"unchanged": 1})
		mustRefuseRows(t, importProducts(m, "title,code,price,stock,颜色\nflask,A2,10,5,red\n"), "2 same_options")
		importProducts(m, "title,code,price,stock,颜色\nflask,A2,10,5,blue\n").Must(200)
		mustExport(t, m, malltest.AdminKey, "/products/export?", "code options", "A1|color: red", "A2|color: blue")
	})
}

func TestACodeThatLostItsZerosOpensNoStockAgain(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		importProducts(m, sheetHeader+"flask,007,10,5\n").Must(200)
		mustRefuseRows(t, importProducts(m, sheetHeader+"flask,7,10,5\n"), "2 lost_zeros")
		importProducts(m, sheetHeader+"flask,7,10,5\nflask,007,10,5\n").Must(200).MustHave(malltest.JSON{"created": 1})

		importProducts(m, sheetHeader+"lamp,1.10,10,5\nfan,6901234567892,10,5\n").Must(200)
		mustRefuseRows(t, importProducts(m, sheetHeader+"lamp,1.1,10,5\nfan,6901234567892.00,10,5\n"), "2 lost_zeros, 3 lost_zeros")
	})
}

func TestAnExportedSKUWithAnotherCodeOpensNoStockAgain(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		importProducts(m, sheetHeader+"flask,OLD,10,5\n").Must(200)
		yesterday := string(m.Admin("GET /products/export", nil).Body)
		mustRefuseRows(t, importProducts(m, strings.Replace(yesterday, "OLD", "NEW", 1)), "2 recoded")

		m.Admin("PATCH /skus/"+m.Admin("GET /products", nil).Text("items.0.skus.0.id"), malltest.JSON{"code": "NEW"}).Must(200)
		mustRefuseRows(t, importProducts(m, yesterday), "2 recoded")

		_, row, _ := strings.Cut(yesterday, "\n")
		copied := yesterday + strings.Replace(row, "OLD", "NEW", 1)
		importProducts(m, copied).Must(200).MustHave(malltest.JSON{"created": 1, "unchanged": 1})
	})
}

func TestAnUploadIsReadInTheCharsetThatItsSenderChose(t *testing.T) {
	m := malltest.Embedded(t)
	const text = sheetHeader + "茅台,A1,10,5\n"
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
	testbed.Check(t, err)
	for charset, file := range map[string]string{"GBK": gbk, "ISO-8859-1": text, "utf-8-sig": text} {
		m.Call(malltest.AdminKey, "POST /admin/products/import?preview=true", []byte(file), "Content-Type", "text/csv; charset="+charset).
			Must(200).MustHave(malltest.JSON{"sample.0.title": "茅台"})
	}
	mustRefuseRows(t, importProducts(m, ""), "0 no_header")
}

func TestAnExportOfOrdersIsFilledInAndShipsThem(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyers := m.Offer(malltest.Offer{Quota: 1100}), m.Buyers(1100)
		orders := malltest.Together(len(buyers), func(i int) string { return m.Claim(buyers[i], offer, nil).Text("order_id") })
		const paid = 40
		malltest.Together(paid, func(i int) bool { m.Pay(buyers[i], orders[i]); return true })
		exported := db.Keys(m.Admin("GET /orders/export", nil).Rows(), func(row map[string]string) string { return strings.TrimSpace(row["order_id"]) })
		if slices.Reverse(exported); !slices.Equal(exported, slices.Sorted(slices.Values(orders))) {
			t.Errorf("the export has %d orders, and not just the %d", len(exported), len(orders))
		}

		const header = "订单号,快递公司,快递单号\n"
		mustRefuseRows(t, m.Import(malltest.AdminKey, "shipments", "", header+orders[0]+",SF,1\n"+orders[0]+",SF,2\n"+
			orders[paid]+",SF,3\n1.32457E+17,SF,4\n7,SF,5\n"+orders[1]+",,6\n"), "3 two_parcels, 4 not_shippable, 5 rounded, 6 no_order, 7 empty")
		book, err := excelize.OpenReader(bytes.NewReader(m.Admin("GET /orders/export?status=paid&format=xlsx&lang=zh", nil).Must(200).Body))
		testbed.Check(t, err)
		for row := 2; row <= paid; row++ {
			testbed.Check(t, book.SetSheetRow("Sheet1", fmt.Sprint("M", row), &[]any{"顺丰速运", 773100000000000 + row}))
		}
		filled, err := book.WriteToBuffer()
		testbed.Check(t, err)
		first := m.Import(malltest.AdminKey, "shipments", "", filled.Bytes()).Must(200).MustHave(malltest.JSON{"created": paid - 1, "blank": 1})
		order := first.Text("sample.0.order_id")
		m.Order(order).MustHave(malltest.JSON{"status": "shipped", "shipments.0.tracking_number": "773100000000002"})
		m.Import(malltest.AdminKey, "shipments", "", filled.Bytes()).Must(200).MustHave(malltest.JSON{"created": 0, "unchanged": paid - 1})
		m.Import(malltest.AdminKey, "shipments", "", header+order+",EMS,007").Must(200).MustHave(malltest.JSON{"updated": 1, "unchanged": 0})
		m.Order(order).MustHave(malltest.JSON{"shipments.0.tracking_number": "007"})
	})
}

func TestOnlyATrackingNumberShipsAnOrder(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		order := m.Shopper().Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(m.SKU(100, 1), 1)}})
		ship := func(number string) malltest.Reply {
			return m.Import(malltest.AdminKey, "shipments", "", "订单编号,快递名称,运单编号\n"+order+",SF,"+number)
		}
		for number, code := range map[string]string{
			"0": "not_tracking", "-": "not_tracking", "无": "not_tracking", "N/A": "not_tracking", "7.731E14": "rounded", "123456789012345000.00": "rounded",
		} {
			mustRefuseRows(t, ship(number), "2 "+code)
		}
		for _, number := range []string{"773100000000002.00", `"773,100,000,000,002"`} {
			ship(number).Must(200).MustHave(malltest.JSON{"sample.0.tracking_number": "773100000000002"})
		}

		m.Admin("POST /orders/"+order+"/shipments", malltest.JSON{"carrier": "SF", "tracking_number": "自提"}).Must(200)
		ship("自提").Must(200).MustHave(malltest.JSON{"unchanged": 1})
	})
}

func TestAnExportShowsTheUnitsThatABuyerHasAskedBack(t *testing.T) {
	m := malltest.Embedded(t)
	s, sku := m.Shopper(), m.SKU(100, 3)
	order := s.Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(sku, 3)}})
	request := s.Call("POST /orders/"+order+"/refund-requests", malltest.JSON{"lines": []malltest.JSON{malltest.Units(sku, 2)}}).Must(201).Text("id")
	const columns = "quantity refunded_quantity refund_asked_quantity"
	mustExport(t, m, malltest.AdminKey, "/orders/export?status=paid&", columns, "3|0|2")
	m.Admin("POST /refund-requests/"+request+"/approve", malltest.JSON{}).Must(200)
	mustExport(t, m, malltest.AdminKey, "/orders/export?status=paid&", columns, "3|2|0")
}

func TestARatioIsAnOptionsValue(t *testing.T) {
	m := malltest.Embedded(t)
	importProducts(m, "title,code,price,stock,规格\n车模,A1,10,5,1:18\n").Must(200).MustHave(malltest.JSON{"sample.0.options.规格": "1:18"})
	importProducts(m, m.Admin("GET /products/export", nil).Body).Must(200).MustHave(malltest.JSON{"unchanged": 1})
}

func TestTheSameSheetSentAtOnceIsCreatedOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		nodes := []*malltest.Mall{m}
		if m.Shop.DB.Shared() {
			nodes = append(nodes, m.Node())
		}
		created := 0
		for _, reply := range malltest.Together(4, func(i int) malltest.Reply {
			return importProducts(nodes[i%len(nodes)], malltest.ProductSheet("A", 600, 9))
		}) {
			created += reply.Must(200).Int("created")
		}
		if rows := m.Admin("GET /products/export", nil).Rows(); created != 600 || len(rows) != 600 {
			t.Errorf("%d were created, and %d are there", created, len(rows))
		}
	})
}

func TestAnImportWhoseNodeDiedIsUndoneOrFinishedByAnother(t *testing.T) {
	t.Parallel()
	m := malltest.Cluster(t)
	leave := func(accepted bool) {
		testbed.Check(t, m.Shop.DB.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
			testbed.Check(t, catalog.Reserve(ctx, tx, []string{"A1"}))
			testbed.Check(t, tx.Insert(ctx, "imports (id, holder, accepted, due_at)", 1, 7, accepted, tx.Now().Add(time.Second)))
			return tx.Insert(ctx, "import_steps (id, content)", 1,
				`{"upserts": [{"title": "flask", "merchant_id": "1", "skus": [{"code": "A1", "price": 100}]}], "opening": {"A1": 5}}`)
		}))
		m.Sweep()
		m.Admin("POST /products", malltest.JSON{"title": "lamp", "skus": []malltest.JSON{{"code": "A1", "price": 1, "stock": 1}}}).MustRefuse(409, "code_taken")
		mustExport(t, m, malltest.AdminKey, "/products/export?", "code")
		m.Advance(time.Second)
	}
	leave(false)
	leave(true)
	mustExport(t, m, malltest.AdminKey, "/products/export?", "title code stock", "flask|A1|5")
}
