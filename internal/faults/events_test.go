package faults

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestEveryOrderIsAnnouncedThroughABrokersCrashAndAWebhooksOutage(t *testing.T) {
	const total, queue = 10_000, "warehouse"
	broker, err := testbed.StartRabbitMQ(t.TempDir())
	testbed.Check(t, err)
	t.Cleanup(broker.Stop)
	m := malltest.Cluster(t, "--amqp-url", broker.URL(), malltest.LoopbackWebhooks)
	nodes, hook := []*malltest.Mall{m, m.Node()}, m.Webhook()
	offer, buyers := m.Offer(malltest.Offer{Quota: total, Lasts: 24 * time.Hour, PayWithin: 24 * time.Hour}), m.Buyers(total)
	var orders []string
	sell := func(count int, meanwhile func()) {
		orders = append(orders, malltest.Together(count, func(i int) string {
			if i == count/2 {
				meanwhile()
			}
			for {
				if reply := nodes[i%2].Claim(buyers[len(orders)+i], offer, nil, "Idempotency-Key", "1"); reply.Status != 503 && reply.Status != 429 {
					return reply.Text("order_id")
				}
				time.Sleep(10 * time.Millisecond)
			}
		})...)
	}
	// The clock moves so that retries come due, and slowly enough that a lease outlasts most turns.
	await := func(receiver, what string, wanted func(malltest.Receiver) bool) malltest.Receiver {
		t.Helper()
		return m.AwaitReceiver(receiver, what, func(r malltest.Receiver) bool {
			m.MoveClock(250 * time.Millisecond)
			return wanted(r)
		})
	}

	// An event that no queue takes is confirmed by the broker, and must not count as sent.
	sell(1, func() {})
	await("rabbitmq", "finds no queue", func(r malltest.Receiver) bool {
		return strings.Contains(r.LastError, "no queue is bound") && r.Backlog == 1
	})
	testbed.Check(t, broker.Bind(queue, "flashmall.events"))
	// RabbitMQ may forget what was declared just before a crash, so it is stopped cleanly once.
	broker.Signal(syscall.SIGTERM)
	testbed.Check(t, broker.Start())
	await("rabbitmq", "takes the event", malltest.Drained)

	sell(2999, func() { hook.Fail(500) })
	sell(3000, broker.Kill)
	await("rabbitmq", "fails", malltest.Failing)
	await(hook.ID, "fails", malltest.Failing)
	testbed.Check(t, broker.Start())
	testbed.Check(t, broker.Bind(queue, "flashmall.events"))
	sell(4000, func() { hook.Refuse(nil) })

	testbed.Eventually(t, "the outbox is empty", func() bool {
		left, err := db.Value[int](t.Context(), m.Shop.DB, "SELECT COUNT(*) FROM outbox")
		return err == nil && left == 0
	})
	// Every backoff is over by then. Each wait is for some progress, so that a slow machine has time for all of it.
	m.Advance(30 * time.Minute)
	for _, receiver := range []string{hook.ID, "rabbitmq"} {
		for left := m.Receiver(receiver).Backlog; left > 0; {
			left = await(receiver, "makes progress", func(r malltest.Receiver) bool { return r.Backlog < left }).Backlog
		}
	}
	posted, published, messages := hook.Events(), map[string]string{}, 0
	testbed.Check(t, broker.Drain(queue, func(message amqp.Delivery) {
		var event struct {
			Data struct{ Order struct{ ID string } }
		}
		if json.Unmarshal(message.Body, &event) != nil || message.DeliveryMode != amqp.Persistent || message.RoutingKey != "order.placed" {
			t.Fatalf("got %+v", message)
		}
		published[message.MessageId], messages = event.Data.Order.ID, messages+1
	}))
	for _, order := range orders {
		if event := "placed_" + order; order == "" || published[event] != order || posted[event].Body == nil {
			t.Fatalf("order %q: RabbitMQ has %q, and the webhook %q", order, published[event], posted[event].Body)
		}
	}
	if len(published) != total || len(posted) != total {
		t.Errorf("%d orders made %d messages and %d webhook events", total, len(published), len(posted))
	}
	_, requests := hook.Taken()
	t.Logf("with repeats: %d messages and %d requests", messages, requests)
}
