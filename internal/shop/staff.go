package shop

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/staff"
)

// StaffOf returns who has this bearer token, if it is a staff session, an API key or the --admin-key.
func (s *Shop) StaffOf(token []byte, now time.Time) *staff.Actor {
	if s.IsOperatorKey(token) {
		return &staff.Actor{Kind: staff.KindAdminKey, Name: "--admin-key", Grant: staff.Grant{Role: staff.Operator}}
	}
	return cmp.Or(s.Staff.CheckKey(token), s.Staff.CheckSession(token, now))
}

// StaffLogIn is Staff.LogIn with guessing slowed.
func (s *Shop) StaffLogIn(ctx context.Context, from netip.Addr, email, password string) (staff.Login, error) {
	if err := s.Guard.Limits.Address(from); err != nil {
		return staff.Login{}, err
	}
	return s.guessStaff(account.NormalEmail(email), from, account.ErrWrongLogin, func() (staff.Login, error) {
		return s.Staff.LogIn(ctx, email, password)
	})
}

// ChangeStaffPassword is Staff.ChangePassword with guessing slowed, for a session may have been stolen.
func (s *Shop) ChangeStaffPassword(ctx context.Context, who *staff.Actor, current, next string) (staff.Login, error) {
	return s.guessStaff(" "+who.ID.String(), netip.Addr{}, account.ErrWrongPassword, func() (staff.Login, error) {
		return s.Staff.ChangePassword(ctx, who, current, next)
	})
}

func (s *Shop) guessStaff(name string, from netip.Addr, wrong error, try func() (staff.Login, error)) (login staff.Login, err error) {
	// A buyer's email is trimmed, so none can use up this name's tries.
	refusal := s.Guard.Limits.Guess(" staff "+name, from, func() bool {
		login, err = try()
		return errors.Is(err, wrong)
	})
	return login, cmp.Or(refusal, err)
}
