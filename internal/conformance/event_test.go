package conformance

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// winsFor has buyers win an offer each, and returns once the events are queued.
func winsFor(m *malltest.Mall, count int) []string {
	m.T.Helper()
	offer, buyers := m.Offer(malltest.Offer{Quota: count}), m.Buyers(count)
	orders := malltest.Together(count, func(i int) string { return m.Claim(buyers[i], offer, nil).Text("order_id") })
	relayed(m)
	return orders
}

// relayed returns once the outbox is empty. A sweep alone may pass over what a running job holds.
func relayed(m *malltest.Mall) {
	m.T.Helper()
	testbed.Eventually(m.T, "the outbox is empty", func() bool {
		_, err := m.Shop.Outbox.Sweep(m.T.Context())
		testbed.Check(m.T, err)
		return rowsIn(m, "outbox") == 0
	})
}

func rowsIn(m *malltest.Mall, table string) int {
	m.T.Helper()
	count, err := db.Value[int](m.T.Context(), m.Shop.DB, "SELECT COUNT(*) FROM "+table)
	testbed.Check(m.T, err)
	return count
}

// asTimePasses waits for something that needs a retry, moving the clock a second at a time.
func asTimePasses(m *malltest.Mall, what string, happened func() bool) {
	m.T.Helper()
	testbed.Eventually(m.T, what, func() bool {
		m.MoveClock(time.Second)
		return happened()
	})
}

func hasTaken(hook *malltest.Webhook, count int) func() bool {
	return func() bool {
		distinct, _ := hook.Taken()
		return distinct >= count
	}
}

func TestEventsTellAnOrdersWholeLife(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		hook, onlyPaid := m.Webhook(), m.Webhook("order.paid")
		var page struct{ Items []malltest.Buyer }
		m.Admin("POST /buyer-tokens", object{"external_ids": []string{"customer-7"}}).Into(&page)
		buyer, offer, began := page.Items[0], m.Offer(malltest.Offer{Quota: 4, Limit: 3}), m.Now().UTC()
		order := m.Claim(buyer, offer, object{"quantity": 3}).Text("order_id")

		placed := hook.Await("placed_" + order).MustHave(object{
			"id": "placed_" + order, "type": "order.placed", "timestamp": began.Format(time.RFC3339),
			"data.buyer.id": buyer.ID, "data.buyer.external_id": "customer-7", "data.order.offer_id": offer.ID,
			"data.order.status": "unpaid", "data.order.total": 2970, "data.order.address": nil,
			"data.order.pay_by":           began.Add(15 * time.Minute).Format(time.RFC3339),
			"data.order.lines.0.quantity": 3, "data.order.lines.0.sku_code": m.Admin("GET /skus/"+offer.SKU, nil).Text("code"),
		})
		key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(hook.Secret, "whsec_"))
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "placed_%s.%s.%s", order, placed.Header.Get("webhook-timestamp"), placed.Body)
		if got := placed.Header.Get("webhook-signature"); got != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("the signature is %s", got)
		}

		m.Pay(buyer, order)
		hook.Await("paid_" + order).MustHave(object{"data.order.status": "paid", "data.order.address.phone": "13800000000", "data.order.pay_by": nil})
		refundOne := func() {
			refund := m.Admin("POST /orders/"+order+"/refunds", object{"lines": []object{malltest.Units(offer.SKU, 1)}, "restock": true}).Must(201)
			hook.Await("refunded_" + order + "_" + refund.Text("id")).MustHave(object{"data.refund.amount": 990, "data.refund.lines.0.quantity": 1})
		}
		refundOne()
		for _, number := range []string{"SF1", "SF1", "SF2"} {
			m.Admin("POST /orders/"+order+"/shipments", object{"carrier": "顺丰", "tracking_number": number}).Must(200)
		}
		refundOne()
		lapsed := m.MustWin(m.Buyer(), offer)
		m.Advance(15 * time.Minute)
		hook.Await("cancelled_" + lapsed).MustHave(object{"data.order.reason": "deadline"})

		relayed(m)
		m.AwaitReceiver(hook.ID, "has everything", malltest.Drained)
		shipments := map[string]malltest.Reply{}
		for _, event := range hook.Events() {
			if event.Text("type") == "order.shipped" {
				shipments[event.Text("data.shipment.tracking_number")] = event
			}
		}
		if distinct, _ := hook.Taken(); distinct != 8 || len(shipments) != 2 {
			t.Fatalf("got %v", hook.Events())
		}
		shipments["SF1"].MustHave(object{"data.shipment.corrected": false, "data.shipment.lines.0.quantity": 2})
		shipments["SF2"].MustHave(object{"data.shipment.corrected": true})
		m.AwaitReceiver(onlyPaid.ID, "has everything", malltest.Drained)
		if events := onlyPaid.Events(); len(events) != 1 || events["paid_"+order].Body == nil {
			t.Errorf("the webhook for payments got %v", events)
		}
	}, malltest.LoopbackWebhooks)
}

