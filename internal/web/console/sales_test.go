package console_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestASaleIsPublishedFilledMovedAndWithdrawn(t *testing.T) {
	m := malltest.Embedded(t, "--timezone", "America/New_York")
	m.Admin("POST /products", malltest.JSON{"title": "Lamp", "skus": []malltest.JSON{{"code": "LAMP", "price": 129900, "stock": 5}}}).Must(201)
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "en")
	b.Open("/console/sales")
	b.Click("[name=publish]")
	b.Set(".sheet [name=kind]", "all_day")
	b.Set(".sheet [name=day]", "2027-03-13")
	b.Submit(".sheet", "title", "Lamp day", "days", "2")
	// The clocks go forward on the second day.
	b.See("td time", "2027-03-14 00:00 – 2027-03-15 00:00 GMT-4")
	m.Admin("GET /sales?period=current", nil).MustHave(malltest.JSON{"items.0.starts_at": "2027-03-13T05:00:00Z", "items.1.ends_at": "2027-03-15T04:00:00Z"})
	b.Screenshot("sales")

	b.Click("td a")
	b.Click("[name=enrol]")
	b.Click(".picker [value=LAMP]")
	b.Submit(".sheet", "price", "1,099.5", "quota", "6")
	b.See(".enrol-rows .flag", "")
	b.See(".sheet form .alert", "Nothing was enrolled")
	b.Submit(".sheet", "quota", "5")
	b.See("#content td", "¥1,099.50")

	b.Click("[name=edit]")
	b.Set(".sheet [name=starts_at]", "2027-03-13T20:30")
	b.Click(".sheet [name=invited_only]")
	b.Submit(".sheet")
	b.See(".heading time", "2027-03-13 20:30")
	b.Screenshot("sale")
	b.Click(".tabs [href$=lines]")
	b.See(".tabs [aria-current]", "Waitlists")
	b.See("td", "Lamp")
	b.Click(".tabs [href$=invites]")
	b.See(".tabs [aria-current]", "Invites")
	b.Screenshot("invites")
	b.Click("[name=withdraw-sale]")
	b.Click("#confirm [value=yes]")
	b.At("/console/sales")
	m.Admin("GET /products", nil).MustHave(malltest.JSON{"items.0.skus.0.available": 5})

	b.Open("/console/settings")
	b.Submit("#content form", "name", "Lamps & Co", "shipping_fee", "8.5")
	b.See(".brand", "Lamps & Co")
	b.Screenshot("settings")
	m.Admin("GET /settings", nil).MustHave(malltest.JSON{"shipping_fee": 850})

	b.Open("/console/keys")
	b.Click("[name=add]")
	b.Submit(".sheet", "name", "ERP")
	b.See(".secret", "")
	key := browsertest.Eval[string](b, `document.querySelector(".secret").value`)
	m.Call(key, "GET /admin/me", nil).Must(200)
	b.Click(".sheet .close")
	b.Click("[name=revoke]")
	b.Click("#confirm [value=yes]")
	b.See(".empty", "")
	m.Call(key, "GET /admin/me", nil).Must(401)

	b.Open("/console/changes")
	b.See("td", "Enrolment · approved")
	b.Screenshot("changes")
}
