package worker

import (
	"time"

	"flashmall/internal/guard"
)

// guardUpkeep keeps a node's blocks, gates and puzzles current.
func guardUpkeep(g *guard.Guard) []Job {
	return []Job{
		{"refresh blocks", 250 * time.Millisecond, Whole(g.Blocks.Refresh)},
		{"prune blocks", 10 * time.Minute, g.Blocks.Prune},
		{"forget idle gates", time.Minute, Whole(g.Tickets.Forget)},
		{"plan captchas", 2 * time.Second, Whole(g.Captchas.Plan)},
		{"draw a captcha", 100 * time.Millisecond, Whole(g.Captchas.Draw)},
	}
}
