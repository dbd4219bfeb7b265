package sale

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Totals are the counts of a sale's offers, summed.
type Totals struct {
	Offers    int `json:"offers"`
	Quota     int `json:"quota"`
	Available int `json:"available"`
	Held      int `json:"held"`
	Sold      int `json:"sold"`
	Returned  int `json:"returned"`

	Closed, WonClaims, LostClaims int `json:"-"`
}

// TotalsOf sums a sale's offers.
func TotalsOf(ctx context.Context, q db.Querier, sale id.Sale) (Totals, error) {
	return db.One(ctx, q, func(t *Totals) []any {
		return []any{&t.Offers, &t.Quota, &t.Available, &t.Held, &t.Sold, &t.Returned, &t.Closed, &t.WonClaims, &t.LostClaims}
	}, `SELECT COUNT(*), COALESCE(SUM(quota), 0), COALESCE(SUM(available), 0), COALESCE(SUM(held), 0), COALESCE(SUM(sold), 0),
			COALESCE(SUM(returned), 0), COALESCE(SUM(closed), 0), COALESCE(SUM(won_claims), 0), COALESCE(SUM(lost_claims), 0)
		FROM offers WHERE sale_id = ?`, sale)
}

// Around returns the sales with offers that are worth watching now, by start: the
// last few that have ended, and up to a hundred that are live or to come.
func Around(ctx context.Context, q db.Querier, now time.Time) ([]Sale, error) {
	const maxEnded, maxOthers = 20, 100
	const withOffers = selectSales + `WHERE EXISTS (SELECT 1 FROM offers WHERE sale_id = sales.id) AND `
	return db.All(ctx, q, (*Sale).fields, `
		SELECT * FROM (`+withOffers+`ends_at <= ? ORDER BY ends_at DESC LIMIT ?) ended
		UNION ALL
		SELECT * FROM (`+withOffers+`ends_at > ? ORDER BY starts_at LIMIT ?) others
		ORDER BY starts_at, id`, now, maxEnded, now, maxOthers)
}
