package console_test

import (
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAnOperatorInvitesBuyersGivesThePublicValueAndSeesTheLine(t *testing.T) {
	m := malltest.Embedded(t)
	offer := m.Draw(malltest.Offer{}, "invited_only", true, "public_value_source", "上证指数 3 月 1 日收盘价")
	// The list shows the newest account first.
	buyers := append(m.Buyers(3), m.Buyer())
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	b.Open("/console/sales/" + offer.Sale)
	b.Click(".tabs [href$=invites]")

	b.Click("[name=invite]")
	b.Set(".sheet [name=kind]", "buyer_ids")
	b.Set(".sheet [name=names]", buyers[0].ID+"\n "+buyers[1].ID+"\n\n<b>nobody</b>\n"+buyers[2].ID+"\n"+buyers[3].ID+"\n5")
	b.Click(".sheet [type=submit]")
	b.See(".sheet h2", "已邀请 4 人")
	b.Until(`document.querySelector("[name=unknown]").value === %s`, "<b>nobody</b>\n5")
	b.Screenshot("invited")
	b.Click(".sheet .close")
	b.Click("[name=uninvite]")
	b.Click("#confirm [value=yes]")
	b.Count("[name=uninvite]", 3)
	m.Enter(buyers[3], offer, nil).MustRefuse(409, "not_invited")
	for _, buyer := range buyers[:3] {
		m.Enter(buyer, offer, nil).Must(201)
	}

	m.Advance(malltest.PastTheDraw)
	b.Click(".tabs [href$=lines]")
	b.See("td", "待填公开数值")
	b.Screenshot("draws")
	b.Click("[name=record]")
	b.See(".sheet", "开签前保密")
	b.Click(".sheet .close")
	b.Click("[name=give]")
	b.Submit(".sheet", "value", "3301.25")
	b.See("td", "已开签")
	b.Gone("[name=give]")
	m.Sweep()
	b.Click("[name=record]")
	b.See(".sheet", m.DrawRecord(offer).Text("seed"))
	b.Screenshot("draw-record")
	b.Click(".sheet .close")
	b.Click("[name=line]")
	b.See(".sheet", "共 2 人候补")
	b.Count(".sheet tbody tr", 2)
	b.Screenshot("line")
}
