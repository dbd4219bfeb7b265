package sale

import (
	"context"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Holding is an offer that has units in unpaid orders.
type Holding struct {
	Offer            id.Offer
	WonClaims        int
	LastClaim        int64
	PayWithinSeconds int
}

// Holdings lists the offers with unpaid orders, the latest claimed first. A merchant or an offer that is not zero narrows it.
func Holdings(ctx context.Context, q db.Querier, merchant id.Merchant, offer id.Offer) ([]Holding, error) {
	var where db.Where
	where.And(`held > 0`)
	where.AndIf(merchant != 0, `merchant_id = ?`, merchant)
	where.AndIf(offer != 0, `id = ?`, offer)
	return db.All(ctx, q, func(h *Holding) []any { return []any{&h.Offer, &h.WonClaims, &h.LastClaim, &h.PayWithinSeconds} },
		`SELECT id, won_claims, last_claim, pay_within_seconds FROM offers WHERE`+where.String()+`ORDER BY last_claim DESC`, where.Args()...)
}
