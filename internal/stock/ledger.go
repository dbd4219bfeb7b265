package stock

import (
	"context"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Place is somewhere that units can be.
type Place string

// The places. In a move that names an offer, the last three are that offer's.
const (
	Outside   Place = "outside"
	Available Place = "available"
	Offered   Place = "offered"
	Held      Place = "held"
	Sold      Place = "sold"
)

// Move is units of one SKU changing place.
type Move struct {
	SKU      id.SKU   `json:"sku_id"`
	Offer    id.Offer `json:"offer_id,omitzero"`
	From     Place    `json:"from"`
	To       Place    `json:"to"`
	Quantity int      `json:"quantity"`
	Reason   string   `json:"reason"`
}

// Forward turns a move of a negative quantity into the opposite move.
func (m Move) Forward() Move {
	if m.Quantity < 0 {
		m.From, m.To, m.Quantity = m.To, m.From, -m.Quantity
	}
	return m
}

// record writes one entry for all the moves that differ only in quantity, so a batch of claims takes one row.
func record(ctx context.Context, tx *db.Tx, moves []Move) error {
	totals := map[Move]int{}
	var kinds []Move
	for _, m := range moves {
		quantity := m.Quantity
		m.Quantity = 0
		if totals[m] == 0 && quantity > 0 {
			kinds = append(kinds, m)
		}
		totals[m] += quantity
	}
	var rows []any
	for _, m := range kinds {
		rows = append(rows, tx.NewID(), m.SKU, m.Offer, m.From, m.To, totals[m], m.Reason, tx.Now())
	}
	err := tx.Insert(ctx, "stock_moves (id, sku_id, offer_id, source, target, quantity, reason, created_at)", rows...)
	if err != nil {
		return fmt.Errorf("write the stock ledger: %w", err)
	}
	return nil
}

// Entry is a move in the ledger.
type Entry struct {
	id int64
	Move
	CreatedAt time.Time `json:"created_at"`
}

// Ledger lists a SKU's moves, newest first.
func Ledger(ctx context.Context, q db.Querier, sku id.SKU, page db.Page) (db.List[Entry], error) {
	entries, err := db.All(ctx, q, func(e *Entry) []any {
		return []any{&e.id, &e.SKU, &e.Offer, &e.From, &e.To, &e.Quantity, &e.Reason, &e.CreatedAt}
	}, `SELECT id, sku_id, offer_id, source, target, quantity, reason, created_at
		FROM stock_moves WHERE sku_id = ? AND id < ? ORDER BY id DESC LIMIT ?`, sku, page.Before(), page.Fetch())
	return db.Cut(page, entries, func(e Entry) int64 { return e.id }), err
}
