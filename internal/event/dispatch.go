package event

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// restInRush is how long a turn stands back while claims are flowing, and then it takes
// just one batch. The rest comes first because a rush's first seconds are its peak.
const restInRush = 2 * time.Second

// ready is true of a receiver that may be sent to now. It takes the time twice.
const ready = `paused = 0 AND COALESCE(retry_at, 0) <= ? AND COALESCE(leased_until, 0) <= ?`

// Dispatch starts sending to each receiver that has something due, and waits for none of them.
func (s *Service) Dispatch(ctx context.Context) error {
	now := s.DB.Now()
	due, err := db.Values[id.Receiver](ctx, s.DB, `
		SELECT id FROM receivers WHERE kind IN (?) AND `+ready+` AND EXISTS (
			SELECT 1 FROM deliveries`+s.DB.UseIndex("deliveries_by_due")+`WHERE receiver_id = receivers.id AND due_at <= ?)`,
		db.In(slices.Collect(maps.Keys(s.senders))), now, now, now)
	if err != nil {
		return fmt.Errorf("find the deliveries that are due: %w", err)
	}
	for _, receiver := range due {
		if _, busy := s.serving.LoadOrStore(receiver, true); busy {
			continue
		}
		s.running.Go(func() {
			defer s.serving.Delete(receiver)
			if err := s.serve(s.life, receiver); err != nil && s.life.Err() == nil {
				s.Log.Error("deliveries are held up", "receiver", receiver, "error", err)
			}
		})
	}
	return nil
}

// serve takes turns at a receiver for as long as they are full.
func (s *Service) serve(ctx context.Context, receiver id.Receiver) error {
	for ctx.Err() == nil {
		for began := time.Now(); s.Rushing() && time.Since(began) < restInRush && ctx.Err() == nil; {
			time.Sleep(50 * time.Millisecond)
		}
		budget := turnEvents
		if s.Rushing() {
			budget = batchSize
		}
		t, err := s.begin(ctx, receiver)
		if errors.Is(err, fault.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		if more, err := t.play(ctx, budget); err != nil || !more {
			return err
		}
	}
	return nil
}
