package bulk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"flashmall/internal/catalog"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/stock"
)

// How long an import may be silent before another node takes its holder for dead: until it is accepted, and after.
const (
	stagingLease  = 30 * time.Second
	acceptedLease = 5 * time.Second
)

var errUnfinished = fault.ErrBusy.Saying("the database stopped answering; the import will be either finished or undone by itself, and is safe to repeat")

// step is the part of an import that one transaction carries out.
type step struct {
	Upserts []catalog.Upsert `json:"upserts,omitempty"`
	// Opening is the stock of the new SKUs, by code.
	Opening map[string]int `json:"opening,omitempty"`
	Parcels []parcel       `json:"parcels,omitempty"`
}

// current is the shop's one import.
type current struct {
	holder   int64
	accepted bool
	dueAt    time.Time
}

func readCurrent(ctx context.Context, q db.Querier, lock string) (current, error) {
	return db.One(ctx, q, func(c *current) []any { return []any{&c.holder, &c.accepted, &c.dueAt} },
		`SELECT holder, accepted, due_at FROM imports WHERE id = 1`+lock)
}

// begin makes the caller's import the shop's one, once the one before has ended.
func (s *Service) begin(ctx context.Context) (holder int64, err error) {
	for began := time.Now(); time.Since(began) < patience; {
		holder, err := db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (int64, error) {
			holder := tx.NewID()
			return holder, tx.Insert(ctx, "imports (id, holder, accepted, due_at)", 1, holder, false, tx.Now().Add(stagingLease))
		})
		if !errors.Is(err, db.ErrDuplicate) {
			return holder, err
		}
		if more, err := s.adopt(ctx); err != nil {
			return 0, err
		} else if !more {
			time.Sleep(100 * time.Millisecond)
		}
	}
	return 0, errBusy
}

// stage stores the steps and reserves their codes, so that nothing can refuse them later. It then accepts the import.
func (s *Service) stage(ctx context.Context, holder int64, steps []step) error {
	hold := func(ctx context.Context, tx *db.Tx, accepted bool, lease time.Duration) error {
		err := tx.UpdateOne(ctx, `UPDATE imports SET accepted = ?, due_at = ? WHERE id = 1 AND holder = ?`, accepted, tx.Now().Add(lease), holder)
		if errors.Is(err, fault.ErrNotFound) {
			return fault.ErrBusy.Saying("the import stalled and was given up; nothing has changed")
		}
		return err
	}
	for _, one := range steps {
		content, err := json.Marshal(one)
		if err != nil {
			return err
		}
		err = s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
			if err := hold(ctx, tx, false, stagingLease); err != nil {
				return err
			}
			if err := catalog.Reserve(ctx, tx, slices.Collect(maps.Keys(one.Opening))); err != nil {
				return err
			}
			return tx.Insert(ctx, "import_steps (id, content)", tx.NewID(), string(content))
		})
		if err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return hold(ctx, tx, true, acceptedLease) })
}

// finish ends the caller's import, whose staging ended with cause.
func (s *Service) finish(ctx context.Context, holder int64, cause error) (skipped []int, err error) {
	for {
		done, err := s.advance(ctx, holder, true)
		switch {
		case err != nil && cause != nil && !errors.Is(cause, db.ErrUnclear):
			return nil, cause
		case errors.Is(err, db.ErrUnavailable):
			return nil, fmt.Errorf("%w: %w", errUnfinished, err)
		case err != nil:
			return nil, err
		case done.accepted:
			// A commit whose answer was lost has gone through.
			cause = nil
		}
		if skipped = append(skipped, done.skipped...); !done.more {
			return skipped, cause
		}
	}
}

// Sweep works on an import whose holder has died, and reports whether there is more to do.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	if _, err := readCurrent(ctx, s.db, ""); err != nil || !enter(s.turn) {
		return false, absent(err)
	}
	defer func() { <-s.turn }()
	return s.adopt(ctx)
}

func absent(err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}

// adopt is Sweep for the holder of the node's turn. With one node, any import that it finds is dead.
func (s *Service) adopt(ctx context.Context) (bool, error) {
	found, err := readCurrent(ctx, s.db, "")
	if err != nil || s.db.Shared() && s.db.Now().Before(found.dueAt) {
		return false, absent(err)
	}
	done, err := s.advance(ctx, found.holder, false)
	return done.more, err
}

type progress struct {
	accepted, more bool
	skipped        []int
}

// advance carries out one step of holder's import if that was accepted, and otherwise takes some of it away.
func (s *Service) advance(ctx context.Context, holder int64, own bool) (progress, error) {
	return db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (progress, error) {
		found, err := readCurrent(ctx, tx, tx.ForUpdate())
		if err != nil || found.holder != holder && found.holder != 0 {
			return progress{}, absent(err)
		}
		done := progress{accepted: found.accepted, more: true}
		if !found.accepted {
			// From here on a holder that was only slow cannot accept what is left.
			err = tx.Exec(ctx, `UPDATE imports SET holder = 0, due_at = ? WHERE id = 1`, tx.Now())
		} else if own {
			err = tx.Exec(ctx, `UPDATE imports SET due_at = ? WHERE id = 1`, tx.Now().Add(acceptedLease))
		}
		if err != nil {
			return done, err
		}
		var number int64
		var next step
		_, err = db.One(ctx, tx, func(*step) []any { return []any{&number, db.JSON(&next)} }, `SELECT id, content FROM import_steps ORDER BY id LIMIT 1`)
		switch {
		case errors.Is(err, fault.ErrNotFound):
			if done.more, err = catalog.Unreserve(ctx, tx); done.more || err != nil {
				return done, err
			}
			return done, tx.Exec(ctx, `DELETE FROM imports WHERE id = 1`)
		case err == nil && found.accepted:
			done.skipped, err = s.carryOut(ctx, tx, next)
		}
		if err != nil {
			return done, err
		}
		return done, tx.Exec(ctx, `DELETE FROM import_steps WHERE id = ?`, number)
	})
}

func (s *Service) carryOut(ctx context.Context, tx *db.Tx, one step) (skipped []int, err error) {
	if len(one.Parcels) > 0 {
		refused, err := s.checkout.ShipAll(ctx, tx, db.Keys(one.Parcels, func(p parcel) checkout.Parcel { return p.Parcel }))
		return db.Keys(refused, func(at int) int { return one.Parcels[at].Row }), err
	}
	added, err := s.checkout.Catalog.UpsertAll(ctx, tx, one.Upserts)
	if err != nil {
		return nil, err
	}
	units := map[id.SKU]int{}
	for code, sku := range added {
		units[sku] = one.Opening[code]
	}
	return nil, stock.Open(ctx, tx, units)
}
