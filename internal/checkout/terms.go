package checkout

import (
	"errors"
	"time"

	"flashmall/internal/money"
)

// Terms are the shop's terms of trade. Each is a flag of "flashmall serve".
type Terms struct {
	PayWithin        time.Duration `default:"30m" group:"Orders" help:"How long an ordinary order waits for payment."`
	PaymentGrace     time.Duration `default:"2m" group:"Orders" help:"How long past its deadline an order waits for a payment gateway that does not answer."`
	ShippingFee      money.Amount  `default:"0" group:"Orders" placeholder:"FEN" help:"The shipping fee of an ordinary order, until one is set in the console."`
	FreeShippingFrom money.Amount  `default:"0" group:"Orders" placeholder:"FEN" help:"Waive the fee when the goods cost this much; 0 never does."`
	PointsPerYuan    int           `default:"1" group:"Orders" help:"Points earned for each yuan paid for goods. A point is worth one fen."`
	ReceiveAfter     time.Duration `default:"240h" group:"Orders" help:"How long after shipping an order counts as received."`
	RefundWithin     time.Duration `default:"168h" group:"Orders" help:"How long after receipt a buyer may ask for a refund."`
}

// Check reports the first term that cannot work.
func (t *Terms) Check() error {
	switch {
	case t.PayWithin < time.Second || t.ReceiveAfter < time.Second:
		return errors.New("--pay-within and --receive-after must be at least 1s")
	case t.PaymentGrace < time.Second || t.PaymentGrace > time.Hour:
		return errors.New("--payment-grace must be from 1s to 1h")
	case t.RefundWithin < 0:
		return errors.New("--refund-within must not be negative")
	case min(t.ShippingFee, t.FreeShippingFrom) < 0 || max(t.ShippingFee, t.FreeShippingFrom) > money.MaxPrice:
		return errors.New("--shipping-fee and --free-shipping-from must be from 0 to 1000000000 fen")
	case t.PointsPerYuan < 0 || t.PointsPerYuan > 100:
		return errors.New("--points-per-yuan must be from 0 to 100")
	}
	return nil
}

func (t *Terms) pointsFor(paid money.Amount) money.Points {
	return money.Points(paid.Times(t.PointsPerYuan) / 100)
}
