package account

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

const (
	// pollOverlap covers a commit that lands late, and clocks that differ a little.
	pollOverlap = 15 * time.Second
	// keepFor outlasts every token that a revocation can concern.
	keepFor = TokenLife + time.Hour
)

// revocation kills one token, or with token 0 all of a buyer's below a generation.
type revocation struct {
	buyer      id.Buyer
	token      int64
	generation int64
	at         time.Time
}

type tokenName struct {
	buyer  id.Buyer
	number int64
}

// Logout names the sessions of a buyer that have ended: the one with the Number, and all below the Generation.
type Logout struct {
	Buyer      id.Buyer `json:"buyer_id"`
	Number     int64    `json:"number"`
	Generation int64    `json:"generation"`
}

// LoggedOut announces every revocation.
const LoggedOut outbox.Topic[Logout] = "account.logged_out"

type revocations struct {
	mu       sync.RWMutex
	tokens   map[tokenName]time.Time
	buyers   map[id.Buyer]revocation
	polledAt time.Time
}

func (r *revocations) has(session Session) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	_, dead := r.tokens[tokenName{session.Buyer, session.Number}]
	return dead || session.Generation < r.buyers[session.Buyer].generation
}

func (r *revocations) add(all ...revocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tokens == nil {
		r.tokens, r.buyers = map[tokenName]time.Time{}, map[id.Buyer]revocation{}
	}
	for _, one := range all {
		if one.token != 0 {
			r.tokens[tokenName{one.buyer, one.token}] = one.at
		} else if one.generation > r.buyers[one.buyer].generation {
			r.buyers[one.buyer] = one
		}
	}
}

func (s *Service) revoke(ctx context.Context, tx *db.Tx, r revocation) error {
	r.at = tx.Now()
	err := tx.Insert(ctx, "revocations (id, buyer_id, token_id, generation, created_at)", tx.NewID(), r.buyer, r.token, r.generation, r.at)
	if err != nil {
		return fmt.Errorf("revoke a token of buyer %s: %w", r.buyer, err)
	}
	tx.AfterCommit(func() { s.revoked.add(r) })
	return LoggedOut.Add(ctx, tx, Logout{Buyer: r.buyer, Number: r.token, Generation: r.generation})
}

// PollRevocations learns what other nodes have revoked since the last poll.
func (s *Service) PollRevocations(ctx context.Context) error {
	s.revoked.mu.RLock()
	since := s.revoked.polledAt.Add(-pollOverlap)
	s.revoked.mu.RUnlock()
	return s.loadRevocations(ctx, since)
}

// ReloadRevocations reads them all, which heals any that a poll missed, and forgets those whose tokens have expired.
func (s *Service) ReloadRevocations(ctx context.Context) error {
	oldest := s.db.Now().Add(-keepFor)
	s.revoked.mu.Lock()
	maps.DeleteFunc(s.revoked.tokens, func(_ tokenName, at time.Time) bool { return at.Before(oldest) })
	maps.DeleteFunc(s.revoked.buyers, func(_ id.Buyer, r revocation) bool { return r.at.Before(oldest) })
	s.revoked.mu.Unlock()
	return s.loadRevocations(ctx, oldest)
}

func (s *Service) loadRevocations(ctx context.Context, since time.Time) error {
	started := s.db.Now()
	found, err := db.All(ctx, s.db, func(r *revocation) []any { return []any{&r.buyer, &r.token, &r.generation, &r.at} },
		`SELECT buyer_id, token_id, generation, created_at FROM revocations WHERE created_at >= ?`, since)
	if err != nil {
		return fmt.Errorf("read revoked tokens: %w", err)
	}
	s.revoked.add(found...)
	s.revoked.mu.Lock()
	defer s.revoked.mu.Unlock()
	s.revoked.polledAt = started
	return nil
}

// PruneRevocations deletes some rows whose tokens have all expired, and reports whether there may be more.
func (s *Service) PruneRevocations(ctx context.Context) (bool, error) {
	return s.db.Prune(ctx, "revocations", "created_at", s.db.Now().Add(-keepFor))
}
