package checkout

import (
	"context"
	"errors"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
)

// Parcel is one merchant's lines of an order, with their tracking.
type Parcel struct {
	Order    id.Order    `json:"order_id"`
	Merchant id.Merchant `json:"merchant_id"`
	order.Tracking
}

// ShipAll is Ship for parcels of orders that exist. It returns the places of those that can no longer be shipped.
func (s *Service) ShipAll(ctx context.Context, tx *db.Tx, parcels []Parcel) (refused []int, err error) {
	orders, err := order.Find(ctx, tx, db.Keys(parcels, func(p Parcel) id.Order { return p.Order })...)
	if err != nil {
		return nil, err
	}
	if orders, err = order.Lock(ctx, tx, orders); err != nil {
		return nil, err
	}
	progress, err := order.ProgressOf(ctx, tx, orders...)
	if err != nil {
		return nil, err
	}
	byID := db.ByKey(orders, order.Key)
	for at, parcel := range parcels {
		p := progress[parcel.Order]
		if err := p.Ship(ctx, tx, *byID[parcel.Order], parcel.Merchant, parcel.Tracking); errors.Is(err, order.ErrNotShippable) {
			refused = append(refused, at)
		} else if err != nil {
			return nil, err
		}
		progress[parcel.Order] = p
	}
	for _, o := range orders {
		if err := progress[o.ID].AdvanceIfSent(ctx, tx, o, s.Terms.ReceiveAfter); err != nil {
			return nil, err
		}
	}
	return refused, nil
}

// ItemsOf reads what orders are for.
func (s *Service) ItemsOf(ctx context.Context, views []OrderView) (map[id.SKU]catalog.Item, error) {
	return s.itemsOf(ctx, db.Keys(views, func(v OrderView) order.Order { return v.Order }))
}
