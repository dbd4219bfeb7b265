package checkout

import (
	"context"
	"math"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// history is what some buyers have already done on some offers.
type history struct {
	records  map[order.Identity]order.Record
	holdings map[holder]holding
}

type holder struct {
	offer id.Offer
	buyer id.Buyer
}

type holding struct {
	units  int
	latest id.Order
}

func readHistory(ctx context.Context, q db.Querier, offers map[id.Offer]*sale.Offer, claims []Claim) (history, error) {
	first, last, withLosses := id.Offer(math.MaxInt64), id.Offer(0), false
	for _, o := range offers {
		first, last, withLosses = min(first, o.ID), max(last, o.ID), withLosses || o.LostClaims > 0
	}
	records, err := order.Records(ctx, q, distinct(claims, func(c Claim) int64 { return int64(c.Buyer) }), first, last, withLosses)
	h := history{
		records:  make(map[order.Identity]order.Record, len(records)+len(claims)),
		holdings: make(map[holder]holding, len(records)+len(claims)),
	}
	for _, r := range records {
		h.add(r)
	}
	return h, err
}

func (h history) add(r order.Record) Outcome {
	h.records[r.Identity] = r
	if r.Holding > 0 {
		who := holder{r.Offer, r.Buyer}
		held := h.holdings[who]
		h.holdings[who] = holding{units: held.units + r.Holding, latest: max(held.latest, r.Order)}
	}
	return Outcome{Order: r.Order, Recorded: true}
}

// judge answers in this order: replay, limit, window, pause, stock. The zero Outcome is a win.
func (h history) judge(offer *sale.Offer, c Claim) Outcome {
	if offer == nil {
		return Outcome{Refusal: fault.ErrNotFound}
	}
	r, replayed := h.records[c.Identity]
	held := h.holdings[holder{c.Offer, c.Buyer}]
	outcome := Outcome{Order: r.Order, Recorded: replayed}
	switch {
	case r.Order != 0:
	case replayed:
		outcome.Refusal = sale.Loss(r.Code)
	case c.Abandoned:
		outcome.Refusal = sale.ErrLost
	default:
		outcome.Refusal = offer.Refusal(c.AcceptedAt, c.Quantity, held.units)
	}
	if outcome.Refusal == sale.ErrLimitReached && held.latest != 0 {
		outcome.Refusal = outcome.Refusal.With("order_id", held.latest)
	}
	return outcome
}
