package console_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func plainPicture(t *testing.T, fill color.RGBA) string {
	t.Helper()
	picture, file, path := image.NewRGBA(image.Rect(0, 0, 300, 300)), new(bytes.Buffer), filepath.Join(t.TempDir(), "plain.png")
	draw.Draw(picture, picture.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	if err := png.Encode(file, picture); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// typeInto types into an empty box.
func typeInto(b *browsertest.Browser, selector, keys string) {
	b.T.Helper()
	b.See(selector, "")
	b.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// inBothLanguages takes a screenshot of a page in Chinese and in English, and ends in Chinese.
func inBothLanguages(b *browsertest.Browser, name, path, selector string) {
	b.T.Helper()
	b.Open(path)
	for _, language := range []string{"zh", "en", "zh"} {
		if browsertest.Eval[string](b, `document.documentElement.dataset.language`) != language {
			b.Click("#language")
		}
		b.See("[data-language="+language+"] #content "+selector, "")
		b.Fits(name + "-" + language)
	}
}

func TestAMerchantBuildsAProductFromItsOptionsAndAStaleFormUndoesNoSale(t *testing.T) {
	const title = `纯棉衬衫 <img src=x class=injected>`
	m := malltest.Embedded(t)
	merchant := m.Admin("POST /merchants", malltest.JSON{"name": "青禾服饰"}).Must(201).Text("id")
	m.Admin("POST /categories", malltest.JSON{"name": "服装"}).Must(201)
	m.SKU(100, 1)
	b := browsertest.StartConsole(m.Client, m.Member("merchant", merchant), "zh-CN")
	row := func(n int, control string) string {
		return fmt.Sprintf(".sku-grid tbody tr:nth-child(%d) %s", n, control)
	}

	b.Open("/console/products")
	b.See(".empty", "还没有商品")
	b.Click("[href='/console/products/new']")
	b.Set("[name=category]", "服装")
	pictures := []string{plainPicture(t, color.RGBA{200, 60, 60, 255}), plainPicture(t, color.RGBA{60, 90, 200, 255})}
	b.Do(chromedp.SetUploadFiles(chromedp.CSS(".gallery-field [type=file]"), pictures))
	b.Count(".gallery-field figure", 2)
	blue := browsertest.Eval[string](b, `document.querySelectorAll(".gallery-field img")[1].getAttribute("src").replace("-240.", "-1280.")`)
	b.Click("[name=earlier]")
	for _, option := range [][]string{{"颜色", "红", "蓝"}, {"尺码", "M", "L", "XL"}} {
		b.Click("[name=add-option]")
		typeInto(b, ".axis:last-child [name=option-name]", option[0])
		for _, value := range option[1:] {
			typeInto(b, ".axis:last-child [name=option-value]", value)
			b.Until(`!document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", cancelable: true}))`)
		}
	}
	b.Count(".sku-grid tbody tr", 6)
	b.Click(row(6, "[name=remove]"))
	typeInto(b, "[name=all-code]", "SHIRT")
	typeInto(b, "[name=all-price]", "¥1,299.5")
	typeInto(b, "[name=all-stock]", "10")
	b.Click("[name=fill]")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS(row(1, "[type=file]")), pictures[:1]))
	b.See(row(1, "img"), "")
	b.Click("[name=add-spec]")
	b.Set(row(2, "select"), "红")
	b.Submit(".product-form", "title", title, "brand", "青禾", "spec-name", "材质", "spec-value", "棉")
	b.See(".product-form > .alert", "SHIRT-1 与 SHIRT-2 的规格完全相同")
	b.Screenshot("editor-refused")
	b.Set(row(2, "select"), "蓝")
	b.Click(".product-form [type=submit]")
	b.See("h1", title)

	product := "/products/" + browsertest.Eval[string](b, `location.pathname.split("/").pop()`)
	sku := m.Admin("GET "+product, nil).MustHave(malltest.JSON{
		"merchant_id": merchant, "category": "服装", "brand": "青禾", "specs.材质": "棉", "pictures.0": blue, "skus.5": nil,
		"skus.1.options.颜色": "蓝", "skus.4.options.尺码": "XL", "skus.4.code": "SHIRT-5", "skus.4.price": 129950, "skus.4.available": 10,
	}).Text("skus.0.id")

	// While the form is open, four units sell and someone else edits the product.
	m.Shopper().CheckOut(malltest.JSON{"items": []malltest.JSON{malltest.Units(sku, 4)}})
	m.Admin("PATCH "+product, malltest.JSON{"description": "别人写的", "skus": []malltest.JSON{{"id": sku, "price": 9900}}}).Must(200)
	b.Set(".axis:last-child [name=value]", "红色")
	b.Set(row(2, "[name=price]"), "88")
	b.Click(".product-form [type=submit]")
	b.See(row(1, "a"), "6")
	m.Admin("GET "+product, nil).MustHave(malltest.JSON{
		"description": "别人写的", "skus.0.price": 9900, "skus.0.available": 6, "skus.0.options.颜色": "红色", "skus.1.price": 8800,
	})
	b.Resize(1280, 1400)
	inBothLanguages(b, "editor", "/console"+product, ".sku-grid")
	b.Resize(1280, 800)
	inBothLanguages(b, "products", "/console/products", "td")
	b.Count("tbody tr", 1)

	inBothLanguages(b, "stock", "/console/stock", "td")
	b.Click("[name=adjust]")
	b.Set(".sheet [name=way]", "write_off")
	b.Submit(".sheet", "delta", "7", "reason", "破损")
	b.See(".sheet .alert", "库存不足")
	b.Submit(".sheet", "delta", "6")
	b.See("td .badge.bad", "0")
	b.Click("[name=ledger]")
	b.See(".sheet td", "破损")
	b.See(".sheet td", "期初库存")
	b.Screenshot("ledger")
}

func TestAnOperatorKeepsCategoriesBrandsAndCoupons(t *testing.T) {
	m := malltest.Embedded(t)
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	add := func(button string, fields ...string) {
		b.Click(button)
		b.Submit(".sheet", fields...)
		b.Gone(".sheet")
		b.See("td", fields[1])
	}
	b.Open("/console/categories")
	add("[name=add]", "name", "数码")
	add("[name=add-under]", "name", "手机")
	b.See(".level-1", "手机")
	b.Click("[name=delete]")
	b.Click("#confirm [value=yes]")
	b.See("#alert", "请先移走")
	b.Screenshot("categories")

	b.Open("/console/brands")
	add("[name=add]", "name", "远山")
	add("[name=edit]", "name", "近水")
	b.Count("tbody tr", 1)

	b.Open("/console/coupons")
	add("[name=add]", "title", "新人券", "amount_off", "9.9", "min_spend", "50", "supply", "100")
	b.Click("[name=supply]")
	b.Submit(".sheet", "delta", "20")
	b.See("td", "0 / 120")
	inBothLanguages(b, "coupons", "/console/coupons", "td")
	b.Click("[name=close]")
	b.Click("#confirm [value=yes]")
	b.See("td", "已领完")
	m.Admin("GET /coupons", nil).MustHave(malltest.JSON{"items.0.amount_off": 990, "items.0.min_spend": 5000, "items.0.supply": 0})
}
