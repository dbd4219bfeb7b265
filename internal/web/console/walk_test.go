package console_test

import (
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

// The staff do everything in a browser. Only the buyers use the API.
func TestFromAnEmptyFolderThroughASaleToItsExport(t *testing.T) {
	m := malltest.Embedded(t)
	operator, merchant := malltest.Member{Email: "operator@example.com"}, malltest.Member{Email: "merchant@example.com"}
	b := browsertest.Start(t, m.URL, "en")
	b.Resize(1280, 800)
	visit := func(page string) {
		b.Click("#menu [href='/console/" + page + "']")
		b.At("/console/" + page)
	}

	b.Open("/console/first-start#" + m.Shop.Staff.FirstToken())
	b.Submit("#content form", "email", operator.Email, "password", malltest.StaffPassword, "again", malltest.StaffPassword)
	b.At("/console/sales")
	b.Click("[name=publish]")
	b.Set(".sheet [name=guard]", "ticket")
	b.Set(".sheet [name=title]", "Late morning sale")
	b.Screenshot("console-publish")
	b.Submit(".sheet")
	b.See(".heading time", "2027-03-01 11:00 – 13:00 GMT+8")
	salePage := browsertest.Eval[string](b, `location.pathname`)

	visit("merchants")
	b.Click("[name=add]")
	b.Submit(".sheet", "name", "Tea House")
	b.See("tbody tr:first-child", "Tea House")
	b.Click("td [href^='/console/staff?']")
	b.At("/console/staff")
	b.Click("[name=add]")
	b.Submit(".sheet", "email", merchant.Email, "password", malltest.StaffPassword)
	b.See("td", merchant.Email)

	b.LogInToConsole(merchant)
	visit("import")
	b.ChooseFile("[name=file]", "goods.csv", "title,code,price,stock\nCeladon cup,CUP,49,200\nIron kettle,KETTLE,1899,50\nBamboo tray,TRAY,129,80\n")
	b.Click("[name=import]")
	b.Gone("[name=import]")
	b.See("#outcome h2", "goods.csv")
	b.Open(salePage)
	b.Click("[name=enrol]")
	b.See(".picker", "Bamboo tray")
	b.Set(".sheet [name=pasted]", "CUP\t9.90\t20\nKETTLE, ¥1,099, 10\nTRAY,125,5,2")
	b.Count(".enrol-rows tbody tr", 3)
	b.Screenshot("console-enrol")
	b.Submit(".sheet")
	b.Count("td .badge.warn", 3)

	b.LogInToConsole(operator)
	visit("enrolments")
	b.Click("td [name=reject]")
	b.Submit(".sheet", "reason", "Too small a discount")
	b.See("td", "Too small a discount")
	b.See("td", "¥1,099.00")
	b.Click("th [name=all]")
	b.Screenshot("console-approve")
	b.Click(".bulk [name=approve]")
	b.Count("td .badge.good", 2)

	offer := malltest.Offer{ID: m.Admin("GET /enrolments", nil).Text("items.2.offer_id")}
	buyers := m.Buyers(60)
	m.Advance(time.Hour)
	visit("live")
	b.See("#funnel [data-name=won]", "0")
	var winners []malltest.Buyer
	var orders []string
	for i, buyer := range buyers {
		if i%6 == 0 {
			m.Advance(time.Second)
		}
		if ticket := m.Ticket(buyer, offer, nil); ticket.Status == 201 {
			winners, orders = append(winners, buyer), append(orders, m.ClaimWith(buyer, ticket).Must(201).Text("order_id"))
		}
	}
	for i := range 14 {
		m.Pay(winners[i], orders[i])
	}
	m.Advance(2 * time.Second)
	b.See("#funnel [data-name=won]", "20")
	b.See("#funnel [data-name=paid]", "14")
	b.Screenshot("console-live")

	b.Open("/console/orders/" + orders[0])
	b.Click("[name=refund]")
	b.Submit(".sheet", "reason", "Ordered by mistake")
	b.See("dd .badge", "Refunded")

	b.LogInToConsole(merchant)
	b.Open("/console/orders/" + orders[1])
	b.Click("[name=ship]")
	b.Submit(".sheet", "carrier", "SF Express", "tracking_number", "SF001")
	b.See("dd .badge", "Shipped")
	visit("tracking")
	b.Until(`(window.exported ??= fetch(document.querySelector(".heading [data-format=csv]").href).then((r) => r.text()).then((text) => window.text = text),
		window.text?.includes(%s) && !window.text.includes(%s))`, orders[2], orders[1])

	m.Advance(time.Second)
	m.Order(orders[0]).MustHave(malltest.JSON{"status": "refunded", "refunded": 990})
	m.Order(orders[1]).MustHave(malltest.JSON{"status": "shipped", "shipments.0.tracking_number": "SF001"})
	m.Admin("GET /changes?target="+orders[1], nil).MustHave(malltest.JSON{"items.0.actor.name": merchant.Email})
}
