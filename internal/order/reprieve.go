package order

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Overdue reports whether an order is past its deadline, and stays unpaid only by a reprieve.
func (o *Order) Overdue() bool { return o.Status == Unpaid && o.Reason == ByDeadline }

// Reprieve marks locked, unpaid orders overdue, and has them lapse later. That takes
// them out of the sweep's way, so however many wait, the others lapse at full speed.
func Reprieve(ctx context.Context, tx *db.Tx, orders []id.Order, until time.Time) error {
	if len(orders) == 0 {
		return nil
	}
	if err := tx.Exec(ctx, `UPDATE orders SET reason = ?, due_at = ? WHERE id IN (?)`, ByDeadline, until, db.In(orders)); err != nil {
		return fmt.Errorf("reprieve orders: %w", err)
	}
	reprieved, err := Find(ctx, tx, orders...)
	if err != nil {
		return err
	}
	return Enlist(ctx, tx, reprieved...)
}
