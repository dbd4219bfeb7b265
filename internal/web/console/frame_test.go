package console_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestTheFirstOperatorAddsStaffWhoSeeOnlyTheirOwnPages(t *testing.T) {
	const markup = `<img src=x class=injected>`
	m := malltest.Embedded(t)
	m.Admin("POST /merchants", malltest.JSON{"name": "Acme"}).Must(201)
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.Resize(1280, 800)
	b.Open("/console/staff?role=operator")
	b.At("/console/login")
	b.Screenshot("login")

	b.Open("/console/first-start#" + m.Shop.Staff.FirstToken())
	b.Submit("#content form", "email", "owner@example.com", "password", "short", "again", "short")
	b.See("form .alert", "“密码”须为 8 至 256 个字符")
	b.Screenshot("first-start")
	b.Submit("#content form", "password", malltest.StaffPassword, "again", malltest.StaffPassword)
	b.Click("#menu [href='/console/staff']")
	b.At("/console/staff")

	b.Click("[name=add]")
	b.Set(".sheet [name=role]", "merchant")
	b.Screenshot("add-staff")
	b.Submit(".sheet", "email", "acme@example.com", "name", markup, "password", malltest.StaffPassword)
	b.See("td", markup)
	b.See("td", "Acme")
	b.See("td time", "2027-03-01 10:00 GMT+8")
	b.Screenshot("staff")
	b.Set(".filters [name=role]", "support")
	b.See(".empty", "没有符合条件的结果")

	b.Click("#language")
	b.See(".empty", "Nothing matches")
	b.Until(`new Set([...document.querySelectorAll("#menu a")].map((a) => a.offsetHeight)).size === 1`)
	b.Screenshot("english-menu")
	b.Click("#me a")
	b.Click("[name=log-out]")
	b.At("/console/login")
	b.LogInToConsole(malltest.Member{Email: "acme@example.com"})
	b.Gone("#menu [href='/console/staff']")
	b.Open("/console/staff")
	b.See(".empty", "not allowed")
}
