package order

import (
	"slices"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

// The refusals of refunding.
var (
	ErrNotRefundable = fault.Conflict("not_refundable", "the order is not paid, or those units are already refunded")
	ErrRefundPending = fault.Conflict("refund_pending", "an earlier refund request is waiting for an answer")
	ErrRefundDecided = fault.Conflict("refund_decided", "the refund request has already ended another way")
	ErrNoSuchLine    = fault.Invalid("sku_id", "must name a line of the order")
)

// RequestStatus is where a refund request stands. All but Requested are final.
type RequestStatus string

// The statuses of a refund request.
const (
	Requested RequestStatus = "requested"
	Approved  RequestStatus = "approved"
	Rejected  RequestStatus = "rejected"
	Withdrawn RequestStatus = "withdrawn"
)

// Units is a quantity of one SKU.
type Units struct {
	SKU      id.SKU `json:"sku_id"`
	Quantity int    `json:"quantity"`
}

// RefundLine is some units of one line, and the money that was paid for them.
type RefundLine struct {
	Units
	Amount money.Amount `json:"amount"`
}

// RefundRequest is units of a paid order to be refunded. An order has one
// open at a time, so the amounts asked for are the amounts approved.
type RefundRequest struct {
	ID            id.RefundRequest `json:"id"`
	Order         id.Order         `json:"order_id"`
	Key           string           `json:"-"`
	Status        RequestStatus    `json:"status" enum:"requested,approved,rejected,withdrawn"`
	ByStaff       bool             `json:"by_staff"`
	Reason        string           `json:"reason,omitempty"`
	Answer        string           `json:"answer,omitempty" doc:"What staff told the buyer."`
	Restock       bool             `json:"restock" doc:"The units went back on sale."`
	Lines         []RefundLine     `json:"lines"`
	Amount        money.Amount     `json:"amount" doc:"The money that goes back, shipping included."`
	Shipping      money.Amount     `json:"shipping"`
	Points        money.Points     `json:"points" doc:"Spent points that go back."`
	PointsRevoked money.Points     `json:"points_revoked" doc:"Earned points that are taken back."`
	CreatedAt     time.Time        `json:"created_at"`
	DecidedAt     time.Time        `json:"decided_at,omitzero"`
	Partial       bool             `json:"partial,omitempty" doc:"It also names other merchants' lines, which are left out."`
}

// RefundedUnits counts each SKU's units in approved requests.
func (p Progress) RefundedUnits() map[id.SKU]int { return p.UnitsIn(Approved) }

// UnitsIn counts each line's units in the refund requests that have a status.
func (p Progress) UnitsIn(status RequestStatus) map[id.SKU]int {
	units := map[id.SKU]int{}
	for _, r := range p.Requests {
		if r.Status != status {
			continue
		}
		for _, l := range r.Lines {
			units[l.SKU] += l.Quantity
		}
	}
	return units
}

// Remaining returns the order's units that are not refunded.
func (p Progress) Remaining(o Order) []Units {
	var left []Units
	refunded := p.RefundedUnits()
	for _, l := range o.Lines {
		if quantity := l.Quantity - refunded[l.SKU]; quantity > 0 {
			left = append(left, Units{l.SKU, quantity})
		}
	}
	return left
}

// Refusal is why the order can take no new refund request, or nil.
func (p Progress) Refusal(o Order) error {
	if !slices.Contains(Refunded.sources(), o.Status) {
		return ErrNotRefundable
	}
	if i := slices.IndexFunc(p.Requests, func(r RefundRequest) bool { return r.Status == Requested }); i >= 0 {
		return ErrRefundPending.With("refund_request_id", p.Requests[i].ID)
	}
	return nil
}

// PlanRefund works out what refunding some units gives back. Each takes the
// next slice of its line's money and points, and shipping goes with the order's
// last unit, so an order's refunds add up to exactly what was paid.
func (p Progress) PlanRefund(o Order, units []Units) (RefundRequest, error) {
	if err := p.Refusal(o); err != nil {
		return RefundRequest{}, err
	}
	asked, err := tally(o, units)
	if err != nil {
		return RefundRequest{}, err
	}
	r := RefundRequest{Order: o.ID, Status: Requested}
	refunded, unitsLeft := p.RefundedUnits(), 0
	var moneyBefore money.Amount
	for _, l := range o.Lines {
		before := refunded[l.SKU]
		after := before + asked[l.SKU]
		if after > l.Quantity {
			return RefundRequest{}, ErrNotRefundable.With("sku_id", l.SKU).With("refundable", l.Quantity-before)
		}
		unitsLeft += l.Quantity - after
		moneyBefore += money.Share(l.Net(), before, l.Quantity)
		if after > before {
			line := RefundLine{Units{l.SKU, after - before}, money.Slice(l.Net(), before, after, l.Quantity)}
			r.Lines, r.Amount = append(r.Lines, line), r.Amount+line.Amount
			r.Points += money.Slice(l.Points, before, after, l.Quantity)
		}
	}
	r.PointsRevoked = money.Slice(o.PointsEarned, moneyBefore, moneyBefore+r.Amount, o.Total-o.Shipping)
	if unitsLeft == 0 {
		r.Shipping, r.Amount = o.Shipping, r.Amount+o.Shipping
	}
	return r, nil
}

// tally adds up the units asked for, by SKU.
func tally(o Order, units []Units) (map[id.SKU]int, error) {
	if len(units) == 0 {
		return nil, fault.Invalid("lines", "must not be empty; leave it out to refund all that is left")
	}
	asked := map[id.SKU]int{}
	for _, u := range units {
		i := slices.IndexFunc(o.Lines, func(l Line) bool { return l.SKU == u.SKU })
		if i < 0 {
			return nil, ErrNoSuchLine
		}
		if err := fault.Range("quantity", u.Quantity, 1, o.Lines[i].Quantity); err != nil {
			return nil, err
		}
		asked[u.SKU] += u.Quantity
	}
	return asked, nil
}
