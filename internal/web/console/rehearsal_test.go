package console_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestTheConsoleSaysHowToRehearseAndShowsARehearsal(t *testing.T) {
	m := malltest.Embedded(t)
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "en-US")
	b.Open("/console/live")
	b.Click(".heading [href='/console/rehearsal']")
	b.See("pre", "flashmall rehearse --url "+m.URL)

	id := m.Admin("POST /rehearsals", malltest.JSON{"buyers": 2000, "quota": 5, "guard": "none"}).Must(201).Text("id")
	m.MustWin(malltest.Buyer{Token: m.Admin("GET /rehearsals/"+id+"/buyers", nil).Text("items.0.token")}, malltest.Offer{ID: id})
	b.See("#rehearsals", "2,000 made-up buyers")
	b.Screenshot("rehearsal-page")
	b.Click("#menu [href='/console/live']")
	b.See("#funnel [data-name=won]", "1")
	b.Click("[name=stop]")
	b.See(".alert", "The rehearsal is over")
}
