package sale

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sale/draw"
)

// The refusals of a draw.
var (
	ErrDrawOnly = fault.Conflict("draw_only", "this offer is sold by a draw; enter it instead")
	ErrNotADraw = fault.Conflict("not_a_draw", "this offer is not sold by a draw")
	ErrNoDraw   = fault.ErrNotFound.Saying("this offer has no draw")
)

// Stage is how far an offer's draw has come. A race stays at the first.
type Stage string

// The stages, in order. A draw with no public value goes from Sealed to Drawn.
const (
	Entering Stage = ""
	// Sealed takes no more entries.
	Sealed Stage = "sealed"
	// Listed has published its entries, and waits for the public value.
	Listed Stage = "listed"
	// Valued has its public value.
	Valued Stage = "valued"
	Drawn  Stage = "drawn"
)

// EntryRefusal is why an entry accepted at a moment is not taken, or nil.
func (o *Offer) EntryRefusal(at time.Time) *fault.Error {
	if o.Mode != ModeDraw {
		return ErrNotADraw
	}
	if refusal := o.Refusal(at, 1, 0); refusal != ErrDrawOnly {
		return refusal
	}
	return nil
}

// Draw is one offer's draw, secrets and all. Only its Record may leave the shop.
type Draw struct {
	Offer       id.Offer
	Entries     int
	Digest      string
	PublicValue string
	Units       int

	seed []byte
	mask cipher.Block
}

// openDraw commits an offer to a seed.
func openDraw(ctx context.Context, tx *db.Tx, offer id.Offer) error {
	seed, mask := make([]byte, 32), make([]byte, 32)
	rand.Read(seed)
	rand.Read(mask)
	if err := tx.Insert(ctx, "draws (id, seed, mask, entries, entries_sha256, public_value, units)", offer, seed, mask, 0, "", "", 0); err != nil {
		return fmt.Errorf("open a draw: %w", err)
	}
	return nil
}

// GetDraw reads an offer's draw.
func GetDraw(ctx context.Context, q db.Querier, offer id.Offer) (*Draw, error) {
	var mask []byte
	d, err := db.One(ctx, q, func(d *Draw) []any {
		return []any{&d.Offer, &d.seed, &mask, &d.Entries, &d.Digest, &d.PublicValue, &d.Units}
	},
		`SELECT id, seed, mask, entries, entries_sha256, public_value, units FROM draws WHERE id = ?`, offer)
	if err == nil {
		d.mask, err = aes.NewCipher(mask)
	}
	if err != nil {
		return nil, fmt.Errorf("read the draw of offer %s: %w", offer, err)
	}
	return &d, nil
}

// Save stores what a draw has come to. The caller holds its offer's lock.
func (d *Draw) Save(ctx context.Context, tx *db.Tx) error {
	return tx.Overwrite(ctx, "draws", []string{"entries", "entries_sha256", "public_value", "units"}, d.Entries, d.Digest, d.PublicValue, d.Units, d.Offer)
}

// EntryOf enciphers a buyer's id. So no two buyers share an entry, a repeat gets
// the same one, and neither the entry nor its place in the list tells who or when.
func (d *Draw) EntryOf(buyer id.Buyer) (e draw.Entry) {
	binary.BigEndian.PutUint64(e[:], uint64(buyer))
	d.mask.Encrypt(e[:], e[:])
	return e
}

func (d *Draw) buyerOf(e draw.Entry) id.Buyer {
	d.mask.Decrypt(e[:], e[:])
	return id.Buyer(binary.BigEndian.Uint64(e[:]))
}

func (d *Draw) key() *draw.Key { return new(draw.NewKey(d.seed, d.Digest, d.PublicValue)) }

// InsertEntries enters buyers in a locked offer's draw, unless they are in it.
func InsertEntries(ctx context.Context, tx *db.Tx, offer id.Offer, buyers []id.Buyer) error {
	rows, boxed := make([]any, 0, 2*len(buyers)), any(int64(offer))
	for _, buyer := range slices.Sorted(slices.Values(buyers)) {
		rows = append(rows, boxed, int64(buyer))
	}
	if err := tx.Upsert(ctx, "entries (offer_id, buyer_id)", "offer_id = offer_id", rows...); err != nil {
		return fmt.Errorf("add entries: %w", err)
	}
	return nil
}

