package sale

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// listChunk keeps MariaDB from turning a list of values into a temporary table.
const listChunk = 512

// Invite adds buyers to a sale's list, unless they are on it. The list matters while the sale is InvitedOnly.
func Invite(ctx context.Context, tx *db.Tx, sale id.Sale, buyers []id.Buyer) error {
	var rows []any
	for _, buyer := range slices.Sorted(slices.Values(buyers)) {
		rows = append(rows, sale, buyer)
	}
	if err := tx.Upsert(ctx, "invites (sale_id, buyer_id)", "sale_id = sale_id", rows...); err != nil {
		return fmt.Errorf("invite buyers: %w", err)
	}
	return nil
}

// Uninvite takes a buyer off a sale's list. Their orders, places and entries stay.
func Uninvite(ctx context.Context, tx *db.Tx, sale id.Sale, buyer id.Buyer) error {
	return tx.UpdateOne(ctx, `DELETE FROM invites WHERE sale_id = ? AND buyer_id = ?`, sale, buyer)
}

// Invited returns those of the buyers who are on a sale's list.
func Invited(ctx context.Context, q db.Querier, sale id.Sale, buyers []id.Buyer) ([]id.Buyer, error) {
	var invited []id.Buyer
	for some := range slices.Chunk(buyers, listChunk) {
		found, err := db.Values[id.Buyer](ctx, q, `SELECT buyer_id FROM invites WHERE sale_id = ? AND buyer_id IN (?)`, sale, db.In(some))
		if err != nil {
			return nil, fmt.Errorf("read invites: %w", err)
		}
		invited = append(invited, found...)
	}
	return invited, nil
}

// Invites lists a sale's invited buyers, the newest account first.
func Invites(ctx context.Context, q db.Querier, sale id.Sale, page db.Page) (db.List[id.Buyer], error) {
	buyers, err := db.Values[id.Buyer](ctx, q,
		`SELECT buyer_id FROM invites WHERE sale_id = ? AND buyer_id < ? ORDER BY buyer_id DESC LIMIT ?`, sale, page.Before(), page.Fetch())
	return db.Cut(page, buyers, func(buyer id.Buyer) id.Buyer { return buyer }), err
}
