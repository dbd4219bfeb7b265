package sale

import (
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
)

const (
	// MaxQuantity bounds a claim's quantity, and a limit per buyer.
	MaxQuantity = 1_000_000
	// Horizon is how long before its start an offer is listed and loaded.
	Horizon = 48 * time.Hour
)

// The reasons why a claim does not win.
var (
	ErrNotStarted   = fault.Conflict("not_started", "the sale has not started")
	ErrEnded        = fault.Conflict("ended", "the sale has ended")
	ErrPaused       = fault.Conflict("paused", "the offer is paused")
	ErrSoldOut      = fault.Conflict("sold_out", "the offer is sold out")
	ErrLimitReached = fault.Conflict("limit_reached", "this would pass the limit per buyer")
	ErrLost         = fault.Conflict("lost", "the claim was dropped before it was decided; claim again")

	ErrNotInvited    = fault.Conflict("not_invited", "this sale is for invited buyers")
	ErrAccountTooNew = fault.Conflict("account_too_new", "this sale is for accounts older than yours")
	ErrCoolingOff    = fault.Conflict("cooling_off", "too many of your orders have lapsed; sit out for a while")
	ErrTooManyUnpaid = fault.Conflict("too_many_unpaid", "pay or cancel one of your unpaid orders first")
)

// Loss returns the reason that has this code.
func Loss(code string) *fault.Error {
	for _, loss := range [...]*fault.Error{
		ErrNotStarted, ErrEnded, ErrPaused, ErrSoldOut, ErrLimitReached, ErrDrawOnly,
		ErrNotInvited, ErrAccountTooNew, ErrCoolingOff, ErrTooManyUnpaid,
	} {
		if loss.Code == code {
			return loss
		}
	}
	return ErrLost
}

// Offer is one SKU in one sale. Quota = Available + Held + Sold + Returned.
type Offer struct {
	ID            id.Offer     `json:"id"`
	Sale          id.Sale      `json:"sale_id"`
	SKU           id.SKU       `json:"sku_id"`
	Merchant      id.Merchant  `json:"merchant_id"`
	Title         string       `json:"title"`
	Price         money.Amount `json:"price"`
	LimitPerBuyer int          `json:"limit_per_buyer"`
	Terms

	Quota     int  `json:"quota"`
	Available int  `json:"available"`
	Held      int  `json:"held"`
	Sold      int  `json:"sold"`
	Returned  int  `json:"returned" doc:"Units that went back to the SKU unsold."`
	Paused    bool `json:"paused"`
	Closed    bool `json:"closed" doc:"The sale is over, and its unsold units are back with the SKU."`
	Line
	Stage Stage `json:"-"`

	// WonClaims and LostClaims count the offer's orders and its losses on record.
	WonClaims  int `json:"-"`
	LostClaims int `json:"-"`
	// LastClaim is the highest id among the offer's orders and lost claims.
	// Those ids rise in commit order, so a reader can resume from one.
	LastClaim int64 `json:"-"`
	// Version rises with every change.
	Version int64 `json:"-"`
}

// Refusal is why a claim accepted at a moment cannot win, or nil if it can.
// holding is how many units the buyer's live orders have. The limit comes
// first, so that a winner whose reply was lost never hears "sold out".
func (o *Offer) Refusal(at time.Time, quantity, holding int) *fault.Error {
	switch {
	case holding+quantity > o.LimitPerBuyer:
		return ErrLimitReached
	case o.Closed || o.Stage != Entering || !at.Before(o.EndsAt):
		return ErrEnded
	case at.Before(o.StartsAt):
		return ErrNotStarted
	case o.Paused:
		return ErrPaused
	case o.Mode == ModeDraw:
		return ErrDrawOnly
	case quantity > o.Free():
		return ErrSoldOut
	}
	return nil
}

// Shut reports whether no claim can win until the offer changes, whatever the time.
func (o *Offer) Shut() bool { return o.Closed || o.Paused || o.Free() == 0 || o.Mode == ModeDraw }

// TakesBack reports whether a cancelled order's units go back on offer, rather than to the SKU.
func (o *Offer) TakesBack() bool { return o.Resell && !o.Closed }

// State is how an offer looks to a buyer.
type State string

// The states.
const (
	Upcoming State = "upcoming"
	Open     State = "open"
	Paused   State = "paused"
	AllHeld  State = "held"
	SoldOut  State = "sold_out"
	Ended    State = "ended"
)

// State is the offer's state at a moment.
func (o *Offer) State(at time.Time) State {
	switch o.Refusal(at, 1, 0) {
	case nil, ErrDrawOnly:
		return Open
	case ErrEnded:
		return Ended
	case ErrNotStarted:
		return Upcoming
	case ErrPaused:
		return Paused
	}
	if o.Held > 0 && o.Resell || o.Available > 0 {
		return AllHeld
	}
	return SoldOut
}
