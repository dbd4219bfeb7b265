package shop

import (
	"context"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/sale"
)

// RehearsalBuyers signs in a page of a rehearsal's buyers. A cursor is a count of them.
func (s *Shop) RehearsalBuyers(ctx context.Context, rehearsal id.Offer, page db.Page) (db.List[account.Login], error) {
	r, err := sale.GetRehearsal(ctx, s.DB, rehearsal)
	var logins []account.Login
	for n := page.Cursor; n < int64(r.Buyers) && len(logins) < page.Fetch(); n++ {
		logins = append(logins, s.Accounts.LogInRehearsed(int64(r.ID)+1+n))
	}
	return db.Cut(page, logins, func(last account.Login) int64 { return int64(last.Buyer) - int64(r.ID) }), err
}

// WatchRehearsal is the live view of a rehearsal.
func (s *Shop) WatchRehearsal(ctx context.Context, rehearsal id.Offer) (live.SaleView, error) {
	o, err := db.First(sale.Offers(ctx, s.DB, rehearsal))
	if err != nil {
		return live.SaleView{}, err
	}
	return s.Live.View(ctx, sale.Sale{ID: o.Sale, Title: o.Title, Terms: o.Terms}, db.Page{Limit: 1})
}

// SweepRehearsals takes a step in removing each rehearsal that was stopped or abandoned, and reports whether there is more to do.
func (s *Shop) SweepRehearsals(ctx context.Context) (more bool, err error) {
	all, err := sale.Rehearsals(ctx, s.DB)
	for _, r := range all {
		if r.DueAt.After(s.Now()) {
			continue
		}
		gone, err := s.Checkout.EraseRehearsal(ctx, r.ID)
		if err != nil {
			return false, err
		}
		if more = more || !gone; gone {
			s.Rush.Drop(ctx, r.ID)
		}
	}
	return more, err
}
