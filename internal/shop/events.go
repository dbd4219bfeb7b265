package shop

import (
	"context"

	"flashmall/internal/event"
)

func (s *Shop) openEvents(ctx context.Context) (err error) {
	s.Events, err = event.Open(ctx, event.Options{
		Settings: s.Settings.Events, DB: s.DB, Log: s.Log, Metrics: s.Metrics, Mail: s.Mail, Rushing: s.Guard.Load.Rushing,
		Letterhead: event.Letterhead{Name: func() string { return s.Profile().Name }, URL: s.Settings.PublicURL, Zone: s.Settings.Timezone.Location},
	})
	if err == nil {
		s.Events.Listen(s.Outbox)
	}
	return err
}
