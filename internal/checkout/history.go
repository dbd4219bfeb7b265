package checkout

import (
	"context"
	"math"
	"slices"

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

// returningBuyers are those of the claims' buyers who may have a row on their locked offer.
func (b *books) returningBuyers(ctx context.Context, claims []Claim, claimants Claimants) ([]id.Buyer, error) {
	byOffer := map[id.Offer][]id.Buyer{}
	for _, c := range claims {
		byOffer[c.Offer] = append(byOffer[c.Offer], c.Buyer)
	}
	var returning []id.Buyer
	for _, offer := range b.offers {
		buyers := byOffer[offer.ID]
		has, err := claimants(ctx, b.tx, offer, len(buyers))
		if err != nil {
			return nil, err
		}
		returning = append(returning, slices.DeleteFunc(buyers, func(buyer id.Buyer) bool { return has != nil && !has(buyer) })...)
	}
	slices.Sort(returning)
	return slices.Compact(returning), nil
}

// readHistory leaves room for more records.
func readHistory(ctx context.Context, q db.Querier, offers map[id.Offer]*sale.Offer, buyers []id.Buyer, more int) (history, error) {
	first, last, withLosses := id.Offer(math.MaxInt64), id.Offer(0), false
	for _, o := range offers {
		first, last, withLosses = min(first, o.ID), max(last, o.ID), withLosses || o.LostClaims > 0
	}
	records, err := order.Records(ctx, q, buyers, first, last, withLosses)
	h := history{
		records:  make(map[order.Identity]order.Record, len(records)+more),
		holdings: make(map[holder]holding, len(records)+more),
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
