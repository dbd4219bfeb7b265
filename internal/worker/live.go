package worker

import (
	"time"

	"flashmall/internal/live"
)

// liveUpkeep keeps a node's view of the others current, and its counts safe.
func liveUpkeep(m *live.Monitor) []Job {
	return []Job{
		{"share readings by redis", 500 * time.Millisecond, Whole(m.ShareByRedis)},
		{"share readings by sql", 500 * time.Millisecond, Whole(m.ShareBySQL)},
		{"save the counts of sales", 5 * time.Second, Whole(m.Save)},
	}
}
