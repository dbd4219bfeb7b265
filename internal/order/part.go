package order

import (
	"slices"

	"flashmall/internal/id"
)

// Involves reports whether the order has a line of a merchant's.
func (o *Order) Involves(merchant id.Merchant) bool {
	return slices.ContainsFunc(o.Lines, func(l Line) bool { return l.Merchant == merchant })
}

// IsAll reports whether every line is one merchant's.
func (o *Order) IsAll(merchant id.Merchant) bool {
	return !slices.ContainsFunc(o.Lines, func(l Line) bool { return l.Merchant != merchant })
}

// Sells reports whether the order's line of a SKU is a merchant's.
func (o *Order) Sells(merchant id.Merchant, sku id.SKU) bool {
	return slices.ContainsFunc(o.Lines, func(l Line) bool { return l.SKU == sku && l.Merchant == merchant })
}

// PartOf is a merchant's lines of an order that has others too, without the amounts that tell of the whole.
func (o *Order) PartOf(merchant id.Merchant) Order {
	part := *o
	part.Lines = slices.DeleteFunc(slices.Clone(o.Lines), func(l Line) bool { return l.Merchant != merchant })
	part.Total, part.Shipping, part.Coupon, part.PointsEarned = 0, 0, 0, 0
	for _, l := range part.Lines {
		part.Total += l.Net()
	}
	return part
}

// RequestPartOf is what a merchant sees of one of the order's refund requests. It has no lines if none is theirs.
func (o *Order) RequestPartOf(merchant id.Merchant, r RefundRequest) RefundRequest {
	if merchant == 0 || o.IsAll(merchant) {
		return r
	}
	own := slices.DeleteFunc(slices.Clone(r.Lines), func(l RefundLine) bool { return !o.Sells(merchant, l.SKU) })
	if r.Partial = len(own) < len(r.Lines); r.Partial {
		r.Points = 0
	}
	r.Lines, r.Amount, r.Shipping, r.PointsRevoked = own, 0, 0, 0
	for _, l := range own {
		r.Amount += l.Amount
	}
	return r
}
