package console_test

import (
	"testing"

	"flashmall/internal/alipaytest"
	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAMixedOrderIsShippedByItsMerchantAndRefundedBySupport(t *testing.T) {
	m := malltest.Embedded(t, "--shipping-fee", "600")
	merchant := m.Admin("POST /merchants", malltest.JSON{"name": "青禾茶具"}).Must(201).Text("id")
	theirs := m.Admin("POST /products", malltest.JSON{
		"title": "青瓷茶杯", "merchant_id": merchant, "skus": []malltest.JSON{{"code": "CUP", "price": 2500, "stock": 9}},
	}).Must(201).Text("skus.0.id")
	house, who := m.SKU(9900, 9), m.Shopper()
	order := who.Purchase(malltest.JSON{"items": []malltest.JSON{malltest.Units(theirs, 2), malltest.Units(house, 3)}})
	unpaid := m.MustWin(who.Buyer, m.Offer(malltest.Offer{}))
	page := "/console/orders/" + order

	b := browsertest.StartConsole(m.Client, m.Member("merchant", merchant), "zh-CN")
	b.Open("/console/orders")
	b.See("td", "¥50.00")
	b.Count("tbody tr", 1)
	b.Click("[name=ship]")
	b.See(".sheet", "青瓷茶杯 × 2")
	b.Screenshot("ship")
	b.Submit(".sheet", "carrier", "顺丰速运", "tracking_number", "SF001")
	b.See("td", "本商家已发货")
	inBothLanguages(b, "order-of-merchant", page, ".order-totals")
	b.Until(`!document.body.textContent.includes("保温杯")`)
	b.Click("[name=correct]")
	b.Submit(".sheet", "tracking_number", "SF002")
	b.See("td", "SF002")

	b.LogInToConsole(m.Member("support", ""))
	b.Gone("#menu [href='/console/products']")
	inBothLanguages(b, "orders", "/console/orders", "td")
	b.Set(".filters [name=status]", "unpaid")
	b.Count("tbody tr", 1)
	b.Click("td a")
	b.Click("[name=cancel]")
	b.Click("#confirm [value=yes]")
	b.See("dd", "已取消")
	m.Order(unpaid).MustHave(malltest.JSON{"status": "cancelled"})

	b.Open(page)
	b.Click("[name=refund]")
	b.Screenshot("refund")
	b.Submit(".sheet", "units-"+theirs, "0", "units-"+house, "1", "reason", "缺货")
	b.See("td", "已退 1 件")
	b.Click("[name=ship]")
	b.See(".sheet", "保温杯 × 2")
	b.Submit(".sheet", "carrier", "EMS", "tracking_number", "E1")
	b.See("dd", "已发货")

	who.Call("POST /orders/"+order+"/refund-requests", malltest.JSON{"lines": []malltest.JSON{malltest.Units(theirs, 1)}, "reason": "<b>碎了</b>"}).Must(201)
	inBothLanguages(b, "refunds", "/console/refunds", "td")
	b.See("td", "<b>碎了</b>")
	b.Click("[name=approve]")
	b.Submit(".sheet", "answer", "抱歉")
	b.See(".empty", "")
	m.Order(order).MustHave(malltest.JSON{"status": "shipped", "refunded": 9900 + 2500, "shipments.0.carrier": "EMS", "shipments.1.tracking_number": "SF002"})
	b.Resize(1280, 1300)
	inBothLanguages(b, "order", page, ".order-totals")
	b.Resize(1280, 800)

	b.Click("dd [href^='/console/buyers/']")
	b.Click("[name=points]")
	b.Submit(".sheet", "delta", "50", "reason", "补偿")
	b.See("td", "+50")
	b.Click("[name=block]")
	b.Submit(".sheet", "reason", "恶意退款")
	b.See("dd", "直至手动解除")
	b.Screenshot("buyer")
	inBothLanguages(b, "buyers", "/console/buyers?blocked=true&q=13800000000", "td")
	b.Click("[name=block]")
	b.See(".empty", "")
}

func TestAnOperatorSendsStrayMoneyBack(t *testing.T) {
	gateway := alipaytest.Start(t, alipaytest.PublicKeys)
	m := malltest.Embedded(t, gateway.ShopFlags("https://shop.example")...)
	gateway.SetClock(m.Now)
	stray := gateway.Elsewhere("old_shop_7", 12900).Pay()
	m.MustAcknowledge(stray.Notification())
	b := browsertest.StartConsole(m.Client, m.Member("operator", ""), "zh-CN")
	inBothLanguages(b, "payments", "/console/payments", "td")
	b.See("td", "¥129.00")
	b.Click("[name=refund]")
	b.Submit(".sheet", "note", "另一个系统的收款")
	b.See(".empty", "没有需要人工处理的支付")
	b.Click(".tabs [href$=resolved]")
	b.See("td", "另一个系统的收款")
	if stray.Refunded() != 12900 {
		t.Errorf("%d fen went back", stray.Refunded())
	}
}
