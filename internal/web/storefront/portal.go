package storefront

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/a-h/templ"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/payment"
	"flashmall/internal/sale"
)

const offersPerPage = 24

// shelf is one page of one sale's offers, under the day's tabs.
type shelf struct {
	tabs        []sale.Sale
	sale        sale.Sale
	offers      []listing
	page, pages int64
}

// listing is an offer with what the catalog says of it.
type listing struct {
	sale.Offer
	item catalog.Item
}

// portal takes no ids, or a sale's, or a sale's and a page number.
func (s *Site) portal(ctx context.Context, v *view, ids []int64) (_ templ.Component, err error) {
	sh := &shelf{page: 1}
	if sh.tabs, err = s.today(ctx, v); err != nil {
		return nil, err
	}
	switch {
	case len(ids) > 0:
		if sh.sale, err = sale.Get(ctx, s.shop.DB, id.Sale(ids[0])); err != nil {
			return nil, err
		}
	case len(sh.tabs) > 0:
		sh.sale = featured(sh.tabs, v.now)
	default:
		return emptyPortalPage(v), nil
	}
	if len(ids) > 1 {
		sh.page = ids[1]
	}
	count, err := sale.CountOffers(ctx, s.shop.DB, sh.sale.ID)
	if err != nil {
		return nil, err
	}
	if sh.pages = (count + offersPerPage - 1) / offersPerPage; sh.page > sh.pages {
		return nil, fault.ErrNotFound
	}
	offers, err := sale.OffersFrom(ctx, s.shop.DB, sh.sale.ID, (sh.page-1)*offersPerPage, offersPerPage)
	if err != nil {
		return nil, err
	}
	sh.offers, err = s.list(ctx, offers)
	return portalPage(v, sh), err
}

// today returns the portal's tabs.
func (s *Site) today(ctx context.Context, v *view) ([]sale.Sale, error) {
	tabs, err := sale.Today(ctx, s.shop.DB, v.now, v.zone())
	for _, tab := range tabs {
		v.changesAt(tab.StartsAt)
		v.changesAt(tab.EndsAt)
	}
	year, month, day := v.now.In(v.zone()).Date()
	v.changesAt(time.Date(year, month, day+1, 0, 0, 0, 0, v.zone()))
	return tabs, err
}

// featured is the live sale that started last, or else the next to start, or else the last one.
func featured(byStart []sale.Sale, now time.Time) sale.Sale {
	for _, s := range slices.Backward(byStart) {
		if phase(s.Terms, now) == "live" {
			return s
		}
	}
	for _, s := range byStart {
		if phase(s.Terms, now) == "upcoming" {
			return s
		}
	}
	return byStart[len(byStart)-1]
}

func phase(terms sale.Terms, now time.Time) string {
	switch {
	case now.Before(terms.StartsAt):
		return "upcoming"
	case now.Before(terms.EndsAt):
		return "live"
	}
	return "ended"
}

func (s *Site) list(ctx context.Context, offers []sale.Offer) ([]listing, error) {
	items, err := catalog.Items(ctx, s.shop.DB, db.Keys(offers, func(o sale.Offer) id.SKU { return o.SKU })...)
	return db.Keys(offers, func(o sale.Offer) listing { return listing{Offer: o, item: items[o.SKU]} }), err
}

func (s *Site) offer(ctx context.Context, v *view, ids []int64) (templ.Component, error) {
	offers, err := sale.Offers(ctx, s.shop.DB, id.Offer(ids[0]))
	if err != nil {
		return nil, err
	}
	l, err := db.First(s.list(ctx, offers))
	return offerPage(v, &l), err
}

func (s *Site) sandbox(ctx context.Context, v *view, token string) (templ.Component, error) {
	which, err := s.shop.Sandbox.Payment(token)
	if err != nil {
		return nil, err
	}
	p, err := payment.Get(ctx, s.shop.DB, which)
	return sandboxPage(v, p), err
}

// pictures are the SKU's own, if it has one, and then the product's.
func (l *listing) pictures() []string {
	if cover := l.item.Cover(); cover != "" && !slices.Contains(l.item.Product.Pictures, cover) {
		return append([]string{cover}, l.item.Product.Pictures...)
	}
	return l.item.Product.Pictures
}

func offerPath(offer id.Offer) string { return "/offers/" + offer.String() }

func salePath(sale id.Sale, page int64) string {
	if page == 1 {
		return "/sales/" + sale.String()
	}
	return fmt.Sprintf("/sales/%s/%d", sale, page)
}

// span gives scripts a sale's window.
func span(terms sale.Terms) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "data-starts", Value: fmt.Sprint(terms.StartsAt.UnixMilli())},
		{Key: "data-ends", Value: fmt.Sprint(terms.EndsAt.UnixMilli())},
	}
}

// day names the day of a moment, unless it is today.
func (v *view) day(moment time.Time) string {
	moment = moment.In(v.zone())
	if moment.Format(time.DateOnly) == v.now.In(v.zone()).Format(time.DateOnly) {
		return ""
	}
	return moment.Format(v.t("layout.day"))
}

func (v *view) duration(seconds int) string {
	if seconds%60 == 0 {
		return v.t("offer.minutes", "Count", seconds/60)
	}
	return v.t("offer.seconds", "Count", seconds)
}
