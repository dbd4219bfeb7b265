package worker

import (
	"time"

	"flashmall/internal/shop"
)

// searchUpkeep are two jobs, so that the live index stays current while the next is built.
func searchUpkeep(s *shop.Shop) []Job {
	if !s.KeepsSearchIndex() {
		return nil
	}
	return []Job{
		{"follow changes into search", 200 * time.Millisecond, s.Search.Follow},
		{"build the search index", 100 * time.Millisecond, s.Search.Build},
	}
}
