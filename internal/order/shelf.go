package order

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Buyers come in no order, so in one index by buyer each order of a rush would
// rewrite a page of its own. That index is therefore divided into shelves. A rush
// fills a small new shelf every shelfSpan, and File later moves those orders to
// the main one. A search by buyer covers every shelf, so filing changes no answer.
const (
	mainShelf = 0
	shelfSpan = 64 * time.Millisecond
	// minShelved is the smallest batch that does not go straight to the main shelf.
	minShelved = 32
	// Filing waits until a rush has paused for fileAfter, or has filled maxShelves.
	fileAfter  = time.Second
	maxShelves = 128
	// fileChunk is about 10 ms of work.
	fileChunk = 512
)

func shelfAt(moment time.Time) int64 { return moment.UnixMilli() / shelfSpan.Milliseconds() }

// shelfFor is where a batch of this many orders goes.
func shelfFor(orders int, now time.Time) int64 {
	if orders < minShelved {
		return mainShelf
	}
	return shelfAt(now)
}

// shelves lists the main shelf, and then the others from the oldest. An order
// that exists by now stays on one of them.
func shelves(ctx context.Context, q db.Querier) ([]int64, error) {
	found := []int64{mainShelf}
	for {
		next, err := db.Values[int64](ctx, q,
			`SELECT shelf FROM orders`+q.UseIndex("orders_by_buyer")+`WHERE shelf > ? ORDER BY shelf LIMIT 1`, found[len(found)-1])
		if err != nil {
			return nil, fmt.Errorf("list the shelves of orders: %w", err)
		}
		if len(next) == 0 {
			return found, nil
		}
		found = append(found, next[0])
	}
}

// Shelves is the argument for "shelf IN (?)", which a query of orders_by_buyer needs beside its buyer_id.
func Shelves(ctx context.Context, q db.Querier) (any, error) {
	all, err := shelves(ctx, q)
	return db.In(all), err
}

// File moves some of a rush's orders to the main shelf, and reports whether there may be more.
func File(ctx context.Context, database *db.DB) (bool, error) {
	all, err := shelves(ctx, database)
	if err != nil || len(all) == 1 || len(all) <= maxShelves && all[len(all)-1] > shelfAt(database.Now().Add(-fileAfter)) {
		return false, err
	}
	some, err := db.Values[id.Order](ctx, database,
		`SELECT id FROM orders`+database.UseIndex("orders_by_buyer")+`WHERE shelf = ? LIMIT ?`, all[1], fileChunk)
	if err != nil {
		return false, fmt.Errorf("read a shelf of orders: %w", err)
	}
	return true, database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE orders SET shelf = ? WHERE id IN (?)`, mainShelf, db.In(some))
	})
}
