package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sale"
	"flashmall/internal/stock"
)

const maxEnrolments = 500

var errUnknownSKU = fault.Conflict("unknown_sku", "there is no such SKU")

// NewEnrolment asks for one SKU to be in a sale.
type NewEnrolment struct {
	SKU           id.SKU       `json:"sku_id,omitzero"`
	Code          string       `json:"code,omitempty" doc:"The SKU's code, in place of its id."`
	Price         money.Amount `json:"price"`
	Quota         int          `json:"quota"`
	LimitPerBuyer *int         `json:"limit_per_buyer,omitempty" doc:"1 by default."`
}

// enrolmentError is what is wrong with one item of a request. Rows count from 1.
type enrolmentError struct {
	Row     int    `json:"row"`
	Code    string `json:"code"`
	Field   any    `json:"field,omitempty"`
	Message string `json:"message"`
}

// Enrol enrols SKUs in a sale that has not ended, all or none. Unless scope is zero, they must be that merchant's.
func (s *Service) Enrol(ctx context.Context, scope id.Merchant, target id.Sale, wanted []NewEnrolment) ([]sale.Enrolment, error) {
	if len(wanted) < 1 || len(wanted) > maxEnrolments {
		return nil, fault.Invalid("items", "must hold from 1 to %d", maxEnrolments)
	}
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) ([]sale.Enrolment, error) {
		locked, err := sale.LockSale(ctx, tx, target)
		if err != nil {
			return nil, err
		}
		if !tx.Now().Before(locked.EndsAt) {
			return nil, sale.ErrEnded
		}
		coded, err := catalog.Coded(ctx, tx, db.Keys(wanted, func(n NewEnrolment) string { return n.Code }))
		if err != nil {
			return nil, err
		}
		enrolments := db.Keys(wanted, func(n NewEnrolment) sale.Enrolment {
			return sale.Enrolment{Sale: target, SKU: cmp.Or(n.SKU, coded[n.Code]), Price: n.Price, Quota: n.Quota, LimitPerBuyer: *cmp.Or(n.LimitPerBuyer, new(1))}
		})
		if err := checkEnrolments(ctx, tx, scope, enrolments); err != nil {
			return nil, err
		}
		return enrolments, sale.Enrol(ctx, tx, enrolments)
	})
}

// checkEnrolments reports every enrolment that cannot stand, and fills in each one's merchant.
func checkEnrolments(ctx context.Context, tx *db.Tx, scope id.Merchant, enrolments []sale.Enrolment) error {
	skus := distinct(enrolments, func(e sale.Enrolment) id.SKU { return e.SKU })
	items, itemsErr := catalog.Items(ctx, tx, skus...)
	levels, levelsErr := stock.Levels(ctx, tx, skus)
	taken, err := sale.Enrolled(ctx, tx, enrolments[0].Sale, skus)
	if err = cmp.Or(itemsErr, levelsErr, err); err != nil {
		return err
	}
	var wrong []enrolmentError
	for i := range enrolments {
		e := &enrolments[i]
		item, found := items[e.SKU]
		e.Merchant = item.Product.Merchant
		err := cmp.Or(catalog.CheckPrice(e.Price), fault.Range("quota", e.Quota, 1, stock.MaxUnits), fault.Range("limit_per_buyer", e.LimitPerBuyer, 1, sale.MaxQuantity))
		switch {
		case !found || cmp.Or(scope, e.Merchant) != e.Merchant:
			err = errUnknownSKU
		case err != nil:
		case !item.Listed:
			err = catalog.ErrDelisted
		case slices.Contains(taken, e.SKU):
			err = sale.ErrEnrolled
		case e.Quota > levels[e.SKU].Available:
			err = stock.ErrOutOfStock
		}
		if f := fault.As(err); f != nil {
			wrong = append(wrong, enrolmentError{Row: i + 1, Code: f.Code, Field: f.Details["field"], Message: f.Message})
		}
		taken = append(taken, e.SKU)
	}
	if len(wrong) > 0 {
		return fault.ErrInvalid.Saying(fmt.Sprintf("nothing was enrolled; item %d: %s", wrong[0].Row, wrong[0].Message)).With("errors", wrong)
	}
	return nil
}

