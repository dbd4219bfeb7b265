package order

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// Outcomes are what became of some orders.
type Outcomes struct {
	Orders    int          `json:"orders"`
	Unpaid    int          `json:"unpaid"`
	Paid      int          `json:"paid" doc:"Orders that were paid, refunded ones included."`
	Lapsed    int          `json:"lapsed" doc:"Orders that passed their deadline unpaid."`
	Cancelled int          `json:"cancelled" doc:"Orders that the buyer or the shop cancelled."`
	Revenue   money.Amount `json:"revenue" doc:"What the paid orders cost, before refunds."`
	Refunded  money.Amount `json:"refunded" doc:"The approved refunds."`
}

// Add adds other orders' outcomes.
func (o *Outcomes) Add(more Outcomes) {
	o.Orders += more.Orders
	o.Unpaid += more.Unpaid
	o.Paid += more.Paid
	o.Lapsed += more.Lapsed
	o.Cancelled += more.Cancelled
	o.Revenue += more.Revenue
	o.Refunded += more.Refunded
}

// OutcomesOf sums the orders of each offer.
func OutcomesOf(ctx context.Context, q db.Querier, offers []id.Offer) (map[id.Offer]Outcomes, error) {
	byOffer := map[id.Offer]Outcomes{}
	err := db.Each(ctx, q, func(row db.Row) error {
		var offer id.Offer
		var status Status
		var why Reason
		var some Outcomes
		var total money.Amount
		err := row.Scan(&offer, &status, &why, &some.Orders, &total, &some.Refunded)
		switch {
		case status == Unpaid:
			some.Unpaid = some.Orders
		case status != Cancelled:
			some.Paid, some.Revenue = some.Orders, total
		case why == ByDeadline:
			some.Lapsed = some.Orders
		default:
			some.Cancelled = some.Orders
		}
		some.Add(byOffer[offer])
		byOffer[offer] = some
		return err
	}, `SELECT offer_id, status, reason, COUNT(*), SUM(total), SUM(CASE WHEN paid_at IS NULL THEN 0 ELSE
			(SELECT COALESCE(SUM(r.amount), 0) FROM refund_requests r`+q.UseIndex("refund_requests_by_order")+`
			WHERE r.order_id = orders.id AND r.status = 'approved') END)
		FROM orders`+q.UseIndex("orders_by_offer")+`WHERE offer_id IN (?) GROUP BY offer_id, status, reason`, db.In(offers))
	if err != nil {
		return nil, fmt.Errorf("sum the offers' orders: %w", err)
	}
	return byOffer, nil
}

// PastLoss is a lost claim, as support sees it.
type PastLoss struct {
	Offer id.Offer
	Code  string
	At    time.Time
}

// LossesOf returns a buyer's latest lost claims.
func LossesOf(ctx context.Context, q db.Querier, buyer id.Buyer, limit int) ([]PastLoss, error) {
	return db.All(ctx, q, func(l *PastLoss) []any { return []any{&l.Offer, &l.Code, &l.At} },
		`SELECT offer_id, code, created_at FROM lost_claims WHERE buyer_id = ? ORDER BY id DESC LIMIT ?`, buyer, limit)
}
