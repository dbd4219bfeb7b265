package payment

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/payment/alipay"
)

// The Alipay provider's name, and the path that its notifications are posted to.
const (
	AlipayName       = "alipay"
	AlipayNotifyPath = "/payments/alipay/notify"
)

// Alipay is the provider that takes money through Alipay. A payment's id is its trade's out_trade_no.
type Alipay struct {
	client *alipay.Client
	// checks holds a token for each buyer's check that is under way.
	checks chan struct{}

	now func() time.Time
	// These tell how this node's questions at deadlines have fared of late.
	failing           atomic.Bool
	answeredUnixMilli atomic.Int64
}

// NewAlipay reads the keys that the settings name.
func NewAlipay(settings alipay.Settings, now func() time.Time) (*Alipay, error) {
	client, err := alipay.New(settings, now)
	return &Alipay{client: client, checks: make(chan struct{}, maxCalls), now: now}, err
}

// Expiry implements Provider.
func (a *Alipay) Expiry(now, deadline time.Time) time.Time { return alipay.Expiry(now, deadline) }

// URL implements Provider.
func (a *Alipay) URL(_ context.Context, bill Bill) (string, error) {
	return a.client.URL(alipay.Page{
		Name: bill.ID.String(), Subject: bill.Subject, Amount: bill.Amount, Expires: bill.ExpiresAt, Mobile: bill.Mobile,
		NotifyURL: bill.Origin + AlipayNotifyPath, ReturnURL: bill.Origin + "/orders/" + bill.Order.String(),
	})
}

// Refund implements Provider.
func (a *Alipay) Refund(ctx context.Context, _ Payment, r Refund) error {
	return a.client.Refund(ctx, r.atAlipay(), r.Attempts > 1)
}

func (r *Refund) atAlipay() alipay.Refund {
	return alipay.Refund{Trade: r.Payment.String(), Name: r.ID.String(), Amount: r.Amount}
}

func (ps Providers) alipay() (*Alipay, error) {
	if a, enabled := ps[AlipayName].(*Alipay); enabled {
		return a, nil
	}
	return nil, notEnabled(AlipayName)
}

// Disconnect closes the providers' idle connections.
func (ps Providers) Disconnect() {
	if a, err := ps.alipay(); err == nil {
		a.client.Disconnect()
	}
}

// Notified verifies a notification of Alipay's. It returns the payment that the caller must capture, if any.
func (ps Providers) Notified(ctx context.Context, database *db.DB, body []byte) (*Payment, error) {
	a, err := ps.alipay()
	if err != nil {
		return nil, err
	}
	if len(body) > alipay.MaxNotification {
		return nil, fault.ErrTooLarge
	}
	trade, err := a.client.Notification(body)
	if err != nil {
		return nil, fault.ErrInvalid.Saying(err.Error())
	}
	return match(ctx, database, trade)
}

// match returns the payment that a trade newly pays, if any. Money that fits no payment becomes an incident.
// A trade that is not paid changes nothing, because such news may arrive after the news of its payment.
func match(ctx context.Context, database *db.DB, t alipay.Trade) (*Payment, error) {
	if t.Status != alipay.Paid {
		return nil, nil
	}
	named, _ := id.Parse[id.Payment](t.Name) // Another shop's number gives 0, which names nothing.
	p, err := Get(ctx, database, named)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return nil, err
	}
	stray := Incident{Provider: AlipayName, Trade: t.Name, Reference: t.Reference, Amount: t.Amount}
	if p.Provider == AlipayName && p.ID.String() == t.Name {
		stray.Payment, stray.Order = p.ID, p.Order
	}
	switch {
	case t.Foreign != "":
		stray.Kind, stray.Detail = WrongAccount, "paid to "+t.Foreign
	case stray.Payment == 0:
		stray.Kind, stray.Detail = UnknownPayment, "the shop has no payment of this number"
	case t.Amount != p.Amount:
		stray.Kind, stray.Detail = WrongAmount, fmt.Sprintf("%s was paid, and %s was asked for", t.Amount.Yuan(), p.Amount.Yuan())
	case p.CapturedAt.IsZero():
		p.Reference = t.Reference
		return &p, nil
	case t.Reference != p.Reference:
		stray.Kind, stray.Detail = UnknownPayment, "the payment was already made by trade "+p.Reference
	default:
		return nil, nil
	}
	return nil, database.Write(ctx, stray.report)
}
