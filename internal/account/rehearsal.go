package account

import "flashmall/internal/id"

// LogInRehearsed returns the token of a rehearsal's buyer, who has no account.
// The mark in their id keeps it from being any real buyer's.
func (s *Service) LogInRehearsed(number int64) Login {
	return s.issue(buyer{id: id.Buyer(number | id.Rehearsal)})
}
