package worker

import (
	"time"

	"flashmall/internal/shop"
)

// signInSweeps mail the links that reset passwords, and tell the operator's other sites of logouts.
func signInSweeps(s *shop.Shop) []Job {
	return []Job{
		{"mail password resets", 500 * time.Millisecond, s.MailResets},
		{"prune password resets", 10 * time.Minute, s.Accounts.PruneResets},
		{"tell sites of logouts", 250 * time.Millisecond, s.SSO.TellSites},
		{"prune single sign-on codes", 10 * time.Minute, s.SSO.PruneGrants},
	}
}
