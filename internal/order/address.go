package order

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Address is where an order goes: a copy that later edits to the buyer's address book leave alone.
type Address struct {
	Recipient string `json:"recipient"`
	Phone     string `json:"phone"`
	Region    string `json:"region"`
	Street    string `json:"street"`
}

// SetAddress sets or replaces an order's address.
func SetAddress(ctx context.Context, tx *db.Tx, order id.Order, a Address) error {
	err := tx.Upsert(ctx, "order_addresses (id, recipient, phone, region, street)",
		"recipient = excluded.recipient, phone = excluded.phone, region = excluded.region, street = excluded.street",
		order, a.Recipient, a.Phone, a.Region, a.Street)
	if err != nil {
		return fmt.Errorf("address order %s: %w", order, err)
	}
	return nil
}

// Addresses reads the addresses of those orders that have one.
func Addresses(ctx context.Context, q db.Querier, orders ...id.Order) (map[id.Order]*Address, error) {
	addresses := map[id.Order]*Address{}
	return addresses, db.Each(ctx, q, func(row db.Row) error {
		var order id.Order
		var a Address
		err := row.Scan(&order, &a.Recipient, &a.Phone, &a.Region, &a.Street)
		addresses[order] = &a
		return err
	}, `SELECT id, recipient, phone, region, street FROM order_addresses WHERE id IN (?)`, db.In(orders))
}
