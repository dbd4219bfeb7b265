package order

import (
	"context"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// LineKey is the claim key of the order for a place in a waitlist or a draw. No request's key is negative.
func LineKey(place int) int64 { return -int64(place) }

// Conduct is what a buyer has done with the flash orders that they raced for.
type Conduct struct {
	Unpaid int
	// Lapses are when orders of theirs lapsed.
	Lapses []time.Time
}

// Conducts reads the buyers' unpaid flash orders, and those that lapsed after a
// moment. Orders from a waitlist or a draw are left out.
func Conducts(ctx context.Context, q db.Querier, buyers []id.Buyer, after time.Time) (map[id.Buyer]Conduct, error) {
	shelves, err := Shelves(ctx, q)
	if err != nil {
		return nil, err
	}
	conducts := make(map[id.Buyer]Conduct, len(buyers))
	for some := range slices.Chunk(buyers, 512) {
		err := db.Each(ctx, q, func(row db.Row) error {
			var buyer id.Buyer
			var lapsed time.Time
			err := row.Scan(&buyer, &lapsed)
			c := conducts[buyer]
			if lapsed.IsZero() {
				c.Unpaid++
			} else {
				c.Lapses = append(c.Lapses, lapsed)
			}
			conducts[buyer] = c
			return err
		}, `SELECT buyer_id, closed_at FROM orders`+q.UseIndex("orders_by_buyer")+`
			WHERE shelf IN (?) AND buyer_id IN (?) AND offer_id > 0 AND claim_key >= 0 AND (status = ? OR reason = ? AND closed_at > ?)`,
			shelves, db.In(some), Unpaid, ByDeadline, after)
		if err != nil {
			return nil, fmt.Errorf("read buyers' unpaid and lapsed orders: %w", err)
		}
	}
	return conducts, nil
}
