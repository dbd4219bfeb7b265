package rig

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/node"
)

// Inspect opens the shop's database for reading, until the scenario ends.
func (s *Shop) Inspect() *db.DB {
	store := node.Store{Data: s.store[1]}
	if s.MySQL != nil {
		store = node.Store{Database: s.store[1]}
	}
	database, err := store.Inspect(context.Background())
	s.b.Check(err)
	s.b.Cleanup(func() { _ = database.Close() })
	return database
}
