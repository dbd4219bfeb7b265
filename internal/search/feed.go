package search

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

const (
	// batchSize is how many documents are read and stored at a time.
	batchSize = 1000
	feedPage  = 256
)

// errLost means that an index is gone, and must be opened and filled again.
var errLost = errors.New("the search index is gone")

// state is the feed's last position, and the generation that indexes should have.
type state struct{ head, generation int64 }

func readState(ctx context.Context, q db.Querier, lock string) (state, error) {
	return db.One(ctx, q, func(s *state) []any { return []any{&s.head, &s.generation} },
		`SELECT head, generation FROM search_state WHERE id = 1`+lock)
}

// ProductsChanged is the outbox's handler that has all SKUs of some products indexed again.
func ProductsChanged(ctx context.Context, tx *db.Tx, products [][]id.Product) error {
	return feed(ctx, tx, slices.Concat(products...), true)
}

// SKUsChanged is the outbox's handler that has some SKUs indexed again.
func SKUsChanged(ctx context.Context, tx *db.Tx, skus [][]id.SKU) error {
	return feed(ctx, tx, slices.Concat(skus...), false)
}

func feed[K ~int64](ctx context.Context, tx *db.Tx, changed []K, isProduct bool) error {
	now, err := readState(ctx, tx, tx.ForUpdate())
	if err != nil {
		return err
	}
	slices.Sort(changed)
	var rows []any
	for _, subject := range slices.Compact(changed) {
		now.head++
		rows = append(rows, subject, isProduct, now.head)
	}
	if err := tx.Upsert(ctx, "search_changes (id, is_product, position)", "position = excluded.position", rows...); err != nil {
		return fmt.Errorf("feed search: %w", err)
	}
	return tx.Exec(ctx, `UPDATE search_state SET head = ? WHERE id = 1`, now.head)
}

// Follow takes some changes into the index, and reports whether there are more.
// Call it a few times a second. With nothing new, it costs one small query.
func (s *Service) Follow(ctx context.Context) (bool, error) {
	s.following.Lock()
	defer s.following.Unlock()
	now, err := readState(ctx, s.db, "")
	if err != nil {
		return false, err
	}
	if err := s.notice(ctx, now); err != nil {
		return false, err
	}
	live := s.live.Load()
	if live == nil {
		return false, nil
	}
	more, err := s.advance(ctx, live, now)
	if errors.Is(err, errLost) {
		s.live.Store(nil)
		return false, live.close()
	}
	return more, err
}

// notice wakes the service when a rebuild is asked for, or when the catalog has
// grown too large to be indexed while the first search waits.
func (s *Service) notice(ctx context.Context, now state) error {
	const small = 200
	before := s.seen.Load()
	if before == nil {
		s.first = now.generation
	}
	if !s.awake.Load() && (before == nil || now != *before) {
		skus, err := s.source.After(ctx, 0, small+1)
		if err != nil {
			return err
		}
		if len(skus) > small || now.generation != s.first {
			s.awake.Store(true)
		}
	}
	s.seen.Store(&now)
	return nil
}

// advance takes one page of the feed into an index, and reports whether there is more.
func (s *Service) advance(ctx context.Context, g *generation, now state) (bool, error) {
	position, err := g.position(ctx, now.head)
	switch {
	case err != nil, position == now.head:
		return false, err
	case position == unfilled:
		return false, errLost
	case position > now.head:
		return false, s.checkAhead(ctx, g, position)
	}

	type change struct {
		subject, position int64
		isProduct         bool
	}
	changes, err := db.All(ctx, s.db, func(c *change) []any { return []any{&c.subject, &c.isProduct, &c.position} },
		`SELECT id, is_product, position FROM search_changes WHERE position > ? AND position <= ? ORDER BY position LIMIT ?`,
		position, now.head, feedPage)
	if err != nil {
		return false, err
	}
	var products []id.Product
	var skus []id.SKU
	for _, c := range changes {
		if position = c.position; c.isProduct {
			products = append(products, id.Product(c.subject))
		} else {
			skus = append(skus, id.SKU(c.subject))
		}
	}
	if len(changes) < feedPage {
		position = now.head
	}
	more, err := s.source.Of(ctx, products)
	if err != nil {
		return false, err
	}
	skus = append(skus, more...)
	slices.Sort(skus)
	for batch := range slices.Chunk(slices.Compact(skus), batchSize) {
		if err := s.copy(ctx, g, batch, now.head); err != nil {
			return false, err
		}
	}
	return position < now.head, g.reach(ctx, position)
}

func (s *Service) copy(ctx context.Context, to index, skus []id.SKU, head int64) error {
	documents, err := s.source.Read(ctx, skus)
	if err != nil {
		return err
	}
	return to.put(ctx, documents, head)
}

// checkAhead asks for a new generation if an index is still ahead of the feed
// at a second look, since then the database has been put back to a backup.
func (s *Service) checkAhead(ctx context.Context, g *generation, position int64) error {
	now, err := readState(ctx, s.db, "")
	if err == nil && position > now.head && now.generation == g.number {
		_, err = s.newGeneration(ctx)
	}
	return err
}
