package bulk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sheet"
)

// stepParcels is how many parcels one transaction ships.
const stepParcels = 32

type parcel struct {
	Row int `json:"row"`
	checkout.Parcel
}

// ImportedParcel is a row of a sheet of tracking numbers.
type ImportedParcel struct {
	Row    int    `json:"row"`
	Action Action `json:"action" enum:"create,update,keep"`
	checkout.Parcel
}

// ImportedParcels counts parcels: those newly shipped, and those that had a tracking number already.
type ImportedParcels struct {
	Imported[ImportedParcel]
	Blank   int   `json:"blank" doc:"Rows with no tracking number, which are passed over."`
	Skipped []int `json:"skipped_rows,omitempty" doc:"Their orders were refunded or received while the import ran."`
}

// ImportParcels ships orders, or corrects their tracking. If any row is refused, nothing changes.
func (s *Service) ImportParcels(ctx context.Context, u Upload) (ImportedParcels, error) {
	plan := &parcelPlan{merchant: u.Merchant, seen: map[checkout.Parcel]parcel{}}
	skipped, err := s.run(ctx, u, parcelColumns, func(t *sheet.Table) ([]step, error) {
		plan.result.Ignored, plan.result.Sample = t.Ignored, []ImportedParcel{}
		for rows := range slices.Chunk(slices.Collect(t.Rows()), readChunk) {
			if err := plan.add(ctx, s.db, rows); err != nil {
				return nil, err
			}
		}
		return db.Keys(slices.Collect(slices.Chunk(plan.parcels, stepParcels)), func(some []parcel) step { return step{Parcels: some} }), t.Err()
	})
	plan.result.Skipped = skipped
	return plan.result, err
}

type parcelPlan struct {
	merchant id.Merchant
	// seen has the first row of each order and merchant.
	seen    map[checkout.Parcel]parcel
	parcels []parcel
	result  ImportedParcels
}

// idIn returns 0, which names nothing, for a cell that is not an id.
func idIn[T ~int64](r sheet.Row, column *sheet.Column) T {
	parsed, _ := id.Parse[T](r.Text(column))
	return parsed
}

func (p *parcelPlan) add(ctx context.Context, q db.Querier, rows []sheet.Row) error {
	orders, err := order.Find(ctx, q, db.Keys(rows, func(r sheet.Row) id.Order { return idIn[id.Order](r, orderID) })...)
	if err != nil {
		return err
	}
	progress, err := order.ProgressOf(ctx, q, orders...)
	byID := db.ByKey(orders, order.Key)
	for _, r := range rows {
		switch o := byID[idIn[id.Order](r, orderID)]; {
		case r.Text(tracking) == "":
			p.result.Blank++
		case r.Rounded(orderID), r.Rounded(tracking), r.Rounded(merchantID):
		case o == nil || p.merchant != 0 && !o.Involves(p.merchant):
			r.Refuse(orderID, "no_order", "%.40q names no order", r.Text(orderID))
		default:
			p.ship(r, o, progress[o.ID])
		}
	}
	return err
}

// sender returns whose lines a row is about, or refuses it and returns 0.
func (p *parcelPlan) sender(r sheet.Row, o *order.Order) id.Merchant {
	named := idIn[id.Merchant](r, merchantID)
	switch {
	case r.Text(merchantID) != "" && (!o.Involves(named) || named != cmp.Or(p.merchant, named)):
		r.Refuse(merchantID, "no_merchant", "names no merchant whose lines of this order you may ship")
	case named == 0 && p.merchant == 0 && !o.IsAll(o.Lines[0].Merchant):
		r.Refuse(merchantID, "two_merchants", "is needed, because the order has several merchants")
	default:
		return cmp.Or(named, p.merchant, o.Lines[0].Merchant)
	}
	return 0
}

func (p *parcelPlan) ship(r sheet.Row, o *order.Order, progress order.Progress) {
	key := checkout.Parcel{Order: o.ID, Merchant: p.sender(r, o)}
	next := parcel{Row: r.Number(), Parcel: key}
	next.Tracking = order.Tracking{Carrier: r.Text(carrier), Number: r.Serial(tracking)}
	if next.Carrier == "" {
		r.Refuse(carrier, "empty", "must not be empty")
	}
	if !r.Check(carrier, order.Tracking{Carrier: next.Carrier, Number: "any"}.Check()) || !r.Check(tracking, next.Check()) || key.Merchant == 0 {
		return
	}
	// An export has a row for each line, so a parcel may be there several times.
	if first, again := p.seen[key]; again {
		if first.Tracking != next.Tracking {
			r.Refuse(tracking, "two_parcels", "differs from row %d, and a merchant's lines of an order have one tracking number", first.Row)
		}
		return
	}
	p.seen[key] = next

	action := Create
	for _, sent := range progress.Shipments {
		if sent.Merchant == key.Merchant {
			if action = Update; sent.Tracking == next.Tracking {
				action = Keep
			}
		}
	}
	if action != Keep {
		// People write - or 无 for an order that has not gone, and a look-up that finds an empty cell gives 0.
		if !strings.ContainsAny(next.Number, "123456789") {
			r.Refuse(tracking, "not_tracking", "is %q, which is not a tracking number; leave the cell empty until the order is shipped", next.Number)
		}
		if !progress.MayShip(*o, key.Merchant) {
			r.Refuse(orderID, "not_shippable", "names an order that is %s, and has nothing to ship", o.Status)
		}
		p.parcels = append(p.parcels, next)
	}
	p.result.count(action, ImportedParcel{Row: next.Row, Action: action, Parcel: next.Parcel})
}
