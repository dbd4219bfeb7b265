package search

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/id"
)

// build is an index being filled, while the one before it still answers.
type build struct {
	*generation
	// head is where the feed was before the first document was read.
	head  int64
	after id.SKU
	Progress
	// filled means that only the changes since head remain.
	filled     bool
	reportedAt time.Time
}

// Build does a step towards an index of the wanted generation, if there is none,
// and reports whether there is more to do. Call it a few times a second, beside Follow.
func (s *Service) Build(ctx context.Context) (bool, error) {
	s.building.Lock()
	defer s.building.Unlock()
	wanted, live := s.seen.Load(), s.live.Load()
	if wanted == nil || !s.awake.Load() || live != nil && live.number == wanted.generation || time.Now().Before(s.retryAt) {
		return false, nil
	}
	if s.build != nil && s.build.number != wanted.generation {
		s.abandon()
	}
	progress, err := s.step(ctx, *wanted)
	if err != nil {
		s.abandon()
		s.retryAt = time.Now().Add(time.Second)
	}
	// Somebody may be watching a generation that was asked for while this node ran.
	if b := s.build; wanted.generation != s.first && (b == nil || time.Since(b.reportedAt) > 200*time.Millisecond) {
		if b != nil {
			b.reportedAt = time.Now()
		}
		return b != nil, errors.Join(err, s.report(ctx, wanted.generation, progress, b == nil && err == nil, err))
	}
	return s.build != nil, err
}

// step leaves s.build nil once the index is live.
func (s *Service) step(ctx context.Context, now state) (Progress, error) {
	b := s.build
	if b == nil {
		return s.begin(ctx, now)
	}
	if !b.filled {
		err := s.fill(ctx, b)
		return b.Progress, err
	}
	now, err := readState(ctx, s.db, "")
	if err != nil {
		return b.Progress, err
	}
	// A generation that has been overtaken must not remove its successor.
	if now.generation != b.number {
		s.seen.Store(&now)
		return b.Progress, nil
	}
	if more, err := s.advance(ctx, b.generation, now); more || err != nil {
		return b.Progress, err
	}

	s.following.Lock()
	defer s.following.Unlock()
	if err := b.publish(ctx); err != nil {
		return b.Progress, err
	}
	s.live.Store(b.generation)
	s.build, b.Done = nil, b.Total
	select {
	case <-s.ready:
	default:
		close(s.ready)
	}
	return b.Progress, nil
}

func (s *Service) begin(ctx context.Context, now state) (Progress, error) {
	total, err := s.source.Count(ctx)
	if err != nil {
		return Progress{}, err
	}
	opened, err := s.engine.open(ctx, now.generation)
	if err != nil {
		return Progress{}, err
	}
	s.build = &build{generation: &generation{opened, now.generation}, head: now.head, Progress: Progress{Total: total}}
	return s.build.Progress, nil
}

// fill copies one batch, unless another node has filled the index.
func (s *Service) fill(ctx context.Context, b *build) error {
	position, err := b.position(ctx, b.head)
	if b.filled = position != unfilled; b.filled || err != nil {
		return err
	}
	skus, err := s.source.After(ctx, b.after, batchSize)
	if err != nil {
		return err
	}
	if len(skus) == 0 {
		b.filled = true
		return b.reach(ctx, b.head)
	}
	b.after, b.Done = skus[len(skus)-1], min(b.Done+len(skus), b.Total)
	return s.copy(ctx, b, skus, b.head)
}

func (s *Service) abandon() {
	if s.build != nil {
		_ = s.build.close() // It is opened afresh or removed, and answers no search.
		s.build = nil
	}
}
