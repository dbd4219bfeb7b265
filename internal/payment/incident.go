package payment

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// IncidentID identifies an incident.
type IncidentID = id.ID[struct{ paymentIncident struct{} }]

// Kind is what an incident is about.
type Kind string

// The kinds of incident.
const (
	// WrongAmount money came for a payment that asked for another sum.
	WrongAmount Kind = "wrong_amount"
	// WrongAccount money went to another app or seller.
	WrongAccount Kind = "wrong_account"
	// UnknownPayment money came for no payment of the shop's.
	UnknownPayment Kind = "unknown_payment"
	// Unconfirmed is a payment that its provider keeps giving no answer on.
	Unconfirmed Kind = "unconfirmed"
	// RefundFailing is a refund that its provider keeps not making.
	RefundFailing Kind = "refund_failing"
)

// Outcome is how an incident ended.
type Outcome string

// The outcomes.
const (
	// Settled means that the provider came round, with no help from a person.
	Settled        Outcome = "settled"
	Refunded       Outcome = "refunded"
	RefundedByHand Outcome = "refunded_by_hand"
	Dismissed      Outcome = "dismissed"
)

// Incident is something about a payment that needs a person.
type Incident struct {
	ID         IncidentID   `json:"id"`
	Kind       Kind         `json:"kind" enum:"wrong_amount,wrong_account,unknown_payment,unconfirmed,refund_failing"`
	Provider   string       `json:"provider"`
	Trade      string       `json:"trade" doc:"The shop's number for the trade, as the provider has it (商户订单号)."`
	Reference  string       `json:"reference,omitempty" doc:"The provider's own number for it (支付宝交易号)."`
	Amount     money.Amount `json:"amount" doc:"The money in question."`
	Payment    id.Payment   `json:"payment_id,omitzero"`
	Order      id.Order     `json:"order_id,omitzero"`
	Refund     id.Refund    `json:"refund_id,omitzero"`
	Detail     string       `json:"detail" doc:"What does not match, or the provider's latest error."`
	CreatedAt  time.Time    `json:"created_at"`
	Actions    []Action     `json:"actions" enum:"retry,refund,mark-refunded,dismiss" doc:"What can be done now: POST to the incident's path and one of these."`
	Outcome    Outcome      `json:"outcome,omitempty" enum:"settled,refunded,refunded_by_hand,dismissed" doc:"Absent while it is open."`
	Note       string       `json:"note,omitempty"`
	ResolvedAt time.Time    `json:"resolved_at,omitzero"`
}

func readIncidents(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Incident, error) {
	incidents, err := db.All(ctx, q, func(i *Incident) []any {
		return []any{
			&i.ID, &i.Kind, &i.Provider, &i.Trade, &i.Reference, &i.Amount, &i.Payment, &i.Order, &i.Refund,
			&i.Detail, &i.CreatedAt, &i.Outcome, &i.Note, &i.ResolvedAt,
		}
	}, `SELECT id, kind, provider, trade, reference, amount, payment_id, order_id, refund_id, detail, created_at, outcome, note, resolved_at
		FROM payment_incidents `+clauses, args...)
	for at := range incidents {
		incidents[at].Actions = incidents[at].actions()
	}
	return incidents, err
}

// Incidents lists the open incidents, or the resolved ones, newest first.
func Incidents(ctx context.Context, q db.Querier, open bool, page db.Page) (db.List[Incident], error) {
	where := `WHERE outcome <> ''`
	if open {
		where = `WHERE outcome = ''`
	}
	incidents, err := readIncidents(ctx, q, where+` AND id < ? ORDER BY id DESC LIMIT ?`, page.Before(), page.Fetch())
	return db.Cut(page, incidents, func(i Incident) IncidentID { return i.ID }), err
}

func about(p Payment, kind Kind) Incident {
	return Incident{Kind: kind, Provider: p.Provider, Trade: p.ID.String(), Reference: p.Reference, Amount: p.Amount, Payment: p.ID, Order: p.Order}
}

func aboutRefund(p Payment, r Refund) Incident {
	i := about(p, RefundFailing)
	i.Refund, i.Amount = r.ID, r.Amount
	return i
}

func (i Incident) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, i.Kind, i.Provider, i.Trade, i.Reference, i.Amount, i.Refund)))
}

// report opens an incident, unless the same was reported before.
func (i Incident) report(ctx context.Context, tx *db.Tx) error {
	return i.save(ctx, tx, "detail = excluded.detail")
}

func (i Incident) save(ctx context.Context, tx *db.Tx, ifKnown string) error {
	detail := fmt.Sprintf("%.255s", strings.ToValidUTF8(i.Detail, "?"))
	err := tx.Upsert(ctx, "payment_incidents (id, fingerprint, kind, provider, trade, reference, amount, payment_id, order_id, refund_id, detail, created_at)",
		ifKnown, tx.NewID(), i.fingerprint(), i.Kind, i.Provider, i.Trade, i.Reference, i.Amount, i.Payment, i.Order, i.Refund, detail, tx.Now())
	if err != nil {
		return fmt.Errorf("report trade %s as %s: %w", i.Trade, i.Kind, err)
	}
	return nil
}

// retried names the row that the shop keeps trying, for the kinds of incident that have one.
func (i Incident) retried() (table string, row int64) {
	if i.Kind == RefundFailing {
		return "refunds", int64(i.Refund)
	}
	return "payments", int64(i.Payment)
}

// failed returns the cause of a failed try, and opens the incident once patience has run out.
func (i Incident) failed(ctx context.Context, database *db.DB, attempts int, cause error) error {
	if attempts < patience {
		return cause
	}
	i.Detail = cause.Error()
	table, row := i.retried()
	return errors.Join(cause, database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		// A notification or a person may have ended the matter during the call.
		pending, err := db.Values[int64](ctx, tx, `SELECT id FROM `+table+` WHERE id = ? AND due_at IS NOT NULL`+tx.ForUpdate(), row)
		if err != nil || len(pending) == 0 {
			return err
		}
		return i.save(ctx, tx, "detail = excluded.detail, outcome = '', resolved_at = NULL")
	}))
}

// resolve ends the incident, if there is one. The first outcome stays, unless money has moved since.
func (i Incident) resolve(ctx context.Context, tx *db.Tx, outcome Outcome, note string) error {
	guard := ` AND outcome = ''`
	if outcome == Refunded {
		guard = ""
	}
	return tx.Exec(ctx, `UPDATE payment_incidents SET outcome = ?, note = ?, resolved_at = ? WHERE fingerprint = ?`+guard,
		outcome, note, tx.Now(), i.fingerprint())
}
