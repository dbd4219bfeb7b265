// Package event tells the world outside what happens to orders: webhooks, a
// RabbitMQ exchange, and buyers by mail.
//
// The outbox's relay turns its messages into deliveries: one row for each
// receiver and batch. Workers take turns at sending a receiver's deliveries,
// each receiver on a goroutine of its own. An event arrives at least once,
// always under the same id and in no set order, or else its delivery ends as
// failed, which is counted, logged and can be replayed.
package event

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"flashmall/internal/db"
	"flashmall/internal/mail"
)

// Settings are an operator's choices about events. Each field is a flag.
type Settings struct {
	AMQPURL         string         `name:"amqp-url" group:"Events" placeholder:"URL" help:"Publish order events to RabbitMQ: amqp://USER:PASS@HOST:PORT/VHOST, or amqps://."`
	AMQPExchange    string         `name:"amqp-exchange" group:"Events" default:"flashmall.events" help:"The topic exchange to declare and publish to."`
	WebhookNetworks []netip.Prefix `group:"Events" placeholder:"CIDR" help:"Let webhooks reach these networks, also over plain HTTP. By default, they reach only public addresses over HTTPS."`
	EventRetryFor   time.Duration  `group:"Events" default:"72h" help:"How long to keep trying to deliver an event."`
	EventLogFor     time.Duration  `group:"Events" default:"336h" help:"How long a delivery that has ended stays in the log, and can be replayed."`
	MailLanguage    string         `group:"Mail" default:"both" enum:"both,zh,en" help:"The language of order notices: zh, en or both."`
}

// Options are what a service stands on.
type Options struct {
	Settings
	DB      *db.DB
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Mail is nil in a shop that sends none.
	Mail       *mail.Sender
	Letterhead Letterhead
	// Rushing reports whether claims are flowing, to which deliveries then yield.
	Rushing func() bool
}

// Service keeps the receivers, and delivers to them.
type Service struct {
	Options
	// senders has the kinds of receiver that this node is set up to reach.
	senders map[Kind]sender
	metrics *metrics

	// life ends with Close. Turns outlast the step of the job that starts them.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	// serving holds the ids of the receivers that have a goroutine on this node.
	serving sync.Map
}

// Open checks the settings, and adds the receivers that they call for. It contacts none of them.
func Open(ctx context.Context, options Options) (*Service, error) {
	if options.EventRetryFor < time.Minute || options.EventLogFor < time.Minute {
		return nil, errors.New("--event-retry-for and --event-log-for must be at least 1m")
	}
	s := &Service{Options: options, metrics: newMetrics(options.Metrics)}
	s.senders = map[Kind]sender{Webhook: newWebhookSender(options.WebhookNetworks, options.DB.Now)}
	if options.AMQPURL != "" {
		broker, err := newBrokerSender(options.AMQPURL, options.AMQPExchange)
		if err != nil {
			return nil, err
		}
		s.senders[Broker] = broker
	}
	if options.Mail != nil {
		s.senders[Mail] = newNoticeSender(options.Mail, options.Letterhead, options.MailLanguage, options.DB.Now)
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	return s, s.addBuiltIn(ctx)
}

// addBuiltIn records the receivers that flags set up. They are rows so that a
// node which lacks the flag still queues their events.
func (s *Service) addBuiltIn(ctx context.Context) error {
	known, err := readReceivers(ctx, s.DB, "")
	if err != nil {
		return err
	}
	for _, r := range []Receiver{{ID: 1, Kind: Broker}, {ID: 2, Kind: Mail}} {
		exists := slices.ContainsFunc(known, func(k Receiver) bool { return k.ID == r.ID })
		switch set := s.senders[r.Kind] != nil; {
		case exists && !set:
			s.Log.WarnContext(ctx, "events queue for a receiver that this node has no flags for; unless another worker has them, remove it", "kind", r.Kind, "receiver", r.ID)
		case set && !exists:
			err := s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
				return tx.Upsert(ctx, "receivers (id, kind, types, created_at)", "id = id", r.ID, r.Kind, db.JSON(r.Kind.types()), tx.Now())
			})
			if err != nil {
				return fmt.Errorf("add the %s receiver: %w", r.Kind, err)
			}
		}
	}
	return nil
}

// Close interrupts the turns in progress, and records how far they came.
func (s *Service) Close() {
	s.end()
	s.running.Wait()
	for _, sender := range s.senders {
		sender.close()
	}
}