func TestNoEventIsQueuedWithoutAReceiver(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		if winsFor(m, 3); rowsIn(m, "deliveries") != 0 {
			t.Error("deliveries were queued")
		}
	})
}

func TestAHangingWebhookHoldsUpNeitherOrdersNorOtherReceivers(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		hanging, healthy, release := m.Webhook(), m.Webhook(), make(chan struct{})
		var asked atomic.Bool
		hanging.Refuse(func(http.ResponseWriter, string) bool {
			asked.Store(true)
			select {
			case <-release:
			case <-t.Context().Done():
			}
			return false
		})
		winsFor(m, 1)
		testbed.Eventually(t, "the webhook hangs", asked.Load)

		winsFor(m, 40)

		testbed.Eventually(t, "the other has all", hasTaken(healthy, 41))
		if backlog := m.Receiver(hanging.ID).Backlog; backlog != 41 {
			t.Errorf("its backlog is %d", backlog)
		}
		// A node that stops in mid-turn leaves the rest to the next.
		m.Restart()
		close(release)
		asTimePasses(m, "it has all", func() bool { return m.Receiver(hanging.ID).Backlog == 0 })
		if !hasTaken(hanging, 41)() {
			t.Error("events are missing")
		}
	}, malltest.LoopbackWebhooks)
}

func TestEventsThatAWebhookChokesOnHoldUpNoOthers(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		hook := m.Webhook("order.placed")
		m.Admin("PATCH /receivers/"+hook.ID, object{"paused": true}).Must(200)
		orders := winsFor(m, 60)
		slices.Sort(orders)
		// More of them lead the queue than a turn has patience for.
		hook.Refuse(func(w http.ResponseWriter, event string) bool {
			bad := slices.Contains(orders[:55], strings.TrimPrefix(event, "placed_"))
			if bad {
				http.Error(w, "no \xff such\x00 warehouse", 500)
			}
			return bad
		})
		m.Admin("PATCH /receivers/"+hook.ID, object{"paused": false}).Must(200)

		testbed.Eventually(t, "the good ones arrive", func() bool {
			m.MoveClock(30 * time.Second)
			return m.Receiver(hook.ID).Backlog == 55
		})

		pending := m.Admin("GET /receivers/"+hook.ID+"/deliveries?status=pending", nil).Must(200)
		if distinct, all := hook.Taken(); distinct != 5 || all != 5 || !strings.Contains(string(pending.Body), "500 Internal Server Error no \ufffd such warehouse") {
			t.Errorf("took %d events in %d requests; %s", distinct, all, pending)
		}
	}, malltest.LoopbackWebhooks)
}

