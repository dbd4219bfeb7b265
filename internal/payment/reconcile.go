package payment

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"flashmall/internal/audit"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/payment/alipay"
)

// auditCalls is how many questions an audit has at the gateway at once, beside a shop that may be selling.
const auditCalls = 16

// comparison is the shop's books held against Alipay's answers.
type comparison struct {
	client *alipay.Client
	db     *db.DB

	mu                sync.Mutex
	payments, refunds audit.Result
}

// Reconcile asks Alipay about each payment that was started, paid or refunded since a time. It changes nothing on either side.
func Reconcile(ctx context.Context, database *db.DB, client *alipay.Client, since time.Time) ([]audit.Result, error) {
	var recent []id.Payment
	err := database.Snapshot(ctx, func(q db.Querier) (err error) {
		recent, err = db.Values[id.Payment](ctx, q, `SELECT id FROM payments WHERE provider = ? AND
			(created_at >= ? OR captured_at >= ? OR id IN (SELECT payment_id FROM refunds WHERE made_at >= ?)) ORDER BY id`, AlipayName, since, since, since)
		return err
	})
	if err != nil {
		return nil, err
	}
	c := &comparison{client: client, db: database, payments: audit.Result{
		Name: "gateway_payments", Rule: "Alipay holds the money of exactly the payments that the shop captured and has not refunded in full.", Rows: []map[string]string{},
	}, refunds: audit.Result{
		Name: "gateway_refunds", Rule: "Alipay has made each refund that the shop counts as made.", Rows: []map[string]string{},
	}}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(auditCalls)
	for _, payment := range recent {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := c.compare(running, payment); err != nil {
				return fmt.Errorf("payment %s: %w", payment, err)
			}
			return nil
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	return []audit.Result{c.payments, c.refunds}, err
}

// compare reads the payment before and after Alipay's answer, so that one captured in between is no fault.
func (c *comparison) compare(ctx context.Context, payment id.Payment) error {
	before, err := Get(ctx, c.db, payment)
	if err != nil {
		return err
	}
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	t, err := c.client.Query(call, payment.String())
	if err != nil {
		return err
	}
	p, err := Get(ctx, c.db, payment)
	if err != nil {
		return err
	}
	owed, err := c.compareRefunds(ctx, p)
	if err != nil {
		return err
	}
	switch captured := !p.CapturedAt.IsZero(); {
	case t.Status == alipay.Paid && captured && t.Amount == p.Amount && t.Reference == p.Reference:
	case t.Status != alipay.Paid && before.CapturedAt.IsZero():
	case t.Status == alipay.Closed && owed == p.Amount:
	default:
		c.fail(&c.payments, "payment_id", p.ID, "order_id", p.Order, "captured", captured, "amount", p.Amount, "trade_no", p.Reference,
			"alipay_status", t.Status, "alipay_amount", t.Amount, "alipay_trade_no", t.Reference)
	}
	return nil
}

// compareRefunds returns the sum of a payment's refunds, made or owed.
func (c *comparison) compareRefunds(ctx context.Context, p Payment) (sum money.Amount, err error) {
	refunds, err := db.All(ctx, c.db, (*Refund).fields, selectRefunds+`WHERE order_id = ? AND payment_id = ?`, p.Order, p.ID)
	if err != nil {
		return 0, err
	}
	for _, r := range refunds {
		if sum += r.Amount; r.MadeAt.IsZero() {
			continue
		}
		if err := c.compareRefund(ctx, p, r); err != nil {
			return 0, err
		}
	}
	return sum, nil
}

func (c *comparison) compareRefund(ctx context.Context, p Payment, r Refund) error {
	byHand, err := readIncidents(ctx, c.db, `WHERE fingerprint = ? AND outcome = ?`, aboutRefund(p, r).fingerprint(), RefundedByHand)
	if err != nil || len(byHand) > 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	sent, err := c.client.Refunded(ctx, r.atAlipay())
	if err == nil && sent != r.Amount {
		c.fail(&c.refunds, "refund_id", r.ID, "payment_id", p.ID, "order_id", p.Order, "amount", r.Amount, "alipay_amount", sent)
	}
	return err
}

func (c *comparison) fail(check *audit.Result, pairs ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	check.Fail(pairs...)
}
