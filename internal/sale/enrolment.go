package sale

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// EnrolmentID identifies an enrolment.
type EnrolmentID = id.ID[struct{ enrolment struct{} }]

// EnrolmentStatus is how far an enrolment has come.
type EnrolmentStatus string

// The statuses. An enrolment leaves the first once, except that it is withdrawn together with its sale.
const (
	EnrolmentPending   EnrolmentStatus = "pending"
	EnrolmentApproved  EnrolmentStatus = "approved"
	EnrolmentRejected  EnrolmentStatus = "rejected"
	EnrolmentWithdrawn EnrolmentStatus = "withdrawn"
)

// The refusals of enrolments.
var (
	ErrEnrolled         = fault.Conflict("already_enrolled", "this SKU is in the sale, or waits for a decision")
	ErrEnrolmentDecided = fault.Conflict("enrolment_decided", "the enrolment has already been decided or withdrawn")
)

// Enrolment is a merchant's request for an offer. It holds no stock until it is approved.
type Enrolment struct {
	ID            EnrolmentID     `json:"id"`
	Sale          id.Sale         `json:"sale_id"`
	SKU           id.SKU          `json:"sku_id"`
	Merchant      id.Merchant     `json:"merchant_id"`
	Price         money.Amount    `json:"price"`
	Quota         int             `json:"quota"`
	LimitPerBuyer int             `json:"limit_per_buyer"`
	Status        EnrolmentStatus `json:"status" enum:"pending,approved,rejected,withdrawn"`
	Reason        string          `json:"reason,omitempty"`
	Offer         id.Offer        `json:"offer_id,omitzero"`
	CreatedAt     time.Time       `json:"created_at"`
	DecidedAt     time.Time       `json:"decided_at,omitzero"`
}

const (
	enrolmentColumns = "id, sale_id, sku_id, merchant_id, price, quota, limit_per_buyer, status, reason, offer_id, created_at, decided_at"
	selectEnrolments = `SELECT ` + enrolmentColumns + ` FROM enrolments `
)

func (e *Enrolment) fields() []any {
	return []any{&e.ID, &e.Sale, &e.SKU, &e.Merchant, &e.Price, &e.Quota, &e.LimitPerBuyer, &e.Status, &e.Reason, &e.Offer, &e.CreatedAt, &e.DecidedAt}
}

// Enrol adds pending enrolments to a locked sale, and fills in their ids.
func Enrol(ctx context.Context, tx *db.Tx, enrolments []Enrolment) error {
	var rows []any
	for i := range enrolments {
		e := &enrolments[i]
		e.ID, e.Status, e.CreatedAt = EnrolmentID(tx.NewID()), EnrolmentPending, tx.Now()
		rows = append(rows, e.ID, e.Sale, e.SKU, e.Merchant, e.Price, e.Quota, e.LimitPerBuyer, e.Status, e.Reason, e.Offer, e.CreatedAt, e.DecidedAt)
	}
	if err := tx.Insert(ctx, "enrolments ("+enrolmentColumns+")", rows...); err != nil {
		return fmt.Errorf("add enrolments: %w", err)
	}
	return nil
}

// Enrolled returns those of the SKUs that have an offer or a pending enrolment in a sale.
func Enrolled(ctx context.Context, q db.Querier, sale id.Sale, skus []id.SKU) ([]id.SKU, error) {
	return db.Values[id.SKU](ctx, q, `
		SELECT sku_id FROM offers WHERE sale_id = ? AND sku_id IN (?)
		UNION SELECT sku_id FROM enrolments WHERE sale_id = ? AND sku_id IN (?) AND status = ?`,
		sale, db.In(skus), sale, db.In(skus), EnrolmentPending)
}

// GetEnrolment reads one enrolment.
func GetEnrolment(ctx context.Context, q db.Querier, enrolment EnrolmentID) (Enrolment, error) {
	return db.One(ctx, q, (*Enrolment).fields, selectEnrolments+`WHERE id = ?`, enrolment)
}

// SaveDecision stores the status, reason and offer of an enrolment whose sale is locked.
func (e *Enrolment) SaveDecision(ctx context.Context, tx *db.Tx) error {
	e.DecidedAt = tx.Now()
	return tx.Exec(ctx, `UPDATE enrolments SET status = ?, reason = ?, offer_id = ?, decided_at = ? WHERE id = ?`, e.Status, e.Reason, e.Offer, e.DecidedAt, e.ID)
}

// EnrolmentFilter narrows a list. Each field may be empty.
type EnrolmentFilter struct {
	Sale     id.Sale
	Merchant id.Merchant
	Status   EnrolmentStatus
}

// Enrolments lists enrolments, newest first.
func Enrolments(ctx context.Context, q db.Querier, f EnrolmentFilter, page db.Page) (db.List[Enrolment], error) {
	where, args := `id < ?`, []any{page.Before()}
	narrow := func(given bool, column string, value any) {
		if given {
			where, args = where+` AND `+column+` = ?`, append(args, value)
		}
	}
	narrow(f.Sale != 0, "sale_id", f.Sale)
	narrow(f.Merchant != 0, "merchant_id", f.Merchant)
	narrow(f.Status != "", "status", f.Status)
	found, err := db.All(ctx, q, (*Enrolment).fields, selectEnrolments+`WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, page.Fetch())...)
	return db.Cut(page, found, func(e Enrolment) EnrolmentID { return e.ID }), err
}
