package api

import (
	"cmp"
	"context"
	"time"

	"flashmall/internal/catalog"
	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/web/caller"
)

// merchantAsked is a filter by merchant, kept within the caller's scope. A merchant who asks for another finds nothing.
func merchantAsked(ctx context.Context, asked id.Merchant) id.Merchant {
	const nobody = -1
	if asked = cmp.Or(asked, scopeOf(ctx)); caller.From(ctx).Reach(asked) != nil {
		return nobody
	}
	return asked
}

// OrderQuery is the filters of staff's list of orders, and of its export.
type OrderQuery struct {
	Number   QueryID[id.Order]    `query:"number" doc:"An order's id."`
	Status   order.Status         `query:"status" enum:"unpaid,paid,shipped,completed,cancelled,refunded"`
	Offer    QueryID[id.Offer]    `query:"offer_id"`
	Buyer    QueryID[id.Buyer]    `query:"buyer_id"`
	Merchant QueryID[id.Merchant] `query:"merchant_id" doc:"Shows only that merchant's lines and amounts."`
	From     time.Time            `query:"from" doc:"Made at this time or later."`
	Until    time.Time            `query:"until" doc:"Made before this time."`
}

// filter keeps within what the caller may see.
func (q *OrderQuery) filter(ctx context.Context) order.Filter {
	return order.Filter{
		Number: q.Number.id, Status: q.Status, Offer: q.Offer.id, Buyer: q.Buyer.id, From: q.From, Until: q.Until,
		Merchant: merchantAsked(ctx, q.Merchant.id),
	}
}

type orderPaging struct {
	Paging
	OrderQuery
}

// ProductQuery is the filters of staff's list of products, and of its export.
type ProductQuery struct {
	Text         string               `query:"q" doc:"Words of the title, a whole SKU code, or the id of a product or a SKU."`
	Merchant     QueryID[id.Merchant] `query:"merchant_id"`
	Brand        string               `query:"brand" doc:"A name."`
	Category     string               `query:"category" doc:"A name; takes in the categories under it."`
	Listed       string               `query:"listed" enum:"true,false"`
	MaxAvailable int                  `query:"max_available" default:"-1" minimum:"-1" doc:"From 0, has a listed SKU with at most so many units available."`
}

// filter keeps within what the caller may see.
func (q *ProductQuery) filter(ctx context.Context) checkout.ProductFilter {
	f := checkout.ProductFilter{Filter: catalog.Filter{Text: q.Text, Merchant: merchantAsked(ctx, q.Merchant.id), Brand: q.Brand, Category: q.Category}}
	if q.Listed != "" {
		f.Listed = new(q.Listed == "true")
	}
	if q.MaxAvailable >= 0 {
		f.MaxAvailable = &q.MaxAvailable
	}
	return f
}

type productPaging struct {
	Paging
	ProductQuery
}
