package rush

import (
	"context"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/redis/rueidis"

	"flashmall/internal/id"
	"flashmall/internal/sale"
)

// Peek is Offer with no I/O. It returns nil for an offer that is not in memory.
func (r *Rush) Peek(offer id.Offer) *sale.Offer {
	if s, found := r.board.slots.GetEntryQuietly(offer); found {
		if v := s.Value.view.Load(); v != nil {
			return &v.Offer
		}
	}
	return nil
}

// Work returns how many claims wait in this node's memory, and how long it has spent on their transactions in all.
func (r *Rush) Work() (queued int, writing time.Duration) {
	r.queue.mu.Lock()
	queued = len(r.queue.owed) + r.queue.batches.Waiting()
	r.queue.mu.Unlock()
	for _, l := range r.lanes {
		queued += l.reservations.Waiting()
	}
	var durations dto.Metric
	_ = r.queue.writer.durations.Write(&durations) // A histogram always can.
	return queued, time.Duration(durations.GetHistogram().GetSampleSum() * float64(time.Second))
}

// Backlog counts the claims that wait in Redis.
func (r *Rush) Backlog(ctx context.Context) (claims int, err error) {
	for _, l := range r.lanes {
		err := l.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
			keys := l.keys()
			replies := client.DoMulti(ctx, client.B().Xlen().Key(keys[0]).Build(), client.B().Get().Key(keys[1]).Build())
			// As in the scripts, the count holds only while the stream has entries.
			entries, err := replies[0].AsInt64()
			if count, missing := replies[1].AsInt64(); entries > 0 && missing == nil {
				claims += int(count)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return claims, nil
}

// Drop forgets an offer that was erased. Other nodes do at their next Reload.
func (r *Rush) Drop(ctx context.Context, offer id.Offer) {
	r.board.slots.Invalidate(offer)
	if len(r.lanes) > 0 {
		_ = r.lanes.of(offer).forget(ctx, offer) // A copy that stays behind expires.
	}
}
