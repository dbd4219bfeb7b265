package payment

import (
	"context"
	"errors"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/payment/alipay"
)

// Action is something that a person does about an incident.
type Action string

// The actions.
const (
	// Retry has the provider called now, instead of after the backoff.
	Retry Action = "retry"
	// SendBack refunds money that fits no payment.
	SendBack Action = "refund"
	// MarkRefunded says that a refund's money went back some other way, and stops its tries.
	MarkRefunded Action = "mark-refunded"
	// Dismiss says that nothing more is to be done.
	Dismiss Action = "dismiss"
)

// The refusals of an action.
var (
	ErrNotOffered   = fault.Conflict("action_unavailable", "this cannot be done about the incident, or no longer")
	ErrRefundFailed = fault.Conflict("refund_failed", "the provider has not made the refund")
)

// actions never offers to dismiss a refund, which is money that a buyer is owed.
func (i Incident) actions() []Action {
	switch {
	case i.Outcome != "":
		return []Action{}
	case i.Kind == RefundFailing:
		return []Action{Retry, MarkRefunded}
	case i.Kind == Unconfirmed:
		return []Action{Retry, Dismiss}
	case i.Kind == WrongAccount:
		return []Action{Dismiss}
	}
	return []Action{SendBack, Dismiss}
}

// Act does something about an incident, and succeeds again when repeated. It returns the incident as it then is.
func (ps Providers) Act(ctx context.Context, database *db.DB, target IncidentID, action Action, note string) (Incident, error) {
	if err := fault.OptionalText("note", note, 200); err != nil {
		return Incident{}, err
	}
	read := func() (Incident, error) { return db.First(readIncidents(ctx, database, `WHERE id = ?`, target)) }
	i, err := read()
	outcome := map[Action]Outcome{Retry: Settled, SendBack: Refunded, MarkRefunded: RefundedByHand, Dismiss: Dismissed}[action]
	switch {
	case err != nil || i.Outcome == outcome:
		return i, err
	case !slices.Contains(i.Actions, action):
		return i, ErrNotOffered
	case action == SendBack:
		if err := ps.sendBack(ctx, i); err != nil {
			return i, ErrRefundFailed.Saying(ErrRefundFailed.Message + ": " + err.Error())
		}
	}
	err = database.Write(ctx, func(ctx context.Context, tx *db.Tx) (err error) {
		switch table, row := i.retried(); {
		case action == Retry:
			return tx.Exec(ctx, `UPDATE `+table+` SET due_at = ? WHERE id = ? AND due_at IS NOT NULL`, tx.Now(), row)
		case i.Kind == RefundFailing:
			err = markMade(ctx, tx, i.Refund)
		case i.Kind == Unconfirmed:
			err = stopAsking(ctx, tx, i.Payment)
		}
		if err != nil {
			return err
		}
		return i.resolve(ctx, tx, outcome, note)
	})
	if err != nil {
		return i, err
	}
	return read()
}

// sendBack refunds a stray trade under the incident's id, so that repeating it sends the money once.
func (ps Providers) sendBack(ctx context.Context, i Incident) error {
	a, err := ps.alipay()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	refund := alipay.Refund{Trade: i.Trade, Name: i.ID.String(), Amount: i.Amount}
	if sent, err := a.client.Refunded(ctx, refund); err != nil || sent == i.Amount {
		return err
	}
	// The trade under this number may be another than the one reported, and may have paid an order.
	switch t, err := a.client.Query(ctx, i.Trade); {
	case err != nil:
		return err
	case t.Status != alipay.Paid || t.Reference != i.Reference || t.Amount != i.Amount:
		return errors.New("it has no paid trade of these numbers and this amount")
	}
	return a.client.Refund(ctx, refund, false)
}