func TestABacklogEndsAsFailedInPlainSightAndCanBeReplayed(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		hook, began := m.Webhook("order.placed"), m.Now()
		log := "GET /receivers/" + hook.ID + "/deliveries"
		hook.Fail(503)
		order := winsFor(m, 1)[0]
		m.AwaitReceiver(hook.ID, "fails", malltest.Failing)
		m.Admin(log, nil).MustHave(object{"items.0.attempts": 1, "items.0.due_at": began.UTC().Add(5 * time.Second).Format(time.RFC3339)})
		m.Advance(5 * time.Second)
		m.AwaitReceiver(hook.ID, "fails again", func(r malltest.Receiver) bool { return r.Failures == 2 })
		m.Admin(log, nil).MustHave(object{"items.0.attempts": 2, "items.0.due_at": began.UTC().Add(15 * time.Second).Format(time.RFC3339)})
		mustShow := func(name string, value int) {
			t.Helper()
			series := fmt.Sprintf("flashmall_%s{kind=\"webhook\",receiver=%q} %d\n", name, hook.ID, value)
			testbed.Eventually(t, "the metrics have "+series, func() bool {
				return strings.Contains(string(m.Fetch(malltest.AdminKey, "GET /metrics", nil).Body), series)
			})
		}
		mustShow("event_backlog", 1)
		mustShow("event_backlog_age_seconds", 5)
		mustShow("event_failures_total", 2)

		m.Admin("PATCH /receivers/"+hook.ID, object{"paused": true}).Must(200)
		m.Advance(72 * time.Hour)
		mustShow("events_given_up_total", 1)
		if r := m.Receiver(hook.ID); r.GivenUp != 1 || r.Backlog != 0 {
			t.Errorf("the receiver stands at %+v", r)
		}
		delivery := m.Admin(log+"?status=failed", nil).Text("items.0.id")
		m.Admin("GET /deliveries/"+delivery, nil).MustHave(object{"events.0.id": "placed_" + order, "events.0.outcome": "unsent"})

		hook.Refuse(nil)
		m.Admin("PATCH /receivers/"+hook.ID, object{"paused": false}).Must(200)
		for i, replay := range []func(){
			func() { m.Admin("POST /receivers/"+hook.ID+"/replay", nil).Must(200).MustHave(object{"deliveries": 1}) },
			func() { m.Admin("POST /deliveries/"+delivery+"/replay", nil).Must(204) },
			func() { m.Admin("POST /receivers/"+hook.ID+"/replay", object{"since": began}).Must(200) },
		} {
			replay()
			m.AwaitReceiver(hook.ID, "has the replay", malltest.Drained)
			if distinct, all := hook.Taken(); distinct != 1 || all != i+1 {
				t.Fatalf("after replay %d: %d events in %d requests", i, distinct, all)
			}
		}
		m.Admin("POST /receivers/"+hook.ID+"/replay", object{"since": m.Now()}).MustHave(object{"deliveries": 0})

		m.Advance(14 * 24 * time.Hour)
		m.Admin("GET /deliveries/"+delivery, nil).Must(404)
	}, malltest.LoopbackWebhooks)
}

func TestAWebhookIsHeededButNotFollowed(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		gone, busy, moved, elsewhere := m.Webhook(), m.Webhook(), m.Webhook(), m.Webhook("order.paid")
		answer := func(hook *malltest.Webhook, status int, header, value string) {
			hook.Refuse(func(w http.ResponseWriter, _ string) bool {
				w.Header().Set(header, value)
				w.WriteHeader(status)
				return true
			})
		}
		gone.Fail(410)
		answer(busy, 429, "Retry-After", "600")
		answer(moved, 307, "Location", elsewhere.URL)

		winsFor(m, 1)

		m.AwaitReceiver(gone.ID, "is paused", func(r malltest.Receiver) bool { return r.Paused && r.Backlog == 1 })
		m.AwaitReceiver(busy.ID, "fails", malltest.Failing)
		m.Admin("GET /receivers", nil).MustHave(object{"items.1.retry_at": m.Now().UTC().Add(10 * time.Minute).Format(time.RFC3339)})
		if r := m.AwaitReceiver(moved.ID, "fails", malltest.Failing); !strings.Contains(r.LastError, "307") || len(elsewhere.Events()) > 0 {
			t.Errorf("after a redirect: %+v", r)
		}
	}, malltest.LoopbackWebhooks)
}

