// Package id gives each kind of record an id type of its own, and makes ids.
//
// An id is a positive 63-bit number; zero means "none". It is a string in
// JSON, because JavaScript numbers hold only 53 bits.
package id

import (
	"errors"
	"strconv"
)

// ID identifies a record of kind K.
type ID[K any] int64

// The kinds of record.
type (
	Address       = ID[struct{ address struct{} }]
	Brand         = ID[struct{ brand struct{} }]
	Buyer         = ID[struct{ buyer struct{} }]
	Cart          = ID[struct{ cart struct{} }]
	Category      = ID[struct{ category struct{} }]
	Coupon        = ID[struct{ coupon struct{} }]
	Delivery      = ID[struct{ delivery struct{} }]
	HeldCoupon    = ID[struct{ heldCoupon struct{} }]
	Merchant      = ID[struct{ merchant struct{} }]
	Offer         = ID[struct{ offer struct{} }]
	Order         = ID[struct{ order struct{} }]
	Payment       = ID[struct{ payment struct{} }]
	Product       = ID[struct{ product struct{} }]
	Receiver      = ID[struct{ receiver struct{} }]
	Refund        = ID[struct{ refund struct{} }]
	RefundRequest = ID[struct{ refundRequest struct{} }]
	Sale          = ID[struct{ sale struct{} }]
	SKU           = ID[struct{ sku struct{} }]
	SSOClient     = ID[struct{ ssoClient struct{} }]
)

// ErrMalformed reports text that is not an id.
var ErrMalformed = errors.New("not an id")

// Parse reads the decimal form of an id, but not of a rehearsal's.
func Parse[T ~int64](text string) (T, error) {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil || n == 0 {
		return 0, ErrMalformed
	}
	return T(n), nil
}

func (i ID[K]) String() string { return strconv.FormatInt(int64(i), 10) }

// MarshalText makes the id a string in JSON.
func (i ID[K]) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(i), 10), nil }

// UnmarshalText is the inverse of MarshalText.
func (i *ID[K]) UnmarshalText(text []byte) (err error) {
	*i, err = Parse[ID[K]](string(text))
	return err
}

// Scan spares database/sql its detour through text for named integers.
func (i *ID[K]) Scan(src any) error {
	n, ok := src.(int64)
	if !ok && src != nil {
		return ErrMalformed
	}
	*i = ID[K](n)
	return nil
}
