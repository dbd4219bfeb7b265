package live

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

const (
	reportTimeout = 25 * time.Second
	offersPerRead = 512
	// maxReportedOffers bounds the offers that a report lists. Its sums cover them all.
	maxReportedOffers = 200
	// The curve's steps begin at 10 ms and each is a fifth longer, to show both a rush and the payments after it.
	firstStep, stepGrowth = 10.0, 1.2
)

// Report is what a sale came to.
type Report struct {
	Sale  sale.Sale `json:"sale"`
	Final bool      `json:"final" doc:"The sale has ended and no order waits for payment. Only refunds can change the report now."`
	Crowd
	Result
	Units      sale.Totals   `json:"units"`
	Conversion Conversion    `json:"conversion"`
	Curve      []Step        `json:"curve" doc:"Units over the time since their offer opened."`
	Offers     []OfferResult `json:"offers" doc:"Up to 200, by revenue."`
	Audit      Verdict       `json:"audit"`
}

// Result is how a sale, or one of its offers, did.
type Result struct {
	order.Outcomes
	SoldOutAfter *int64 `json:"sold_out_after_ms" doc:"From the opening until no unit was free for the first time; for a sale, its slowest offer's. Null if that never happened."`
}

// OfferResult is how one offer did.
type OfferResult struct {
	ID    id.Offer `json:"id"`
	Title string   `json:"title"`
	Quota int      `json:"quota"`
	Sold  int      `json:"sold"`
	Result
}

// Conversion are shares from 0 to 1.
type Conversion struct {
	Won  float64 `json:"won" doc:"Of the claims, those that made an order."`
	Paid float64 `json:"paid" doc:"Of the orders, those that were paid."`
	Sold float64 `json:"sold" doc:"Of the quota, the units sold."`
}

// Step is a point of a sale's curve.
type Step struct {
	After int64 `json:"after_ms"`
	Taken int   `json:"taken" doc:"Units held or sold."`
	Sold  int   `json:"sold"`
}

// Report works a sale's report out from the books and the stored counts. For a
// sale that is final, it has the audit run unless that has been done since.
func (m *Monitor) Report(ctx context.Context, s sale.Sale) (Report, error) {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	r := Report{Sale: s, Offers: []OfferResult{}}
	course := course{}
	err := m.DB.Snapshot(ctx, func(q db.Querier) (err error) {
		r.Units, err = sale.TotalsOf(ctx, q, s.ID)
		for page := (db.Page{Limit: offersPerRead}); err == nil; {
			var offers db.List[sale.Offer]
			if offers, err = sale.OffersOf(ctx, q, s.ID, 0, page); err == nil {
				err = r.add(ctx, q, offers.Items, &course)
			}
			if page.Cursor = offers.Next; page.Cursor == 0 {
				break
			}
		}
		return err
	})
	if err != nil {
		return Report{}, err
	}
	if r.Crowd, err = m.crowdOf(ctx, s.ID, r.Units); err != nil {
		return Report{}, err
	}
	r.sumUp(course)
	r.Final = !m.DB.Now().Before(s.EndsAt) && r.Units.Closed == r.Units.Offers && r.Unpaid == 0

	r.Audit, err = m.Verdict(ctx, s)
	if err == nil && r.Final && !r.Audit.Pending && (r.Audit.CheckedAt.Before(s.EndsAt) || r.Audit.CheckedAt.Before(course.movedAt)) {
		r.Audit, err = m.AskForAudit(ctx, s)
	}
	return r, err
}

func (r *Report) add(ctx context.Context, q db.Querier, offers []sale.Offer, c *course) error {
	ids := db.Keys(offers, func(o sale.Offer) id.Offer { return o.ID })
	outcomes, err := order.OutcomesOf(ctx, q, ids)
	if err != nil {
		return err
	}
	runs := map[id.Offer]*run{}
	for _, offer := range ids {
		runs[offer] = &run{}
	}
	err = stock.Replay(ctx, q, db.Keys(offers, func(o sale.Offer) id.SKU { return o.SKU }), ids, func(e stock.Entry) {
		c.add(e, runs[e.Offer].add(e, r.Sale.StartsAt))
	})
	for _, o := range offers {
		r.Offers = append(r.Offers, OfferResult{
			ID: o.ID, Title: o.Title, Quota: o.Quota, Sold: o.Sold, Result: Result{Outcomes: outcomes[o.ID], SoldOutAfter: runs[o.ID].soldOutAfter},
		})
	}
	return err
}

func (r *Report) sumUp(c course) {
	slowest, all := int64(0), len(r.Offers) > 0
	for _, o := range r.Offers {
		r.Add(o.Outcomes)
		if all = all && o.SoldOutAfter != nil; all {
			slowest = max(slowest, *o.SoldOutAfter)
		}
	}
	if all {
		r.SoldOutAfter = &slowest
	}
	slices.SortStableFunc(r.Offers, func(a, b OfferResult) int { return cmp.Or(cmp.Compare(b.Revenue, a.Revenue), b.Orders-a.Orders) })
	r.Offers = r.Offers[:min(len(r.Offers), maxReportedOffers)]

	// A draw or a waitlist makes orders with no claim.
	share := func(part, of int) float64 { return float64(part) / float64(max(of, part, 1)) }
	r.Funnel.Paid = r.Paid
	r.Conversion = Conversion{Won: share(r.Orders, r.Funnel.Claims), Paid: share(r.Paid, r.Orders), Sold: share(r.Units.Sold, r.Units.Quota)}
	r.Curve = c.curve()
}

// run is one offer's way through its ledger.
type run struct {
	// openedAt is the sale's start, unless the offer was added later.
	openedAt     time.Time
	free         int
	soldOutAfter *int64
}

// add returns how many milliseconds after the opening the entry came.
func (r *run) add(e stock.Entry, startsAt time.Time) int64 {
	if r.openedAt.IsZero() {
		r.openedAt = time.UnixMilli(max(startsAt.UnixMilli(), e.CreatedAt.UnixMilli()))
	}
	after := max(e.CreatedAt.Sub(r.openedAt).Milliseconds(), 0)
	if r.free += gain(e, stock.Offered); r.free <= 0 && e.To == stock.Held && r.soldOutAfter == nil {
		r.soldOutAfter = &after
	}
	return after
}

func gain(e stock.Entry, place stock.Place) int {
	switch place {
	case e.To:
		return e.Quantity
	case e.From:
		return -e.Quantity
	}
	return 0
}

// course is what all of a sale's offers gained in each step.
type course struct {
	gains []Step
	// movedAt is when a unit last moved.
	movedAt time.Time
}

func (c *course) add(e stock.Entry, after int64) {
	if e.CreatedAt.After(c.movedAt) {
		c.movedAt = e.CreatedAt
	}
	held, sold := gain(e, stock.Held), gain(e, stock.Sold)
	if held == 0 && sold == 0 {
		return
	}
	step := int(math.Ceil(math.Log(max(float64(after)/firstStep, 1)) / math.Log(stepGrowth)))
	for len(c.gains) <= step {
		c.gains = append(c.gains, Step{After: int64(math.Round(firstStep * math.Pow(stepGrowth, float64(len(c.gains)))))})
	}
	c.gains[step].Taken += held + sold
	c.gains[step].Sold += sold
}

func (c *course) curve() []Step {
	steps := append([]Step{}, c.gains...)
	for i := 1; i < len(steps); i++ {
		steps[i].Taken += steps[i-1].Taken
		steps[i].Sold += steps[i-1].Sold
	}
	return steps
}
