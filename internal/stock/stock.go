// Package stock counts each SKU's units, and keeps the ledger of their moves.
//
// Units only ever move from one place to another, so for every SKU
// received = available + held + sold + what its offers have, none negative.
package stock

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// MaxUnits bounds one change of stock or quota.
const MaxUnits = 1_000_000_000

// ErrOutOfStock refuses a move of more units than there are.
var ErrOutOfStock = fault.Conflict("out_of_stock", "there are not that many units")

// Level is where a SKU's units are, leaving out those in offers.
type Level struct {
	SKU       id.SKU
	Received  int
	Available int
	Held      int
	Sold      int
}

func (l *Level) fields() []any { return []any{&l.SKU, &l.Received, &l.Available, &l.Held, &l.Sold} }

const selectLevels = `SELECT id, received, available, held, sold FROM stock WHERE id IN (?) ORDER BY id`

// Turned announces the SKUs that have run out of available units, or have some again.
const Turned outbox.Topic[[]id.SKU] = "stock.turned"

// Open starts the count of new SKUs, each with its opening units.
func Open(ctx context.Context, tx *db.Tx, units map[id.SKU]int) error {
	var rows []any
	var moves []Move
	for _, sku := range slices.Sorted(maps.Keys(units)) {
		if err := fault.Range("stock", units[sku], 0, MaxUnits); err != nil {
			return err
		}
		rows = append(rows, sku, units[sku], units[sku], 0, 0)
		moves = append(moves, Move{SKU: sku, From: Outside, To: Available, Quantity: units[sku], Reason: "opening stock"})
	}
	if err := tx.Insert(ctx, "stock (id, received, available, held, sold)", rows...); err != nil {
		return fmt.Errorf("open stock: %w", err)
	}
	return record(ctx, tx, moves)
}

// Levels reads the levels of those SKUs that exist.
func Levels(ctx context.Context, q db.Querier, skus []id.SKU) (map[id.SKU]*Level, error) {
	return levels(ctx, q, skus, "")
}

// Lock is Levels, kept unchanged until the commit.
func Lock(ctx context.Context, tx *db.Tx, skus []id.SKU) (map[id.SKU]*Level, error) {
	return levels(ctx, tx, skus, tx.ForUpdate())
}

// levels takes any number of SKUs, and reads them in id order.
func levels(ctx context.Context, q db.Querier, skus []id.SKU, lock string) (map[id.SKU]*Level, error) {
	const perStatement = 4096
	var found []Level
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(skus))), perStatement) {
		more, err := db.All(ctx, q, (*Level).fields, selectLevels+lock, db.In(some))
		if err != nil {
			return nil, fmt.Errorf("read stock: %w", err)
		}
		found = append(found, more...)
	}
	return db.ByKey(found, func(l Level) id.SKU { return l.SKU }), nil
}

// Apply makes the moves and enters them in the ledger. It leaves an offer's
// own counts to the caller, who holds that offer's lock.
func Apply(ctx context.Context, tx *db.Tx, moves []Move) error {
	changes := map[id.SKU]Level{}
	for _, m := range moves {
		change := changes[m.SKU]
		change.add(m.From, m.Offer, -m.Quantity)
		change.add(m.To, m.Offer, m.Quantity)
		if changes[m.SKU] = change; change == (Level{}) {
			delete(changes, m.SKU)
		}
	}
	skus := slices.Sorted(maps.Keys(changes))
	current, err := Lock(ctx, tx, skus)
	if err != nil {
		return err
	}
	var rows []any
	var turned []id.SKU
	for _, sku := range skus {
		level, change := current[sku], changes[sku]
		if level == nil {
			return fault.ErrNotFound
		}
		if level.Available+change.Available < 0 {
			return ErrOutOfStock.With("sku_id", sku).With("available", level.Available)
		}
		if (level.Available == 0) != (level.Available+change.Available == 0) && !sku.Rehearsed() {
			turned = append(turned, sku)
		}
		rows = append(rows, level.Received+change.Received, level.Available+change.Available,
			level.Held+change.Held, level.Sold+change.Sold, sku)
	}
	if err := tx.Overwrite(ctx, "stock", []string{"received", "available", "held", "sold"}, rows...); err != nil {
		return fmt.Errorf("move stock: %w", err)
	}
	if len(turned) > 0 {
		if err := Turned.Add(ctx, tx, turned); err != nil {
			return err
		}
	}
	return record(ctx, tx, moves)
}

func (l *Level) add(place Place, offer id.Offer, units int) {
	switch {
	case place == Outside:
		l.Received -= units
	case place == Available:
		l.Available += units
	case place == Held && offer == 0:
		l.Held += units
	case place == Sold && offer == 0:
		l.Sold += units
	}
}
