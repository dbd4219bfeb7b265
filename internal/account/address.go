package account

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const maxAddresses = 50

// ErrTooManyAddresses refuses one more entry in a full address book.
var ErrTooManyAddresses = fault.Conflict("too_many_addresses", "the address book is full; delete an address first")

// Place is somewhere to deliver to.
type Place struct {
	Recipient string `json:"recipient"`
	Phone     string `json:"phone"`
	Region    string `json:"region"`
	Street    string `json:"street"`
}

func (p Place) check() error {
	if !strings.ContainsAny(p.Phone, "0123456789") {
		return fault.Invalid("phone", "must be a phone number")
	}
	return cmp.Or(fault.Text("recipient", p.Recipient, 64), fault.Text("phone", p.Phone, 32),
		fault.Text("region", p.Region, 128), fault.Text("street", p.Street, 255))
}

// Address is an entry in a buyer's address book.
type Address struct {
	ID id.Address `json:"id"`
	Place
}

func (a *Address) fields() []any { return []any{&a.ID, &a.Recipient, &a.Phone, &a.Region, &a.Street} }

const selectAddresses = `SELECT id, recipient, phone, region, street FROM addresses WHERE buyer_id = ? `

// Addresses lists a buyer's addresses, newest first.
func Addresses(ctx context.Context, q db.Querier, who id.Buyer, page db.Page) (db.List[Address], error) {
	found, err := db.All(ctx, q, (*Address).fields, selectAddresses+`AND id < ? ORDER BY id DESC LIMIT ?`, who, page.Before(), page.Fetch())
	return db.Cut(page, found, func(a Address) id.Address { return a.ID }), err
}

// GetAddress reads one of a buyer's own addresses.
func GetAddress(ctx context.Context, q db.Querier, who id.Buyer, address id.Address) (Address, error) {
	return db.One(ctx, q, (*Address).fields, selectAddresses+`AND id = ?`, who, address)
}

// Lock keeps other transactions off a buyer until the commit.
func Lock(ctx context.Context, tx *db.Tx, who id.Buyer) error {
	_, err := db.Value[id.Buyer](ctx, tx, `SELECT id FROM buyers WHERE id = ?`+tx.ForUpdate(), who)
	return err
}

// AddAddress adds to a buyer's address book.
func (s *Service) AddAddress(ctx context.Context, who id.Buyer, p Place) (Address, error) {
	if err := p.check(); err != nil {
		return Address{}, err
	}
	return db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (Address, error) {
		if err := Lock(ctx, tx, who); err != nil {
			return Address{}, err
		}
		count, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM addresses WHERE buyer_id = ?`, who)
		if err != nil {
			return Address{}, fmt.Errorf("count addresses: %w", err)
		}
		if count >= maxAddresses {
			return Address{}, ErrTooManyAddresses
		}
		a := Address{ID: id.Address(tx.NewID()), Place: p}
		return a, tx.Insert(ctx, "addresses (id, buyer_id, recipient, phone, region, street)", a.ID, who, p.Recipient, p.Phone, p.Region, p.Street)
	})
}

// EditAddress replaces one of a buyer's own addresses.
func (s *Service) EditAddress(ctx context.Context, who id.Buyer, a Address) error {
	if err := a.check(); err != nil {
		return err
	}
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.UpdateOne(ctx, `UPDATE addresses SET recipient = ?, phone = ?, region = ?, street = ? WHERE id = ? AND buyer_id = ?`,
			a.Recipient, a.Phone, a.Region, a.Street, a.ID, who)
	})
}

// DeleteAddress removes one of a buyer's own addresses.
func (s *Service) DeleteAddress(ctx context.Context, who id.Buyer, address id.Address) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.UpdateOne(ctx, `DELETE FROM addresses WHERE id = ? AND buyer_id = ?`, address, who)
	})
}
