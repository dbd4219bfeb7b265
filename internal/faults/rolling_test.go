package faults

import (
	"syscall"
	"testing"

	"flashmall/internal/db"
	"flashmall/internal/testbed"
)

func TestRushThroughARollingRestart(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		database, redis := testbed.SharedDatabase(t), ownRedis(t).URL()
		nodes := []*testbed.Shop{r.node("all", database, redis), r.node("all", database, redis)}
		r.run(func() {
			for _, node := range nodes {
				if code := node.Signal(syscall.SIGTERM); code != 0 {
					t.Errorf("a node stopped with the exit code %d", code)
				}
				testbed.Check(t, node.Start())
			}
		})

		stored, err := db.Open(t.Context(), db.Options{URL: database, ReadOnly: true})
		testbed.Check(t, err)
		defer stored.Close()
		if lost, err := db.Value[int](t.Context(), stored, `SELECT COUNT(*) FROM lost_claims WHERE code <> 'sold_out'`); lost > 0 || err != nil {
			t.Errorf("%d accepted claims were dropped: %v", lost, err)
		}
	})
}