// HasEntered reports whether a buyer is in an offer's draw.
func HasEntered(ctx context.Context, q db.Querier, offer id.Offer, buyer id.Buyer) (bool, error) {
	return db.Value[bool](ctx, q, `SELECT COUNT(*) FROM entries WHERE offer_id = ? AND buyer_id = ?`, offer, buyer)
}

// CountEntries counts an offer's entries so far.
func CountEntries(ctx context.Context, q db.Querier, offer id.Offer) (int, error) {
	return db.Value[int](ctx, q, `SELECT COUNT(*) FROM entries WHERE offer_id = ?`, offer)
}

// List reads a sealed draw's entries, in ascending order.
func (d *Draw) List(ctx context.Context, q db.Querier) ([]draw.Entry, error) {
	const chunk = 16384
	entries := make([]draw.Entry, 0, d.Entries)
	for last, before := id.Buyer(0), -chunk; len(entries) == before+chunk; {
		before = len(entries)
		err := db.Each(ctx, q, func(row db.Row) error {
			err := row.Scan(&last)
			entries = append(entries, d.EntryOf(last))
			return err
		}, `SELECT buyer_id FROM entries WHERE offer_id = ? AND buyer_id > ? ORDER BY buyer_id LIMIT ?`, d.Offer, last, chunk)
		if err != nil {
			return nil, fmt.Errorf("read the entries of offer %s: %w", d.Offer, err)
		}
	}
	slices.SortFunc(entries, draw.Compare)
	return entries, nil
}

// RecordOf is what the public may know of an offer's draw. Without lists it leaves out the entries and the winners.
func RecordOf(ctx context.Context, q db.Querier, o *Offer, lists bool) (draw.Record, error) {
	if o.Mode != ModeDraw {
		return draw.Record{}, ErrNoDraw
	}
	d, err := GetDraw(ctx, q, o.ID)
	if err != nil {
		return draw.Record{}, err
	}
	r := draw.Record{Commitment: draw.Commitment(d.seed), Source: o.PublicValueSource}
	r.Status = cmp.Or(map[Stage]string{Entering: "open", Listed: "awaiting_value", Drawn: "drawn"}[o.Stage], "drawing")
	if o.Stage == Entering || o.Stage == Sealed {
		return r, nil
	}
	r.EntryCount, r.Digest = &d.Entries, d.Digest
	if lists {
		r.Entries, err = d.List(ctx, q)
	}
	if o.Stage != Drawn || err != nil {
		return r, err
	}
	r.Seed, r.PublicValue, r.Units = hex.EncodeToString(d.seed), d.PublicValue, &d.Units
	if lists {
		r.Winners, err = d.winners(ctx, q)
	}
	return r, err
}

// DueDraws returns up to limit offers that ended before a moment, and whose draw can go on.
func DueDraws(ctx context.Context, q db.Querier, before time.Time, limit int) ([]id.Offer, error) {
	return db.Values[id.Offer](ctx, q, `SELECT id FROM offers`+q.UseIndex("offers_by_end")+`
		WHERE closed = 0 AND ends_at <= ? AND mode = ? AND stage IN (?) ORDER BY ends_at LIMIT ?`,
		before, ModeDraw, db.In([]Stage{Entering, Sealed, Valued}), limit)
}

// Spent reports whether a draw has been made, and its line can get no more units.
func (o *Offer) Spent() bool {
	return o.Stage == Drawn && (o.Waiting == 0 || o.Available == 0 && (o.Held == 0 || !o.Resell))
}

// SpentDraws returns up to limit offers that are Spent and not yet closed.
func SpentDraws(ctx context.Context, q db.Querier, now time.Time, limit int) ([]id.Offer, error) {
	return db.Values[id.Offer](ctx, q, `SELECT id FROM offers`+q.UseIndex("offers_by_end")+`
		WHERE closed = 0 AND ends_at <= ? AND stage = ? AND (waiting = 0 OR available = 0 AND (held = 0 OR resell = 0)) LIMIT ?`, now, Drawn, limit)
}

// Draws returns those of a sale's offers that are sold by a draw.
func Draws(ctx context.Context, q db.Querier, sale id.Sale) ([]id.Offer, error) {
	return db.Values[id.Offer](ctx, q, `SELECT id FROM offers WHERE sale_id = ? AND mode = ?`, sale, ModeDraw)
}
