package node

import (
	"context"
	"errors"

	"flashmall/internal/audit"
)

// Audit checks an existing shop's books, also beside a running server.
func (s Store) Audit(ctx context.Context) (audit.Report, error) {
	database, err := s.Inspect(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	report, err := audit.Run(ctx, database)
	return report, errors.Join(err, database.Close())
}
