package order

import (
	"math/rand/v2"
	"testing"

	"flashmall/internal/id"
	"flashmall/internal/money"
)

// anyUpTo favours small numbers, where rounding matters, and still reaches those that overflow a product.
func anyUpTo[T ~int | ~int64](random *rand.Rand, most T) T {
	return 1 + T(random.Int64N(max(1, int64(most)>>random.IntN(50))))
}

func anyPaidOrder(t *testing.T, random *rand.Rand) Order {
	o := Order{Status: Paid}
	for i := range 1 + random.IntN(8) {
		o.Lines = append(o.Lines, Line{SKU: id.SKU(i + 1), Quantity: anyUpTo(random, 9999) + random.IntN(4), Price: anyUpTo(random, money.MaxPrice)})
	}
	goods := o.Breakdown().Subtotal
	discount, points := money.Amount(random.Int64N(int64(goods+goods/4+1))), money.Points(random.Int64N(int64(goods/2+1)))
	o.Price(discount, points, anyUpTo[money.Amount](random, 5000)-1)
	o.PointsEarned = money.Points((o.Total - o.Shipping) / anyUpTo[money.Amount](random, 100))

	sum, inLines := o.Breakdown(), o.Shipping
	for _, l := range o.Lines {
		if inLines += l.Net(); l.Net() < 0 || l.Discount < 0 || l.Points < 0 {
			t.Fatalf("a line is %+v", l)
		}
	}
	if inLines != o.Total || sum.Discount != min(discount, goods) || sum.Points.Worth() != min(points.Worth(), goods-sum.Discount) {
		t.Fatalf("with %d off and %d points, the order is %+v", discount, points, o)
	}
	return o
}

func TestLineTotalsAndRefundsAlwaysAddUp(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := anyPaidOrder(t, random)
		var progress Progress
		var back RefundRequest
		for left := progress.Remaining(o); len(left) > 0; left = progress.Remaining(o) {
			left = left[random.IntN(len(left)):]
			for i := range left {
				left[i].Quantity = 1 + random.IntN(left[i].Quantity)
			}
			r, err := progress.PlanRefund(o, left)
			if err != nil || r.Amount < 0 || r.Points < 0 || r.PointsRevoked < 0 {
				t.Fatalf("seed %d: the refund is %+v, %v", seed, r, err)
			}
			r.Status = Approved
			progress.Requests = append(progress.Requests, r)
			back.Amount, back.Points, back.PointsRevoked = back.Amount+r.Amount, back.Points+r.Points, back.PointsRevoked+r.PointsRevoked
		}
		if back.Amount != o.Total || back.Points != o.Breakdown().Points || back.PointsRevoked != o.PointsEarned {
			t.Fatalf("seed %d: the refunds of %+v come to %+v", seed, o, back)
		}
	}
}
