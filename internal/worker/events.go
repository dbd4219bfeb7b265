package worker

import (
	"time"

	"flashmall/internal/event"
)

// eventSweeps deliver what the outbox's relay has queued.
func eventSweeps(events *event.Service) []Job {
	return []Job{
		{"dispatch events", 200 * time.Millisecond, Whole(events.Dispatch)},
		{"expire deliveries", time.Minute, events.Expire},
		{"measure the events' backlog", 5 * time.Second, Whole(events.Measure)},
	}
}
