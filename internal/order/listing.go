package order

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// wholeShop is the scope that holds every order. The others are merchants and offers, whose ids never meet.
const wholeShop = 0

// run is one stretch of the listings table: the ids of a scope that have a status.
type run struct {
	scope  int64
	status string
}

// runs is some ids for each run.
type runs map[run][]int64

func (s runs) put(scopes []int64, status string, row int64) {
	for _, scope := range scopes {
		s[run{scope, status}] = append(s[run{scope, status}], row)
	}
}

func merchantScopes(lines []Line) []int64 {
	return slices.Compact(slices.Sorted(slices.Values(db.Keys(lines, func(l Line) int64 { return int64(l.Merchant) }))))
}

func (o *Order) scopes() []int64 {
	scopes := append(merchantScopes(o.Lines), wholeShop)
	if o.Offer != 0 {
		scopes = append(scopes, int64(o.Offer))
	}
	return scopes
}

// Enlist puts unpaid orders, with their lines, in staff's lists. Every unpaid order needs
// it, except a flash order that is due when its offer says: List finds those by the offer.
func Enlist(ctx context.Context, tx *db.Tx, orders ...Order) error {
	added := runs{}
	for _, o := range orders {
		added.put(o.scopes(), string(Unpaid), int64(o.ID))
	}
	return rewrite(ctx, tx, nil, added)
}

// enlisted returns those of the orders that are listed as unpaid.
func enlisted(ctx context.Context, tx *db.Tx, orders []id.Order) ([]id.Order, error) {
	return db.Values[id.Order](ctx, tx, `SELECT id FROM listings WHERE scope = ? AND status = ? AND id IN (?)`, wholeShop, Unpaid, db.In(orders))
}

// relist follows locked orders, with their lines, to a new status.
func relist(ctx context.Context, tx *db.Tx, orders []Order, to Status) error {
	unpaid, err := enlisted(ctx, tx, db.Keys(orders, Key))
	if err != nil {
		return fmt.Errorf("read the list of unpaid orders: %w", err)
	}
	removed, added := runs{}, runs{}
	for _, o := range orders {
		if o.ID.Rehearsed() {
			continue
		}
		if len(o.Lines) == 0 {
			return fmt.Errorf("list order %s: its lines were not read", o.ID)
		}
		scopes := o.scopes()
		if o.Status != Unpaid || slices.Contains(unpaid, o.ID) {
			removed.put(scopes, string(o.Status), int64(o.ID))
		}
		added.put(scopes, string(to), int64(o.ID))
	}
	return rewrite(ctx, tx, removed, added)
}

// relist follows a request to its status, in the lists of the merchants whose lines it names.
func (r *RefundRequest) relist(ctx context.Context, tx *db.Tx) error {
	o, err := db.First(Find(ctx, tx, r.Order))
	if err != nil {
		return err
	}
	scopes := merchantScopes(slices.DeleteFunc(o.Lines, func(l Line) bool {
		return !slices.ContainsFunc(r.Lines, func(asked RefundLine) bool { return asked.SKU == l.SKU })
	}))
	removed, added := runs{}, runs{}
	if r.Status != Requested {
		removed.put(scopes, string(Requested), int64(r.ID))
	}
	added.put(scopes, string(r.Status), int64(r.ID))
	return rewrite(ctx, tx, removed, added)
}

func rewrite(ctx context.Context, tx *db.Tx, removed, added runs) error {
	for from, ids := range removed {
		if err := tx.Exec(ctx, `DELETE FROM listings WHERE scope = ? AND status = ? AND id IN (?)`, from.scope, from.status, db.In(ids)); err != nil {
			return fmt.Errorf("take off the list of %s: %w", from.status, err)
		}
	}
	var rows []any
	for to, ids := range added {
		for _, row := range ids {
			rows = append(rows, to.scope, to.status, row)
		}
	}
	if err := tx.Upsert(ctx, "listings (scope, status, id)", "scope = scope", rows...); err != nil {
		return fmt.Errorf("list by status: %w", err)
	}
	return nil
}

// newest gathers the highest ids in [from, before) out of several sources.
type newest struct {
	q            db.Querier
	from, before int64
	limit        int
	// ids run from high to low.
	ids []int64
}

// take reads one more source: "FROM ... WHERE ...", of a table with an id. Once
// there are enough ids, later sources are asked only for higher ones.
func (n *newest) take(ctx context.Context, source string, args ...any) error {
	return n.takeFrom(ctx, 0, source, args...)
}

// takeFrom is take for a source that has nothing below an id.
func (n *newest) takeFrom(ctx context.Context, lowest int64, source string, args ...any) error {
	found, err := db.Values[int64](ctx, n.q, `SELECT id `+source+` AND id >= ? AND id < ? ORDER BY id DESC LIMIT ?`,
		append(args, max(lowest, n.from), n.before, n.limit)...)
	if err != nil {
		return fmt.Errorf("list by id: %w", err)
	}
	n.ids = slices.Compact(slices.Sorted(slices.Values(append(n.ids, found...))))
	slices.Reverse(n.ids)
	if len(n.ids) >= n.limit {
		n.ids = n.ids[:n.limit]
		n.from = n.ids[n.limit-1]
	}
	return nil
}

// takeListed reads a scope's runs. Given in the order that rows pass through
// them, a row that moves meanwhile is met twice rather than missed.
func takeListed[S ~string](ctx context.Context, n *newest, scope int64, statuses ...S) error {
	for _, status := range statuses {
		if err := n.take(ctx, `FROM listings WHERE scope = ? AND status = ?`, scope, string(status)); err != nil {
			return err
		}
	}
	return nil
}

// listedRequests is the ids for a page of a merchant's refund requests. An empty status matches all.
func listedRequests(ctx context.Context, q db.Querier, merchant id.Merchant, status RequestStatus, page db.Page) ([]int64, error) {
	statuses := []RequestStatus{status}
	if status == "" {
		statuses = []RequestStatus{Requested, Approved, Rejected, Withdrawn}
	}
	n := newest{q: q, before: page.Before(), limit: page.Fetch()}
	err := takeListed(ctx, &n, int64(merchant), statuses...)
	return n.ids, err
}
