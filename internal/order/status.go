package order

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// Status is where an order stands.
type Status string

// The statuses.
const (
	Unpaid    Status = "unpaid"
	Paid      Status = "paid"
	Shipped   Status = "shipped"
	Completed Status = "completed"
	Cancelled Status = "cancelled"
	Refunded  Status = "refunded"
)

// sources is the state machine: the statuses from which an order can reach s.
func (s Status) sources() []Status {
	switch s {
	case Paid, Cancelled:
		return []Status{Unpaid}
	case Shipped:
		return []Status{Paid}
	case Completed:
		return []Status{Shipped}
	case Refunded:
		return []Status{Paid, Shipped, Completed}
	default:
		return nil
	}
}

// Reason is who or what cancelled an order.
type Reason string

// The reasons.
const (
	ByBuyer    Reason = "buyer"
	ByOperator Reason = "operator"
	ByDeadline Reason = "deadline"
)

// ErrNotUnpaid refuses what only an unpaid order allows.
var ErrNotUnpaid = fault.Conflict("not_unpaid", "the order is no longer waiting for payment")

// Became is the outbox topic of orders that reached a status.
func Became(status Status) outbox.Topic[[]id.Order] {
	return outbox.Topic[[]id.Order]("order." + status)
}

// Advance moves to a status those of the locked orders that can reach it, and
// returns them. Of several callers exactly one gets an order back, and that one
// deals with what the order held.
func Advance(ctx context.Context, tx *db.Tx, locked []Order, to Status, why Reason) ([]Order, error) {
	from := to.sources()
	moving := slices.DeleteFunc(slices.Clone(locked), func(o Order) bool { return !slices.Contains(from, o.Status) })
	if len(moving) == 0 {
		return nil, nil
	}
	set, args := "status = ?, reason = ?, due_at = NULL", []any{to, why}
	switch to {
	case Paid:
		set, args = set+", paid_at = ?", append(args, tx.Now())
	case Completed, Cancelled, Refunded:
		set, args = set+", closed_at = ?", append(args, tx.Now())
	default:
	}
	ids := db.Keys(moving, Key)
	// The guard is in the statement too, so that a caller without the lock fails instead of acting twice.
	changed, err := tx.Update(ctx, `UPDATE orders SET `+set+` WHERE id IN (?) AND status IN (?)`, append(args, db.In(ids), db.In(from))...)
	if err != nil {
		return nil, fmt.Errorf("mark orders %s: %w", to, err)
	}
	if int(changed) != len(ids) {
		return nil, fmt.Errorf("mark orders %s: %d of %d changed under their lock", to, len(ids)-int(changed), len(ids))
	}
	if err := relist(ctx, tx, moving, to); err != nil {
		return nil, err
	}
	return moving, announce(ctx, tx, to, ids)
}
