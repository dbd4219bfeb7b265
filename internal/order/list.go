package order

import (
	"cmp"
	"context"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Filter narrows a list of orders. A zero field matches all.
type Filter struct {
	Number id.Order
	Buyer  id.Buyer
	Offer  id.Offer
	// Merchant matches the orders that have a line of theirs.
	Merchant id.Merchant
	Status   Status
	// From and Until bound when the order was made, as its id tells; Until is excluded.
	From, Until time.Time
}

// matches checks all but the time.
func (f Filter) matches(o Order) bool {
	return cmp.Or(f.Buyer, o.Buyer) == o.Buyer && cmp.Or(f.Offer, o.Offer) == o.Offer && cmp.Or(f.Status, o.Status) == o.Status &&
		(f.Merchant == 0 || o.Involves(f.Merchant))
}

// Holder is an offer that has unpaid orders.
type Holder struct {
	Offer id.Offer
	// Orders is how many it ever had, and Last is at or above the id of the newest.
	Orders    int
	Last      int64
	PayWithin time.Duration
}

// Holders finds the offers with unpaid orders, narrowed to a merchant or an
// offer if those are not zero, from the highest Last to the lowest.
type Holders func(context.Context, id.Merchant, id.Offer) ([]Holder, error)

// List lists orders, newest first. Whatever the filter, it reads little more than the page.
func List(ctx context.Context, q db.Querier, holders Holders, f Filter, page db.Page) (db.List[Order], error) {
	n := &newest{q: q, before: page.Before(), limit: page.Fetch()}
	if !f.From.IsZero() {
		n.from = id.FirstAt(f.From)
	}
	if !f.Until.IsZero() {
		n.before = min(n.before, id.FirstAt(f.Until))
	}
	if f.Buyer != 0 && f.Number == 0 {
		orders, err := f.sift(ctx, n)
		return db.Cut(page, orders, Key), err
	}
	if err := f.gather(ctx, n, holders); err != nil {
		return db.List[Order]{}, err
	}
	ids := db.Cut(page, n.ids, func(order int64) int64 { return order })
	orders, err := read(ctx, q, `WHERE id IN (?) ORDER BY id DESC`, db.In(ids.Items))
	// All of an offer's orders have one merchant: if the first is another's, so are the rest.
	if err != nil || len(orders) > 0 && f.Merchant != 0 && !orders[0].Involves(f.Merchant) {
		return db.List[Order]{}, err
	}
	// An order may have moved on since its id was read.
	return db.List[Order]{Items: slices.DeleteFunc(orders, func(o Order) bool { return !f.matches(o) }), Next: ids.Next}, nil
}

// sift goes through a buyer's orders, which are few.
func (f Filter) sift(ctx context.Context, n *newest) ([]Order, error) {
	var found []Order
	for before, chunk := n.before, n.limit; ; chunk = max(chunk, 512) {
		orders, err := ofBuyer(ctx, n.q, f.Buyer, before, chunk)
		if err != nil {
			return nil, err
		}
		for _, o := range orders {
			if before = int64(o.ID); before >= n.from && f.matches(o) {
				found = append(found, o)
			}
		}
		if len(orders) < chunk || len(found) >= n.limit || before < n.from {
			return found, nil
		}
	}
}

func (f Filter) gather(ctx context.Context, n *newest, holders Holders) error {
	statuses := []Status{f.Status}
	switch {
	case f.Number != 0:
		return n.take(ctx, `FROM orders WHERE id = ?`, f.Number)
	case f.Status != "":
	case f.Offer != 0:
		return n.take(ctx, `FROM orders`+n.q.UseIndex("orders_by_offer")+`WHERE offer_id = ?`, f.Offer)
	case f.Merchant != 0:
		statuses = []Status{Unpaid, Cancelled, Paid, Shipped, Completed, Refunded}
	default:
		return n.take(ctx, `FROM orders WHERE 1 = 1`)
	}
	if statuses[0] == Unpaid {
		offers, err := holders(ctx, f.Merchant, f.Offer)
		if err == nil {
			err = takeUnpaid(ctx, n, offers)
		}
		if err != nil {
			return err
		}
	}
	return takeListed(ctx, n, cmp.Or(int64(f.Offer), int64(f.Merchant)), statuses...)
}

// takeUnpaid reads unpaid flash orders by their offers. It looks back no further
// than an offer's time to pay, counted from the earliest deadline still to be met.
// An order that was given longer is listed instead; see Enlist.
func takeUnpaid(ctx context.Context, n *newest, offers []Holder) error {
	// Small offers share a query, which sorts at most so many orders.
	const maxOffers, maxOrders = 512, 4096
	earliest, err := db.Value[time.Time](ctx, n.q, `SELECT MIN(due_at) FROM orders`)
	for err == nil && len(offers) > 0 && offers[0].Last >= n.from {
		count, orders, longest := 1, offers[0].Orders, offers[0].PayWithin
		for ; count < min(len(offers), maxOffers) && orders+offers[count].Orders <= maxOrders; count++ {
			orders, longest = orders+offers[count].Orders, max(longest, offers[count].PayWithin)
		}
		err = n.takeFrom(ctx, id.FirstAt(earliest.Add(-longest)),
			`FROM orders`+n.q.UseIndex("orders_by_offer")+`WHERE offer_id IN (?) AND status = ?`,
			db.In(db.Keys(offers[:count], func(h Holder) id.Offer { return h.Offer })), Unpaid)
		offers = offers[count:]
	}
	return err
}
