package search

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/db"
)

// Progress counts the SKUs of a rebuild.
type Progress struct{ Done, Total int }

// ErrNoBuilder means that no running node took up a rebuild. Each will when it starts.
var ErrNoBuilder = errors.New("no running node keeps a search index")

func (s *Service) newGeneration(ctx context.Context) (int64, error) {
	return db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (int64, error) {
		now, err := readState(ctx, tx, tx.ForUpdate())
		if err != nil {
			return 0, err
		}
		if err := tx.Exec(ctx, `DELETE FROM search_builds`); err != nil {
			return 0, err
		}
		// An id is never used twice, even by a database that was put back to a backup.
		next := tx.NewIDAfter(now.generation)
		return next, tx.Exec(ctx, `UPDATE search_state SET generation = ? WHERE id = 1`, next)
	})
}

func (s *Service) report(ctx context.Context, generation int64, p Progress, finished bool, failure error) error {
	why := ""
	if failure != nil {
		why = fmt.Sprintf("%.255s", failure)
	}
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Upsert(ctx, "search_builds (id, generation, done, total, finished, failure)",
			"generation = excluded.generation, done = excluded.done, total = excluded.total, finished = excluded.finished, failure = excluded.failure",
			s.self, generation, p.Done, p.Total, finished, why)
	})
}

// RebuildHere builds a new index in this process, which must not call Follow or Build.
func (s *Service) RebuildHere(ctx context.Context, show func(Progress)) error {
	if _, err := s.newGeneration(ctx); err != nil {
		return err
	}
	now, err := readState(ctx, s.db, "")
	for s.seen.Store(&now); err == nil && s.live.Load() == nil; {
		var progress Progress
		progress, err = s.step(ctx, now)
		if show(progress); s.seen.Load().generation != now.generation {
			return errOvertaken
		}
	}
	return err
}

var errOvertaken = errors.New("another rebuild has taken this one's place")

// RebuildOnNodes has every running node that keeps an index build a new one, and
// shows the slowest until all have. It waits so long for the first to begin.
func (s *Service) RebuildOnNodes(ctx context.Context, wait time.Duration, show func(Progress)) error {
	// Nodes look a few times a second, so after settle all have been heard from.
	const settle, stall = 1500 * time.Millisecond, time.Minute
	generation, err := s.newGeneration(ctx)
	if err != nil {
		return err
	}
	var shown Progress
	for began, moved := time.Now(), time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
		slowest, err := s.slowest(ctx, generation)
		switch {
		case err != nil:
			return err
		case slowest == nil && time.Since(began) > wait:
			return ErrNoBuilder
		case slowest == nil:
			continue
		case slowest.failure != "":
			return fmt.Errorf("a node failed, and will keep trying: %s", slowest.failure)
		case slowest.Progress != shown:
			shown, moved = slowest.Progress, time.Now()
			show(shown)
		}
		if slowest.finished && time.Since(began) > settle {
			return nil
		}
		if time.Since(moved) > stall {
			return errors.New("a node has stopped reporting; it will rebuild its index when it starts again")
		}
	}
}

type buildReport struct {
	Progress
	finished bool
	failure  string
}

// slowest returns the report that is worst off, or nil.
func (s *Service) slowest(ctx context.Context, generation int64) (*buildReport, error) {
	now, err := readState(ctx, s.db, "")
	if err == nil && now.generation != generation {
		err = errOvertaken
	}
	if err != nil {
		return nil, err
	}
	reports, err := db.All(ctx, s.db, func(r *buildReport) []any { return []any{&r.Done, &r.Total, &r.finished, &r.failure} },
		`SELECT done, total, finished, failure FROM search_builds WHERE generation = ? ORDER BY failure DESC, finished, done LIMIT 1`, generation)
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	return &reports[0], nil
}
