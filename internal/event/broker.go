package event

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const brokerDialTimeout = 10 * time.Second

// brokerSender publishes events to a RabbitMQ exchange. There is one such receiver, so one turn uses it at a time.
type brokerSender struct {
	url, exchange string

	// These are nil until a turn connects.
	socket     net.Conn
	connection *amqp.Connection
	channel    *amqp.Channel
	returns    chan amqp.Return
	closed     chan *amqp.Error
}

func newBrokerSender(url, exchange string) (*brokerSender, error) {
	// The parser's error would quote the password.
	if _, err := amqp.ParseURI(url); err != nil {
		return nil, errors.New("--amqp-url must be such as amqp://USER:PASS@HOST:PORT/VHOST")
	}
	if exchange == "" || len(exchange) > 255 {
		return nil, errors.New("--amqp-exchange must be from 1 to 255 bytes")
	}
	return &brokerSender{url: url, exchange: exchange}, nil
}

func (b *brokerSender) connect(ctx context.Context) (err error) {
	b.close()
	stop := func() bool { return false }
	defer func() { stop() }()
	b.connection, err = amqp.DialConfig(b.url, amqp.Config{
		Properties: amqp.Table{"connection_name": "flashmall events"},
		Dial: func(network, address string) (net.Conn, error) {
			socket, err := (&net.Dialer{Timeout: brokerDialTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			b.socket, stop = socket, closeWith(ctx, socket)
			return socket, socket.SetDeadline(time.Now().Add(brokerDialTimeout))
		},
	})
	if err != nil {
		return err
	}
	channel, err := b.connection.Channel()
	if err != nil {
		return err
	}
	if err := channel.ExchangeDeclare(b.exchange, amqp.ExchangeTopic, true, false, false, false, nil); err != nil {
		return err
	}
	if err := channel.Confirm(false); err != nil {
		return err
	}
	// There is room for a whole turn to come back, because returns are read after its last confirm.
	b.returns = channel.NotifyReturn(make(chan amqp.Return, turnEvents+batchSize))
	b.channel, b.closed = channel, channel.NotifyClose(make(chan *amqp.Error, 1))
	return nil
}

// closeWith ends every call on a socket when ctx ends. The library's calls heed no context, and a broker that is short of memory stops reading.
func closeWith(ctx context.Context, socket net.Conn) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = socket.Close() })
}

func (b *brokerSender) send(ctx context.Context, _ Receiver, parcels iter.Seq[*parcel]) {
	if b.channel == nil || b.channel.IsClosed() {
		if err := b.connect(ctx); err != nil {
			for first := range parcels {
				first.finish(fmt.Errorf("connect to RabbitMQ: %w", err))
				break
			}
			return
		}
	}
	defer closeWith(ctx, b.socket)()

	confirms := map[*parcel]*amqp.DeferredConfirmation{}
	for p := range parcels {
		confirm, err := b.publish(p.Event)
		if err != nil {
			p.finish(fmt.Errorf("publish to RabbitMQ: %w", err))
			break
		}
		confirms[p] = confirm
	}
	for _, confirm := range confirms {
		// A lost connection ends the wait too.
		confirm.Wait()
	}
	// The broker confirms a message that no queue took, but returns it first.
	returned := map[string]bool{}
	for range len(b.returns) {
		returned[(<-b.returns).MessageId] = true
	}
	unconfirmed := errors.New("RabbitMQ did not confirm the event")
	if len(b.closed) > 0 {
		unconfirmed = fmt.Errorf("%w: %w", unconfirmed, <-b.closed)
	}
	for p, confirm := range confirms {
		switch {
		case !confirm.Acked():
			p.finish(unconfirmed)
		case returned[p.ID]:
			p.finish(fmt.Errorf("no queue is bound to the exchange %s for %s", b.exchange, p.Type))
		default:
			p.finish(nil)
		}
	}
}

func (b *brokerSender) publish(e *Event) (*amqp.DeferredConfirmation, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	const mandatory, immediate = true, false
	return b.channel.PublishWithDeferredConfirm(b.exchange, string(e.Type), mandatory, immediate, amqp.Publishing{
		DeliveryMode: amqp.Persistent, ContentType: "application/json", MessageId: e.ID, Type: string(e.Type), Timestamp: e.Timestamp, Body: body,
	})
}

func (b *brokerSender) close() {
	// Nothing is in flight, so a goodbye that fails loses nothing.
	if b.connection != nil {
		_ = b.connection.CloseDeadline(time.Now().Add(time.Second))
	}
	if b.socket != nil {
		_ = b.socket.Close()
	}
	b.socket, b.connection, b.channel = nil, nil, nil
}
