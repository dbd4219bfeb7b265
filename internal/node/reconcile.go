package node

import (
	"context"
	"errors"
	"time"

	"flashmall/internal/audit"
	"flashmall/internal/payment"
	"flashmall/internal/payment/alipay"
)

// AuditGateway is Audit, and also compares the payments since a time with Alipay's answers.
func (s Store) AuditGateway(ctx context.Context, settings alipay.Settings, since time.Time) (audit.Report, error) {
	client, err := alipay.New(settings, time.Now)
	if err != nil {
		return audit.Report{}, err
	}
	defer client.Disconnect()
	report, err := s.Audit(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	database, err := s.Inspect(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	results, err := payment.Reconcile(ctx, database, client, since)
	report.Add(results...)
	return report, errors.Join(err, database.Close())
}
