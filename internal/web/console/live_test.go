package console_test

import (
	"testing"
	"time"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func TestAnOperatorRunsASaleFromTheLiveViewAndReadsItsReport(t *testing.T) {
	const markup = `<img src=x class=injected>`
	m := malltest.Embedded(t)
	offer := m.Offer(malltest.Offer{Quota: 2, Stock: 3, Price: 9900, PayWithin: time.Minute, Terms: malltest.JSON{"title": markup}})
	buyers := m.Buyers(4)
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	b.Click("#menu [href='/console/live']")
	b.See(".heading", markup)
	b.See("#nodes .badge.good", "SQLite")

	b.Click("[name=pause]")
	b.See("#offers .badge", "已暂停")
	m.MustBeRefused(buyers[3], offer, sale.ErrPaused)
	b.Click("[name=resume]")
	b.See("#offers .badge", "抢购中")
	m.Advance(1500 * time.Millisecond)
	m.Pay(buyers[0], m.MustWin(buyers[0], offer))
	m.MustWin(buyers[1], offer)
	m.MustBeRefused(buyers[3], offer, sale.ErrSoldOut)
	b.See("#funnel [data-name=claims]", "4")
	b.See("#funnel [data-name=won]", "2")
	b.See("#refusals [data-name=sold_out]", "已售罄")

	b.Click("[name=quota]")
	b.Submit(".sheet", "delta", "1")
	b.See(".chart-figures [data-name=won]", "配额 3")
	m.Pay(buyers[2], m.MustWin(buyers[2], offer))

	b.Submit("#lookup form", "q", buyers[3].ID)
	b.See("#found td", "所有商品已被其他买家抢走")
	b.See("#found td", "开场后 1.5 秒")
	b.Screenshot("live-lookup")
	b.Click("[name=block]")
	b.Submit(".sheet", "reason", "脚本")
	b.See("#found .badge.bad", "已封禁")
	m.Claim(buyers[3], offer, nil).MustRefuse(403, "blocked")

	m.Advance(2 * time.Hour)
	b.Click(".heading [href^='/console/report/']")
	b.See("[data-name=sold-out]", "1.5 秒")
	b.See("[data-name=revenue]", "¥198.00")
	b.See("[data-name=lapsed]", "1")
	b.See("#verdict", "账目一致")
	b.Count(".injected", 0)
	b.Screenshot("report")

	b.LogInToConsole(m.Member("support", ""))
	b.Open("/console/lookup?q=" + buyers[1].ID)
	b.Click("[name=block]")
	b.Submit(".sheet", "reason", "脚本")
	b.See("#found .badge.bad", "已封禁")
	m.Admin("GET /changes?target="+buyers[1].ID, nil).MustHave(malltest.JSON{"items.0.actor.role": "support"})
}