func TestAReplacedSecretSignsForADay(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		hook := m.Webhook("order.placed")
		fresh := m.Admin("POST /receivers/"+hook.ID+"/secret", nil).Must(200).Text("secret")
		signatures := func() int {
			return len(strings.Fields(hook.Await("placed_" + winsFor(m, 1)[0]).Header.Get("webhook-signature")))
		}
		if got := signatures(); got != 2 || fresh == hook.Secret {
			t.Errorf("%d signatures", got)
		}
		m.AwaitReceiver(hook.ID, "is idle", malltest.Drained)
		hook.Rekey(fresh)
		m.Advance(24 * time.Hour)
		if got := signatures(); got != 1 {
			t.Errorf("%d signatures after a day", got)
		}
		if list := m.Admin("GET /receivers", nil); strings.Contains(string(list.Body), "whsec_") {
			t.Errorf("%s shows a secret", list)
		}
	}, malltest.LoopbackWebhooks)
}

func TestWebhooksStayOutOfTheShopsOwnNetwork(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		var dialled atomic.Bool
		inside := httptest.NewUnstartedServer(nil)
		inside.Config.ConnState = func(net.Conn, http.ConnState) { dialled.Store(true) }
		inside.StartTLS()
		defer inside.Close()
		byName := strings.Replace(inside.URL, "127.0.0.1", "localhost", 1)
		for _, url := range []string{inside.URL, "", "https://", "ftp" + byName[5:], "http" + byName[5:], "https://user:pass@" + byName[8:]} {
			m.Admin("POST /receivers", object{"url": url}).MustRefuse(422, "invalid")
		}
		m.Admin("POST /receivers", object{"url": byName, "types": []string{"order.lost"}}).MustRefuse(422, "invalid")
		hook := m.Admin("POST /receivers", object{"url": byName}).Must(201).Text("id")

		winsFor(m, 1)

		if r := m.AwaitReceiver(hook, "fails", malltest.Failing); !strings.Contains(r.LastError, "--webhook-networks") || dialled.Load() {
			t.Errorf("dialled: %t; %+v", dialled.Load(), r)
		}
		for range 19 {
			m.Admin("POST /receivers", object{"url": byName}).Must(201)
		}
		m.Admin("POST /receivers", object{"url": byName}).MustRefuse(409, "too_many_webhooks")
		m.Admin("DELETE /receivers/"+hook, nil).Must(204)
		m.Admin("GET /receivers/"+hook+"/deliveries", nil).Must(404)
	})
}

func TestOneWorkerAtATimeSendsToAReceiver(t *testing.T) {
	t.Parallel()
	m := malltest.Cluster(t, malltest.LoopbackWebhooks)
	other, hook, release := m.Node(), m.Webhook("order.placed"), make(chan struct{})
	var asked atomic.Int64
	hook.Refuse(func(http.ResponseWriter, string) bool {
		if asked.Add(1) == 1 {
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return false
	})
	winsFor(m, 1)
	testbed.Eventually(t, "a worker is sending", func() bool { return asked.Load() > 0 })

	// Another receiver's event shows that both workers have had their chance.
	witness := m.Webhook("order.placed")
	order := winsFor(m, 1)[0]
	m.Sweep()
	witness.Await("placed_" + order)
	other.AwaitReceiver(witness.ID, "is idle", malltest.Drained)
	if asked.Load() != 1 && !malltest.Failing(m.Receiver(hook.ID)) {
		t.Errorf("%d requests while the first was open", asked.Load())
	}

	// A worker that is stuck for the length of its lease is taken for dead.
	m.Advance(time.Minute)
	asTimePasses(m, "the other worker takes over", hasTaken(hook, 2))
	close(release)
}
