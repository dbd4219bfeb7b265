package console_test

import (
	"fmt"
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAnOperatorImportsProductsAndShipsOrdersFromSheets(t *testing.T) {
	const markup = `<img src=x class=injected>`
	m := malltest.Embedded(t)
	m.Admin("POST /merchants", malltest.JSON{"name": "Acme"}).Must(201)
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	b.Open("/console/import")
	b.ChooseFile("[name=file]", "新品.csv", "商品名称,SKU编码,价格,库存\n保温杯,A1,免费,5\n保温杯,A1,9.9,5\n")
	b.See("#outcome td", "“价格”须为金额")
	b.See("#outcome td", "编码与第 2 行重复")
	b.Screenshot("import-refused")

	b.ChooseFile("[name=file]", "新品.csv", "商品名称,SKU编码,价格,库存,颜色,备注\n保温杯,007,\"¥1,299.00\",5,黑色,\n"+markup+",A2,9.9,5,,\n")
	b.See("#outcome td", "¥1,299.00")
	b.See("#outcome td", markup)
	b.See("#outcome p", "备注")
	b.Screenshot("import-preview")
	if listed := m.Admin("GET /products", nil); listed.At("items.0") != nil {
		t.Errorf("after the preview: %s", listed)
	}
	b.Click("[name=import]")
	b.See("#outcome h2", "新品.csv 已导入")

	sku := m.Admin("GET /products?q=007", nil).Text("items.0.skus.0.id")
	order := m.Shopper().Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(sku, 1)}})
	b.Open("/console/tracking")
	b.Until(`(window.exported ??= fetch(document.querySelector(".heading [data-format=csv]").href).then((r) => r.text()).then((text) => window.text = text),
		window.text?.includes("订单号") && window.text.includes(%s))`, order)
	b.ChooseFile("[name=file]", "发货.csv", fmt.Sprintf("订单号,快递公司,快递单号\n%s,顺丰速运,SF001\n", order))
	b.See("#outcome td", "SF001")
	b.Screenshot("tracking-preview")
	b.Click("[name=import]")
	b.See("#outcome h2", "已导入")
	m.Order(order).MustHave(malltest.JSON{"status": "shipped"})

	b.Open("/console/orders?status=shipped")
	b.Until(`((a) => a?.dispatchEvent(new Event("contextmenu")) && a.href.includes("status=shipped"))(document.querySelector(".heading [data-format=xlsx]"))`)
}
