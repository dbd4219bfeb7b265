package main

import (
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// events runs the same rush on two shops, of which one publishes to a durable
// queue of RabbitMQ. Delivery yields to the rush, so its rate is that of the backlog afterwards.
func events(b *rig.B) {
	const queue, confirmed = "bench", `flashmall_events_sent_total{kind="rabbitmq",receiver="1"}`
	broker, err := testbed.StartRabbitMQ(b.TempDir())
	b.Check(err)
	b.Cleanup(broker.Stop)
	b.Check(broker.Bind(queue, "flashmall.events"))
	off, on, size := b.Embedded(), b.Embedded("--amqp-url", broker.URL()), rig.Size(b, 120_000, 20_000)
	crowds := map[*rig.Shop][]malltest.Buyer{off: off.Buyers(size), on: on.Buyers(size)}
	rush := func(shop *rig.Shop) rig.Result {
		offer := shop.Offer(malltest.Offer{Quota: size})
		b.Rest()
		return winAll(b, shop, rig.Claims(crowds[shop], func(int) string { return offer.ID }), func() int { return shop.Counts(offer).Held })
	}
	for round := range b.Rounds() {
		without, with := rush(off), rush(on)
		began, all := time.Now(), float64((round+1)*size)
		backlog := all - on.Metrics()[confirmed]
		on.Await("RabbitMQ has confirmed every event", func() bool { return on.Metrics()[confirmed] >= all })
		took := time.Since(began)

		distinct := map[string]bool{}
		b.Check(broker.Drain(queue, func(message amqp.Delivery) { distinct[message.MessageId] = true }))
		if len(distinct) != size {
			b.Fatalf("%d orders made %d events", size, len(distinct))
		}
		b.Record(rig.Figure{Name: "Embedded: orders with events off", Value: without.Rate(), Unit: "/s", P99: without.P99})
		b.Record(rig.Figure{Name: "Embedded: orders with events to RabbitMQ", Value: with.Rate(), Unit: "/s", P99: with.P99})
		b.Record(rig.Figure{Name: "Embedded: orders with events on, against off", Value: 100 * with.Rate() / without.Rate(), Unit: "%", Target: rig.Target{AtLeast: 80}})
		b.Record(rig.Figure{Name: "Embedded: events left to send when that rush ends", Value: 100 * backlog / float64(size), Unit: "%"})
		b.Record(rig.Figure{Name: "Embedded: events confirmed by RabbitMQ, after the rush", Value: backlog / took.Seconds(), Unit: "/s", Target: rig.Target{AtLeast: 10_000}})
	}
}
