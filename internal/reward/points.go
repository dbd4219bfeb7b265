package reward

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// ErrPointsUnavailable refuses to take more points than a buyer has.
var ErrPointsUnavailable = fault.Conflict("points_unavailable", "there are not that many points")

// Kind is why points changed.
type Kind string

// The kinds of entry.
const (
	Earned   Kind = "earned"
	Spent    Kind = "spent"
	Returned Kind = "returned"
	Revoked  Kind = "revoked"
	Adjusted Kind = "adjusted"
)

// PointEntry is one change of a buyer's points.
type PointEntry struct {
	id        int64
	Buyer     id.Buyer     `json:"-"`
	Order     id.Order     `json:"order_id,omitzero"`
	Kind      Kind         `json:"kind" enum:"earned,spent,returned,revoked,adjusted"`
	Delta     money.Points `json:"delta"`
	Reason    string       `json:"reason,omitempty" doc:"The operator's words, for an adjustment."`
	CreatedAt time.Time    `json:"created_at"`
}

// Balance is a buyer's points. At most one of the two is above 0.
type Balance struct {
	Points money.Points `json:"points"`
	Owed   money.Points `json:"points_owed,omitempty" doc:"Revoked after they were spent. The next points that come in settle them."`
}

// BalanceOf reads a buyer's points.
func BalanceOf(ctx context.Context, q db.Querier, who id.Buyer) (Balance, error) {
	net, err := db.Value[money.Points](ctx, q, `SELECT COALESCE((SELECT net FROM point_totals WHERE id = ?), 0)`, who)
	if err != nil {
		return Balance{}, fmt.Errorf("read the points of buyer %s: %w", who, err)
	}
	return balance(net), nil
}

func balance(net money.Points) Balance { return Balance{Points: max(net, 0), Owed: max(-net, 0)} }

// Balances reads the points of those buyers who ever had any.
func Balances(ctx context.Context, q db.Querier, buyers []id.Buyer) (map[id.Buyer]Balance, error) {
	balances := map[id.Buyer]Balance{}
	return balances, db.Each(ctx, q, func(row db.Row) error {
		var who id.Buyer
		var net money.Points
		err := row.Scan(&who, &net)
		balances[who] = balance(net)
		return err
	}, `SELECT id, net FROM point_totals WHERE id IN (?)`, db.In(buyers))
}

// Post makes changes that cannot be refused. It passes over those of no points.
func Post(ctx context.Context, tx *db.Tx, entries ...PointEntry) error {
	deltas := map[id.Buyer]money.Points{}
	for _, e := range entries {
		if e.Delta != 0 {
			deltas[e.Buyer] += e.Delta
		}
	}
	var rows []any
	for _, who := range slices.Sorted(maps.Keys(deltas)) {
		rows = append(rows, who, deltas[who])
	}
	if err := tx.Upsert(ctx, "point_totals (id, net)", "net = net + excluded.net", rows...); err != nil {
		return fmt.Errorf("change points: %w", err)
	}
	return record(ctx, tx, entries...)
}

// Withdraw makes a change whose delta is negative, unless the buyer has too few points.
func Withdraw(ctx context.Context, tx *db.Tx, e PointEntry) error {
	changed, err := tx.Update(ctx, `UPDATE point_totals SET net = net + ? WHERE id = ? AND net >= ?`, e.Delta, e.Buyer, -e.Delta)
	if err != nil {
		return fmt.Errorf("take points from buyer %s: %w", e.Buyer, err)
	}
	if changed == 0 {
		return ErrPointsUnavailable
	}
	return record(ctx, tx, e)
}

func record(ctx context.Context, tx *db.Tx, entries ...PointEntry) error {
	var rows []any
	for _, e := range entries {
		if e.Delta != 0 {
			rows = append(rows, tx.NewID(), e.Buyer, e.Order, e.Kind, e.Delta, e.Reason, tx.Now())
		}
	}
	if err := tx.Insert(ctx, "point_entries (id, buyer_id, order_id, kind, delta, reason, created_at)", rows...); err != nil {
		return fmt.Errorf("write the points ledger: %w", err)
	}
	return nil
}

// Ledger lists the changes of a buyer's points, newest first.
func Ledger(ctx context.Context, q db.Querier, who id.Buyer, page db.Page) (db.List[PointEntry], error) {
	entries, err := db.All(ctx, q, func(e *PointEntry) []any { return []any{&e.id, &e.Order, &e.Kind, &e.Delta, &e.Reason, &e.CreatedAt} },
		`SELECT id, order_id, kind, delta, reason, created_at FROM point_entries WHERE buyer_id = ? AND id < ? ORDER BY id DESC LIMIT ?`,
		who, page.Before(), page.Fetch())
	return db.Cut(page, entries, func(e PointEntry) int64 { return e.id }), err
}
