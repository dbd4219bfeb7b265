package event

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/outbox"
)

// batchSize is the most events in a delivery, whose outcomes column is as wide.
const batchSize = 512

// Listen has the relay queue deliveries for the messages about orders.
func (s *Service) Listen(relay *outbox.Relay) {
	ofOrders := func(orders []id.Order) []subject {
		return db.Keys(orders, func(o id.Order) subject { return subject{Order: int64(o)} })
	}
	listen(s, relay, order.Became(order.Unpaid), Placed, ofOrders)
	listen(s, relay, order.Became(order.Paid), Paid, ofOrders)
	listen(s, relay, order.Became(order.Cancelled), Cancelled, ofOrders)
	listen(s, relay, order.Dispatched, Shipped, func(d order.Dispatch) []subject {
		shipment := Shipment{Merchant: d.Merchant, Tracking: d.Tracking, Lines: d.Lines, Corrected: d.Corrected}
		return []subject{{Order: int64(d.Order), Key: d.ID, At: d.CreatedAt, Shipment: &shipment}}
	})
	listen(s, relay, order.RefundApproved, Refunded, func(r order.RefundRequest) []subject {
		refund := Refund{ID: r.ID, Lines: r.Lines, Amount: r.Amount, Shipping: r.Shipping, Points: r.Points, Restock: r.Restock, Reason: r.Reason}
		return []subject{{Order: int64(r.Order), Key: int64(r.ID), At: r.DecidedAt, Refund: &refund}}
	})
}

func listen[T any](s *Service, relay *outbox.Relay, topic outbox.Topic[T], t Type, subjectsOf func(T) []subject) {
	topic.HandleLazily(relay, func(ctx context.Context, tx *db.Tx, decode func() ([]T, error)) error {
		// They are read here, not remembered, so that a receiver misses nothing from the moment that any node adds it.
		receivers, err := readReceivers(ctx, tx, "")
		receivers = slices.DeleteFunc(receivers, func(r Receiver) bool { return !slices.Contains(r.Types, t) })
		if err != nil || len(receivers) == 0 {
			return err
		}
		payloads, err := decode()
		if err != nil {
			return err
		}
		return s.queue(ctx, tx, receivers, t, slices.Concat(db.Keys(payloads, subjectsOf)...))
	})
}

func (s *Service) queue(ctx context.Context, tx *db.Tx, receivers []Receiver, t Type, subjects []subject) error {
	var rows []any
	for batch := range slices.Chunk(subjects, batchSize) {
		encoded, err := json.Marshal(batch)
		if err != nil {
			return err
		}
		text := string(encoded)
		for _, r := range receivers {
			rows = append(rows, tx.NewID(), r.ID, t, Pending, len(batch), len(batch), tx.Now(), tx.Now(), tx.Now().Add(s.EventRetryFor), text)
		}
	}
	err := tx.Insert(ctx, "deliveries (id, receiver_id, event_type, status, events, unsent, created_at, due_at, expires_at, subjects)", rows...)
	if err != nil {
		return fmt.Errorf("queue %s events: %w", t, err)
	}
	return nil
}