// DecideEnrolment approves, rejects or withdraws a pending enrolment; the same decision is safe to repeat.
// Approval adds the offer, whose quota leaves the SKU's stock. Unless scope is zero, the enrolment must be that merchant's.
func (s *Service) DecideEnrolment(ctx context.Context, scope id.Merchant, target sale.EnrolmentID, to sale.EnrolmentStatus, reason string) (e sale.Enrolment, err error) {
	checkReason := fault.OptionalText
	if to == sale.EnrolmentRejected {
		checkReason = fault.Text
	}
	if err := checkReason("reason", reason, 255); err != nil {
		return e, err
	}
	_, err = s.write(ctx, func(ctx context.Context, b *books) (err error) {
		if e, err = sale.GetEnrolment(ctx, b.tx, target); err != nil || cmp.Or(scope, e.Merchant) != e.Merchant {
			return cmp.Or(err, error(fault.ErrNotFound))
		}
		// A sale that is gone has withdrawn its enrolments.
		locked, err := sale.LockSale(ctx, b.tx, e.Sale)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		switch e, err = sale.GetEnrolment(ctx, b.tx, target); {
		case err != nil || e.Status == to:
			return err
		case e.Status != sale.EnrolmentPending:
			return sale.ErrEnrolmentDecided
		case to == sale.EnrolmentApproved:
			if e.Offer, err = s.approve(ctx, b, locked, e); err != nil {
				return err
			}
		}
		e.Status, e.Reason = to, reason
		return e.SaveDecision(ctx, b.tx)
	})
	return e, err
}

func (s *Service) approve(ctx context.Context, b *books, locked sale.Sale, e sale.Enrolment) (id.Offer, error) {
	if !b.tx.Now().Before(locked.EndsAt) {
		return 0, sale.ErrEnded
	}
	offer, err := s.addOffer(ctx, b, NewOffer{Sale: e.Sale, SKU: e.SKU, Price: e.Price, Quota: e.Quota, LimitPerBuyer: e.LimitPerBuyer})
	if err != nil {
		return 0, err
	}
	// The product may have passed to a merchant who never asked for this price.
	if offer.Merchant != e.Merchant {
		return 0, errUnknownSKU
	}
	return offer.ID, nil
}

// EnrolmentView is an enrolment with what its decision turns on.
type EnrolmentView struct {
	sale.Enrolment
	InSale    *sale.Sale   `json:"sale,omitempty" doc:"Absent once the sale is withdrawn."`
	Title     string       `json:"title"`
	Code      string       `json:"code"`
	Picture   string       `json:"picture,omitempty"`
	ListPrice money.Amount `json:"list_price"`
	Available int          `json:"available" doc:"The SKU's stock now."`
}

// Enrolments lists enrolments, newest first.
func (s *Service) Enrolments(ctx context.Context, f sale.EnrolmentFilter, page db.Page) (db.List[EnrolmentView], error) {
	list, err := sale.Enrolments(ctx, s.DB, f, page)
	if err != nil {
		return db.List[EnrolmentView]{}, err
	}
	skus := distinct(list.Items, func(e sale.Enrolment) id.SKU { return e.SKU })
	items, itemsErr := catalog.Items(ctx, s.DB, skus...)
	levels, levelsErr := stock.Levels(ctx, s.DB, skus)
	sales, err := sale.ByIDs(ctx, s.DB, distinct(list.Items, func(e sale.Enrolment) id.Sale { return e.Sale }))
	if err = cmp.Or(itemsErr, levelsErr, err); err != nil {
		return db.List[EnrolmentView]{}, err
	}
	saleByID := db.ByKey(sales, func(s sale.Sale) id.Sale { return s.ID })
	return db.List[EnrolmentView]{Next: list.Next, Items: db.Keys(list.Items, func(e sale.Enrolment) EnrolmentView {
		item := items[e.SKU]
		view := EnrolmentView{Enrolment: e, InSale: saleByID[e.Sale], Title: item.Title(), Code: item.SKU.Code, Picture: item.Cover(), ListPrice: item.SKU.Price}
		if item.Product.Merchant == e.Merchant {
			view.Available = levels[e.SKU].Available
		}
		return view
	})}, nil
}
