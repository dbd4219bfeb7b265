package checkout

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// Orders lists orders, newest first. With a merchant in the filter, each is that merchant's part.
func (s *Service) Orders(ctx context.Context, filter order.Filter, page db.Page) (db.List[OrderView], error) {
	orders, err := order.List(ctx, s.DB, s.holders, filter, page)
	if err != nil {
		return db.List[OrderView]{}, err
	}
	views, err := s.view(ctx, orders.Items)
	for i := range views {
		views[i].narrow(filter.Merchant)
	}
	return db.List[OrderView]{Items: views, Next: orders.Next}, err
}

func (s *Service) holders(ctx context.Context, merchant id.Merchant, offer id.Offer) ([]order.Holder, error) {
	holdings, err := sale.Holdings(ctx, s.DB, merchant, offer)
	return db.Keys(holdings, func(h sale.Holding) order.Holder {
		return order.Holder{Offer: h.Offer, Orders: h.WonClaims, Last: h.LastClaim, PayWithin: time.Duration(h.PayWithinSeconds) * time.Second}
	}), err
}
