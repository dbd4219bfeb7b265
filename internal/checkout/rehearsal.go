package checkout

import (
	"context"
	"errors"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

// eraseChunk is about 10 ms of work.
const eraseChunk = 512

// NewRehearsal describes a rehearsal.
type NewRehearsal struct {
	Buyers           int        `json:"buyers" doc:"Up to 1,000,000."`
	Quota            int        `json:"quota" doc:"Up to 1,000,000. The units are made up, and come from no SKU."`
	Guard            sale.Guard `json:"guard,omitempty" default:"captcha"`
	PayWithinSeconds int        `json:"pay_within_seconds,omitempty" default:"10"`
}

// StartRehearsal opens a rehearsal, whose units go through the same books as any offer's.
func (s *Service) StartRehearsal(ctx context.Context, n NewRehearsal) (started sale.Rehearsal, err error) {
	if err := fault.Range("quota", n.Quota, 1, sale.MaxRehearsed); err != nil {
		return started, err
	}
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		var offer *sale.Offer
		if started, offer, err = sale.AddRehearsal(ctx, b.tx, n.Buyers, n.Guard, n.PayWithinSeconds); err != nil {
			return err
		}
		if err := stock.Open(ctx, b.tx, map[id.SKU]int{offer.SKU: n.Quota}); err != nil {
			return err
		}
		b.offers[offer.ID] = offer
		return b.changeQuota(offer, n.Quota)
	})
	return started, err
}

// PayInRehearsal marks a rehearsal's order paid, and succeeds again when repeated. It costs nothing, so no provider is needed.
func (s *Service) PayInRehearsal(ctx context.Context, by id.Buyer, target id.Order) error {
	if !target.Rehearsed() {
		return fault.ErrNotFound
	}
	_, err := s.write(ctx, func(ctx context.Context, b *books) error {
		orders, err := b.lockOrders(ctx, target)
		o, err := ownedBy(by, orders, err)
		switch {
		case err != nil || o.Status == order.Paid:
			return err
		case o.Status != order.Unpaid:
			return order.ErrNotUnpaid
		}
		return s.markPaid(ctx, b, o)
	})
	return err
}

// EraseRehearsal takes the next step in removing a rehearsal, and reports whether
// it was the last. The books balance after every step.
func (s *Service) EraseRehearsal(ctx context.Context, rehearsal id.Offer) (gone bool, err error) {
	// A closed offer gets no more orders, so those that are read next are all there will be.
	if err := s.CloseOffers(ctx, []id.Offer{rehearsal}); err != nil {
		return false, err
	}
	some, err := order.Briefs(ctx, s.DB, rehearsal, db.Page{Limit: eraseChunk})
	if err != nil {
		return false, err
	}
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		if len(some.Items) > 0 {
			return b.eraseOrders(ctx, db.Keys(some.Items, func(o order.Brief) id.Order { return o.ID }))
		}
		gone, err = b.eraseOffer(ctx, rehearsal)
		return err
	})
	return gone && err == nil, err
}

func (b *books) eraseOrders(ctx context.Context, ids []id.Order) error {
	orders, err := b.lockOrders(ctx, ids...)
	if err != nil {
		return err
	}
	for _, o := range orders {
		switch o.Status {
		case order.Unpaid:
			b.moveLines(o, stock.Held, stock.Available, "erased")
		case order.Paid:
			b.moveLines(o, stock.Sold, stock.Available, "erased")
		default:
		}
	}
	return order.Erase(ctx, b.tx, db.Keys(orders, order.Key))
}

func (b *books) eraseOffer(ctx context.Context, rehearsal id.Offer) (gone bool, err error) {
	offer, err := b.lockOffer(ctx, rehearsal)
	if errors.Is(err, fault.ErrNotFound) {
		return true, nil
	}
	if err == nil {
		gone, err = order.EraseLosses(ctx, b.tx, rehearsal, eraseChunk)
	}
	if err == nil && gone {
		gone, err = stock.Erase(ctx, b.tx, offer.SKU, eraseChunk)
	}
	if err == nil && gone {
		err = sale.EraseRehearsal(ctx, b.tx, rehearsal)
	}
	return gone, err
}
