package checkout

import (
	"context"
	"slices"

	"flashmall/internal/account"
	"flashmall/internal/cart"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/reward"
	"flashmall/internal/stock"
)

// The refusals of a checkout that no longer matches its preview.
var (
	ErrPriceChanged    = fault.Conflict("price_changed", "a price has changed since the preview")
	ErrCartChanged     = fault.Conflict("cart_changed", "the cart has changed since the preview")
	ErrCheckoutExpired = fault.Conflict("checkout_expired", "the preview is too old; ask for a new one")
)

// Place turns a preview's token into an order, taking its stock, coupon and
// points or nothing at all. Repeating it returns the same order.
func (s *Service) Place(ctx context.Context, who id.Buyer, token string) (placed id.Order, err error) {
	in, err := openIntent(s.Tokens, token)
	if err != nil {
		return 0, err
	}
	if in.Buyer != who {
		return 0, fault.ErrNotFound
	}
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		placed, err = s.place(ctx, b, in)
		return err
	})
	return placed, err
}

func (s *Service) place(ctx context.Context, b *books, in intent) (id.Order, error) {
	tx, skus := b.tx, db.Keys(in.Lines, func(l intendedLine) id.SKU { return l.SKU })
	levels, err := stock.Lock(ctx, tx, skus)
	if err != nil {
		return 0, err
	}
	if err := account.Lock(ctx, tx, in.Buyer); err != nil {
		return 0, err
	}
	if earlier, err := order.PlacedWith(ctx, tx, in.Buyer, in.Key, in.After); err != nil || earlier != 0 {
		return earlier, err
	}
	if tx.Now().UnixMilli() >= in.ExpiresMilli {
		return 0, ErrCheckoutExpired
	}

	o := order.Order{
		ID: id.Order(tx.NewIDAfter(int64(in.After))), Buyer: in.Buyer, ClaimKey: in.Key, Status: order.Unpaid,
		Coupon: in.Coupon, DueAt: tx.Now().Add(s.Terms.PayWithin),
	}
	if in.FromCart {
		if err := s.takeFromCart(ctx, tx, in, o.ID); err != nil {
			return 0, err
		}
	}
	items, err := catalog.Items(ctx, tx, skus...)
	if err != nil {
		return 0, err
	}
	if o.Lines, err = in.orderLines(items, levels); err != nil {
		return 0, err
	}
	if err := s.price(ctx, tx, tx.Now(), &o, in.Points); err != nil {
		return 0, err
	}
	if o.Total != in.Total {
		return 0, ErrPriceChanged.With("total", o.Total)
	}
	return o.ID, s.open(ctx, b, o, in.Address)
}

// takeFromCart removes the selected lines, if they are still those of the preview.
func (s *Service) takeFromCart(ctx context.Context, tx *db.Tx, in intent, placed id.Order) error {
	c, err := cart.Lock(ctx, tx, cart.Owner{Buyer: in.Buyer})
	if err != nil {
		return err
	}
	differs := func(l intendedLine) bool {
		return c.Line(l.SKU) != cart.Line{SKU: l.SKU, Quantity: l.Quantity, Selected: true}
	}
	switch {
	case len(c.Selected()) == len(in.Lines) && !slices.ContainsFunc(in.Lines, differs):
		c.CheckOut(placed)
		return s.Carts.Save(ctx, tx, c)
	case c.Order > in.After:
		// Another tab got there first.
		return ErrCartChanged.With("order_id", c.Order)
	}
	return ErrCartChanged
}

// orderLines checks the intended lines against the catalog and the stock.
func (in intent) orderLines(items map[id.SKU]catalog.Item, levels map[id.SKU]*stock.Level) ([]order.Line, error) {
	lines := make([]order.Line, len(in.Lines))
	for i, l := range in.Lines {
		item := items[l.SKU]
		if refusal := refusalOf(item, l.Quantity, levels[l.SKU]); refusal != nil {
			return nil, refusal
		}
		if item.SKU.Price != l.Price {
			return nil, ErrPriceChanged.With("sku_id", l.SKU).With("price", item.SKU.Price)
		}
		lines[i] = order.Line{SKU: l.SKU, Merchant: item.Product.Merchant, Title: item.Title(), Quantity: l.Quantity, Price: l.Price}
	}
	return lines, nil
}

// open writes a priced order and takes what it needs. With nothing to pay, it is paid.
func (s *Service) open(ctx context.Context, b *books, o order.Order, address id.Address) error {
	if err := order.Enlist(ctx, b.tx, o); err != nil {
		return err
	}
	if err := order.Insert(ctx, b.tx, []order.Order{o}); err != nil {
		return err
	}
	if err := order.SaveCharges(ctx, b.tx, o); err != nil {
		return err
	}
	if err := copyAddress(ctx, b.tx, o.Buyer, o.ID, address); err != nil {
		return err
	}
	if o.Coupon != 0 {
		if err := reward.SpendCoupon(ctx, b.tx, o.Coupon, o.ID); err != nil {
			return err
		}
	}
	if points := o.Breakdown().Points; points > 0 {
		if err := reward.Withdraw(ctx, b.tx, reward.PointEntry{Buyer: o.Buyer, Order: o.ID, Kind: reward.Spent, Delta: -points}); err != nil {
			return err
		}
	}
	b.moveLines(o, stock.Available, stock.Held, "ordered")
	if o.Total == 0 {
		return s.markPaid(ctx, b, o)
	}
	return nil
}
