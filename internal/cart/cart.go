// Package cart keeps what buyers and guests mean to buy.
//
// A cart holds quantities and no prices, so it is never out of date. It is one
// row, and every change is made under that row's lock.
package cart

import (
	"slices"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	// MaxLines bounds a cart.
	MaxLines = 100
	// MaxQuantity bounds a line, and so keeps an order's total below 2^53.
	MaxQuantity = 9999
	// GuestLife is how long a guest's cart outlives its last change.
	GuestLife = 30 * 24 * time.Hour
)

// ErrFull refuses one more line.
var ErrFull = fault.Conflict("cart_full", "the cart is full; remove something first")

// Line is some units of one SKU.
type Line struct {
	SKU      id.SKU `json:"sku_id"`
	Quantity int    `json:"quantity"`
	Selected bool   `json:"selected"`
}

// Cart is one owner's lines, the newest first.
type Cart struct {
	ID    id.Cart `json:"-"`
	Lines []Line
	// Order is set for as long as a checkout is the cart's last change.
	Order id.Order `json:",omitzero"`
	// ExpiresAt is zero in a buyer's cart.
	ExpiresAt time.Time `json:",omitzero"`
}

// Owner is a buyer or a guest. The zero value is a guest who has no cart yet.
type Owner struct {
	Buyer id.Buyer
	Guest id.Cart
}

func (o Owner) cart() id.Cart {
	if o.Buyer != 0 {
		return id.Cart(o.Buyer)
	}
	return o.Guest
}

// Line returns a SKU's line. One that is not in the cart has no units, and is selected.
func (c *Cart) Line(sku id.SKU) Line {
	if i := c.index(sku); i >= 0 {
		return c.Lines[i]
	}
	return Line{SKU: sku, Selected: true}
}

func (c *Cart) index(sku id.SKU) int {
	return slices.IndexFunc(c.Lines, func(l Line) bool { return l.SKU == sku })
}

// Put sets a SKU's line. A quantity of 0 removes it.
func (c *Cart) Put(line Line) error {
	if err := fault.Range("quantity", line.Quantity, 0, MaxQuantity); err != nil {
		return err
	}
	switch i := c.index(line.SKU); {
	case i >= 0 && line.Quantity == 0:
		c.Lines = slices.Delete(c.Lines, i, i+1)
	case i >= 0:
		c.Lines[i] = line
	case line.Quantity == 0:
	case len(c.Lines) >= MaxLines:
		return ErrFull
	default:
		c.Lines = slices.Insert(c.Lines, 0, line)
	}
	return nil
}

// Selected returns the lines that a checkout would take.
func (c *Cart) Selected() []Line {
	return slices.DeleteFunc(slices.Clone(c.Lines), func(l Line) bool { return !l.Selected })
}

// CheckOut removes the selected lines, which have become an order.
func (c *Cart) CheckOut(order id.Order) {
	c.Lines, c.Order = slices.DeleteFunc(c.Lines, func(l Line) bool { return l.Selected }), order
}

// absorb moves another cart's lines into this one. Those that do not fit stay where they are.
func (c *Cart) absorb(other *Cart) {
	var left []Line
	for _, line := range slices.Backward(other.Lines) {
		sum := line
		sum.Quantity = min(line.Quantity+c.Line(line.SKU).Quantity, MaxQuantity)
		if c.Put(sum) != nil {
			left = slices.Insert(left, 0, line)
		}
	}
	c.Order, other.Lines = 0, left
}
