package staff

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
)

const firstLinkLife = 24 * time.Hour

// ErrDeadLink refuses a first operator.
var ErrDeadLink = fault.Forbidden("dead_link", "this link has been used, has run out or is not this shop's")

// HasOperator reports whether anyone can log in as an operator. Once true, it stays so.
func (s *Service) HasOperator() bool {
	for _, m := range s.current.Load().members {
		if m.operates() {
			return true
		}
	}
	return false
}

// FirstToken returns what AddFirst takes, on any node, for a day. All such tokens die with the first operator's creation.
func (s *Service) FirstToken() string { return s.firstLinks.Seal(s.db.Now().Add(firstLinkLife).Unix()) }

// AddFirst adds the shop's first operator, and logs them in.
func (s *Service) AddFirst(ctx context.Context, token string, p Person) (Login, error) {
	var expires [1]int64
	if !s.firstLinks.Open([]byte(token), expires[:]) || s.db.Now().Unix() >= expires[0] || s.HasOperator() {
		return Login{}, ErrDeadLink
	}
	prepared, err := s.prepare(ctx, p, Grant{Role: Operator})
	if err != nil {
		return Login{}, err
	}
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (Login, error) {
		operators, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM staff WHERE role = ?`, Operator)
		if err != nil {
			return Login{}, err
		}
		if operators > 0 {
			return Login{}, ErrDeadLink
		}
		m, err := insert(ctx, tx, prepared)
		if err != nil {
			return Login{}, err
		}
		return s.start(ctx, tx, m, m.passwordHash)
	})
}
