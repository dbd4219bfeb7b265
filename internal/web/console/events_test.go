package console_test

import (
	"net/http"
	"testing"

	"flashmall/internal/browsertest"
	"flashmall/internal/malltest"
)

func TestAnOperatorAddsAWebhookAndRetriesWhatItMissed(t *testing.T) {
	m := malltest.Embedded(t, malltest.LoopbackWebhooks)
	hook := m.Webhook()
	hook.Refuse(func(w http.ResponseWriter, _ string) bool {
		http.Error(w, "<img src=x class=injected>", 500)
		return true
	})
	order := m.MustWin(m.Buyer(), m.Offer(malltest.Offer{}))
	m.AwaitReceiver(hook.ID, "fails", malltest.Failing)
	b := browsertest.Start(t, m.URL, "zh-CN")
	b.Resize(1280, 800)
	b.LogInToConsole(m.Member("operator", ""))

	b.Click("#menu [href='/console/events']")
	b.See("td", "<img src=x class=injected>")
	b.Click("[name=add]")
	b.Submit(".sheet", "url", "ftp"+hook.URL[4:])
	b.See(".sheet .alert", "公网 HTTPS")
	b.Screenshot("add")
	b.Submit(".sheet", "url", hook.URL+"/second")
	b.See(".sheet h2", "签名密钥")
	b.Click(".sheet .close")
	b.See("td", "/second")
	b.Screenshot("receivers")

	b.Open("/console/events/" + hook.ID)
	b.See("td", "0 / 1")
	b.Screenshot("log")
	hook.Refuse(nil)
	b.Click("[name=retry]")
	hook.Await("placed_" + order)
	m.AwaitReceiver(hook.ID, "is idle", malltest.Drained)
	b.Open("/console/events/" + hook.ID)
	b.See("td", "已送达")
	b.Click("[name=pause]")
	b.See(".details", "已暂停")
	b.Click("[name=view]")
	b.See(".sheet td", "placed_"+order)
}
