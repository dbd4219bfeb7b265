package shop

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/fault"
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
)

// Captcha puts a puzzle to a buyer who has a chance of a ticket or an entry, or with
// toJoin of a place in line. spokenIn is as for guard.Captchas.Issue.
func (s *Shop) Captcha(ctx context.Context, offerID id.Offer, buyer id.Buyer, toJoin bool, spokenIn string, now time.Time) (guard.Captcha, error) {
	offer, err := s.Rush.Offer(offerID)
	if err != nil {
		return guard.Captcha{}, err
	}
	gated := offer.Mode != sale.ModeDraw && !toJoin
	if gated {
		offer, err = s.openTo(ctx, offerID, buyer, now)
	} else if refusal := offer.JoinRefusal(now); refusal != nil && refusal != sale.ErrDrawOnly {
		err = refusal
	} else if refusal := s.Rush.Vet(offer, rush.Request{Offer: offerID, Buyer: buyer, At: now}); refusal != nil && refusal != sale.ErrTooManyUnpaid {
		// The cap holds back neither a place nor an entry.
		err = refusal
	}
	switch {
	case err != nil:
		return guard.Captcha{}, err
	case offer.Guard != sale.GuardCaptcha:
		return guard.Captcha{}, fault.ErrNotFound.Saying("this offer has no captcha")
	case gated && s.Guard.Tickets.Full(ctx, offer, now):
		return guard.Captcha{}, guard.ErrGateFull
	}
	return s.Guard.Captchas.Issue(offerID, buyer, spokenIn, now)
}

// Ticket lets a buyer through an offer's gate. solution matters only where the guard is a captcha.
func (s *Shop) Ticket(ctx context.Context, offerID id.Offer, buyer id.Buyer, solution string, now time.Time) (guard.Ticket, error) {
	offer, err := s.openTo(ctx, offerID, buyer, now)
	if err == nil && offer.Guard == sale.GuardCaptcha {
		err = s.Guard.Captchas.Check(ctx, solution, offerID, buyer, now)
	}
	if err != nil {
		return guard.Ticket{}, err
	}
	return s.Guard.Tickets.Issue(ctx, offer, buyer, now)
}

// openTo returns the offer, or the refusal that the buyer's claim of one unit would meet.
func (s *Shop) openTo(ctx context.Context, offerID id.Offer, buyer id.Buyer, now time.Time) (*sale.Offer, error) {
	offer, err := s.Rush.Offer(offerID)
	if err != nil {
		return nil, err
	}
	request := rush.Request{Offer: offerID, Buyer: buyer, Quantity: 1, At: now}
	if _, err := s.recall(ctx, offer, request); err != nil {
		return nil, err
	}
	if refusal := s.Rush.Vet(offer, request); refusal != nil {
		return nil, refusal
	}
	return offer, nil
}

// recall is Rush.Recall, with SQL asked only about those who have claimed before.
func (s *Shop) recall(ctx context.Context, offer *sale.Offer, request rush.Request) (rush.Result, error) {
	if err := s.Rush.Screen(offer.ID, request.Buyer, request.Quantity, request.At); err != nil {
		return rush.Result{}, err
	}
	claimed, sure := s.Guard.Tickets.HasClaimed(ctx, offer, request.Buyer, request.At)
	switch refusal := offer.Refusal(request.At, request.Quantity, 0); {
	case claimed:
		return s.Rush.Recall(ctx, request)
	case refusal == nil:
		return rush.Result{}, nil
	case sure:
		return rush.Result{}, refusal
	}
	// This may be a winner, who must never hear "sold out".
	return rush.Result{}, fault.ErrBusy
}

// Claim takes a claim, which needs a ticket unless its sale has no guard. An
// expired ticket wins nothing, but still finds the order that it won.
func (s *Shop) Claim(ctx context.Context, request rush.Request, ticket []byte) (rush.Result, error) {
	offer, err := s.Rush.Offer(request.Offer)
	if err != nil {
		return rush.Result{}, err
	}
	if offer.Guard != sale.GuardNone {
		switch refusal := s.Guard.Tickets.Check(ticket, offer.ID, request.Buyer, request.At); refusal {
		case nil:
		case guard.ErrTicketExpired:
			result, err := s.recall(ctx, offer, request)
			if result.Order == 0 {
				err = cmp.Or(err, error(refusal))
			}
			return result, err
		default:
			return rush.Result{}, refusal
		}
	}
	if offer.Refusal(request.At, 1, 0) != nil {
		return s.Rush.Claim(ctx, request)
	}
	s.Guard.Load.ClaimBegan()
	defer s.Guard.Load.ClaimEnded()
	result, err := s.Rush.Claim(ctx, request)
	if err == nil {
		s.Guard.Load.ClaimTaken()
	}
	return result, err
}

// LogIn is Accounts.LogIn with guessing slowed.
func (s *Shop) LogIn(ctx context.Context, from netip.Addr, email, password string) (account.Login, error) {
	return s.guess(account.NormalEmail(email), from, account.ErrWrongLogin, func() (account.Login, error) {
		return s.Accounts.LogIn(ctx, email, password)
	})
}

// ChangePassword is Accounts.ChangePassword with guessing slowed, for a token may have been stolen.
func (s *Shop) ChangePassword(ctx context.Context, buyer id.Buyer, current, next string) (account.Login, error) {
	// A login's email is trimmed, so none can use up this name's tries.
	return s.guess(" "+buyer.String(), netip.Addr{}, account.ErrWrongPassword, func() (account.Login, error) {
		return s.Accounts.ChangePassword(ctx, buyer, current, next)
	})
}

func (s *Shop) guess(name string, from netip.Addr, wrong error, try func() (account.Login, error)) (login account.Login, err error) {
	refusal := s.Guard.Limits.Guess(name, from, func() bool {
		login, err = try()
		return errors.Is(err, wrong)
	})
	return login, cmp.Or(refusal, err)
}
