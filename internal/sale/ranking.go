package sale

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale/draw"
)

const (
	// pageSize is part of the layout of the table: a page holds this many places.
	pageSize = 1024
	// pagesPerWrite is a few milliseconds of work, so that a sale beside it keeps its pace.
	pagesPerWrite = 32
	buyerSize     = 8
)

// Stage ranks a draw's entries and stores the ranking, which nothing reads until
// the offer is Drawn. The rows follow from what is already fixed, so it may be
// cut short and run again, also on several nodes at once.
func (d *Draw) Stage(ctx context.Context, database *db.DB, entries []draw.Entry) error {
	key, number := d.key(), 0
	for some := range slices.Chunk(key.Rank(entries), pagesPerWrite*pageSize) {
		var rows []any
		for ranked := range slices.Chunk(some, pageSize) {
			packed := make([]byte, 0, buyerSize*len(ranked))
			for _, e := range ranked {
				packed = binary.BigEndian.AppendUint64(packed, uint64(d.buyerOf(e)))
			}
			rows = append(rows, d.Offer, number, key.Score(ranked[0]), packed)
			number++
		}
		err := database.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
			return tx.Upsert(ctx, "rankings (offer_id, page, first_score, buyers)", "page = page", rows...)
		})
		if err != nil {
			return fmt.Errorf("store the ranking of offer %s: %w", d.Offer, err)
		}
	}
	return nil
}

// readPage returns a page of an offer's ranking, and which of its places were given up.
func readPage(ctx context.Context, q db.Querier, offer id.Offer, number int) ([]Waiter, map[int]bool, error) {
	packed, err := db.Value[[]byte](ctx, q, `SELECT buyers FROM rankings WHERE offer_id = ? AND page = ?`, offer, number)
	if err != nil {
		return nil, nil, fmt.Errorf("read page %d of the ranking of offer %s: %w", number, offer, err)
	}
	page := make([]Waiter, len(packed)/buyerSize)
	for i := range page {
		page[i] = Waiter{Offer: offer, Buyer: id.Buyer(binary.BigEndian.Uint64(packed[buyerSize*i:])), Place: number*pageSize + i + 1, Quantity: 1}
	}
	exits, err := db.Values[int](ctx, q,
		`SELECT place FROM line_exits WHERE offer_id = ? AND place > ? AND place <= ?`, offer, number*pageSize, (number+1)*pageSize)
	left := map[int]bool{}
	for _, place := range exits {
		left[place] = true
	}
	return page, left, err
}

func nextRanked(ctx context.Context, q db.Querier, o *Offer, limit int) ([]Waiter, error) {
	var next []Waiter
	for number := o.Head / pageSize; len(next) < limit && number*pageSize < o.Tail; number++ {
		page, left, err := readPage(ctx, q, o.ID, number)
		if err != nil {
			return nil, err
		}
		next = append(next, slices.DeleteFunc(page, func(w Waiter) bool { return w.Place <= o.Head || left[w.Place] })...)
	}
	return next[:min(limit, len(next))], nil
}

// findRanked is Waiters for one buyer in a draw.
func findRanked(ctx context.Context, q db.Querier, o *Offer, buyer id.Buyer) ([]Waiter, error) {
	if o.Stage != Drawn {
		return nil, nil
	}
	d, err := GetDraw(ctx, q, o.ID)
	if err != nil {
		return nil, err
	}
	rank, left, err := d.RankOf(ctx, q, buyer)
	if rank == 0 || left {
		return nil, err
	}
	return []Waiter{{Offer: o.ID, Buyer: buyer, Place: rank, Quantity: 1}}, err
}

// RankOf returns a buyer's rank in a draw that was made, or 0, and whether they have left its line.
func (d *Draw) RankOf(ctx context.Context, q db.Querier, buyer id.Buyer) (rank int, left bool, err error) {
	number, err := db.Value[int](ctx, q, `SELECT page FROM rankings`+q.UseIndex("rankings_by_score")+`
		WHERE offer_id = ? AND first_score <= ? ORDER BY first_score DESC LIMIT 1`, d.Offer, d.key().Score(d.EntryOf(buyer)))
	if errors.Is(err, fault.ErrNotFound) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, fmt.Errorf("search the ranking of offer %s: %w", d.Offer, err)
	}
	page, exits, err := readPage(ctx, q, d.Offer, number)
	if i := slices.IndexFunc(page, func(w Waiter) bool { return w.Buyer == buyer }); i >= 0 {
		rank = page[i].Place
	}
	return rank, exits[rank], err
}

// winners reads the top of the very ranking that orders are placed from.
func (d *Draw) winners(ctx context.Context, q db.Querier) ([]draw.Entry, error) {
	count := min(d.Units, d.Entries)
	winners := make([]draw.Entry, 0, count)
	for number := 0; len(winners) < count; number++ {
		page, _, err := readPage(ctx, q, d.Offer, number)
		if err != nil {
			return nil, err
		}
		for _, w := range page[:min(len(page), count-len(winners))] {
			winners = append(winners, d.EntryOf(w.Buyer))
		}
	}
	return winners, nil
}
