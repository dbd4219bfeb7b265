package order

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/outbox"
)

// RefundApproved is the outbox topic of an approved refund request.
const RefundApproved outbox.Topic[RefundRequest] = "order.refund_approved"

const requestColumns = "id, order_id, request_key, status, by_staff, reason, answer, restock, amount, shipping, points, points_revoked, created_at, decided_at"

func (r *RefundRequest) fields() []any {
	return []any{
		&r.ID, &r.Order, &r.Key, &r.Status, &r.ByStaff, &r.Reason, &r.Answer, &r.Restock,
		&r.Amount, &r.Shipping, &r.Points, &r.PointsRevoked, &r.CreatedAt, &r.DecidedAt,
	}
}

func requestKey(r RefundRequest) id.RefundRequest { return r.ID }

// AddRequest stores a planned refund of a locked order, and fills in its id.
func AddRequest(ctx context.Context, tx *db.Tx, r *RefundRequest) error {
	r.ID, r.CreatedAt = id.RefundRequest(tx.NewID()), tx.Now()
	err := tx.Insert(ctx, "refund_requests ("+requestColumns+")", r.ID, r.Order, r.Key, r.Status, r.ByStaff, r.Reason, r.Answer, r.Restock,
		r.Amount, r.Shipping, r.Points, r.PointsRevoked, r.CreatedAt, r.DecidedAt)
	if err != nil {
		return fmt.Errorf("request a refund of order %s: %w", r.Order, err)
	}
	if err := r.relist(ctx, tx); err != nil {
		return err
	}
	var rows []any
	for _, l := range r.Lines {
		rows = append(rows, r.ID, l.SKU, l.Quantity, l.Amount)
	}
	return tx.Insert(ctx, "refund_lines (request_id, sku_id, quantity, amount)", rows...)
}

// Decision is how a refund request ends.
type Decision struct {
	Status  RequestStatus
	Answer  string
	Restock bool
}

// Decide ends an open request of a locked order.
func (r *RefundRequest) Decide(ctx context.Context, tx *db.Tx, d Decision) error {
	r.Status, r.Answer, r.Restock, r.DecidedAt = d.Status, d.Answer, d.Restock, tx.Now()
	if err := r.relist(ctx, tx); err != nil {
		return err
	}
	err := tx.UpdateOne(ctx, `UPDATE refund_requests SET status = ?, answer = ?, restock = ?, decided_at = ? WHERE id = ? AND status = ?`,
		r.Status, r.Answer, r.Restock, r.DecidedAt, r.ID, Requested)
	if err != nil {
		return fmt.Errorf("decide refund request %s: %w", r.ID, err)
	}
	if r.Status != Approved {
		return nil
	}
	return RefundApproved.Add(ctx, tx, *r)
}

// GetRequest reads one refund request.
func GetRequest(ctx context.Context, q db.Querier, request id.RefundRequest) (RefundRequest, error) {
	return db.First(readRequests(ctx, q, `WHERE id = ?`, request))
}

// ListRequests lists refund requests, newest first. A merchant narrows it to those
// that name a line of theirs. An empty status matches all.
func ListRequests(ctx context.Context, q db.Querier, merchant id.Merchant, status RequestStatus, page db.Page) (db.List[RefundRequest], error) {
	var where db.Where
	if merchant == 0 {
		where.And(`id < ?`, page.Before())
		where.AndIf(status != "", `status = ?`, status)
	} else {
		ids, err := listedRequests(ctx, q, merchant, status, page)
		if err != nil {
			return db.List[RefundRequest]{}, err
		}
		where.And(`id IN (?)`, db.In(ids))
	}
	requests, err := readRequests(ctx, q, `WHERE`+where.String()+`ORDER BY id DESC LIMIT ?`, where.Args(page.Fetch())...)
	return db.Cut(page, requests, requestKey), err
}

func readRequests(ctx context.Context, q db.Querier, clauses string, args ...any) ([]RefundRequest, error) {
	requests, err := db.All(ctx, q, (*RefundRequest).fields, `SELECT `+requestColumns+` FROM refund_requests `+clauses, args...)
	if err != nil {
		return nil, fmt.Errorf("read refund requests: %w", err)
	}
	byID := db.ByKey(requests, requestKey)
	// A page of orders may have more requests than one statement takes arguments.
	for chunk := range slices.Chunk(db.Keys(requests, requestKey), 1024) {
		err := db.Each(ctx, q, func(row db.Row) error {
			var request id.RefundRequest
			var l RefundLine
			if err := row.Scan(&request, &l.SKU, &l.Quantity, &l.Amount); err != nil {
				return err
			}
			byID[request].Lines = append(byID[request].Lines, l)
			return nil
		}, `SELECT request_id, sku_id, quantity, amount FROM refund_lines WHERE request_id IN (?) ORDER BY request_id, sku_id`, db.In(chunk))
		if err != nil {
			return nil, fmt.Errorf("read refund lines: %w", err)
		}
	}
	return requests, nil
}
