package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"flashmall/internal/audit"
	"flashmall/internal/node"
	"flashmall/internal/payment/alipay"
)

type auditCommand struct {
	node.Store
	JSON    bool            `help:"Write the report as JSON."`
	Gateway bool            `help:"Also compare recent payments and refunds with Alipay's answers."`
	Since   time.Duration   `default:"72h" help:"How far back --gateway looks."`
	Alipay  alipay.Settings `embed:"" prefix:"alipay-" group:"Alipay, for --gateway"`
}

// Validate is kong's hook.
func (c *auditCommand) Validate() error {
	if c.Since <= 0 {
		return errors.New("--since must be above 0")
	}
	return nil
}

func (c *auditCommand) check(ctx context.Context) (audit.Report, error) {
	if c.Gateway {
		return c.AuditGateway(ctx, c.Alipay, time.Now().Add(-c.Since))
	}
	return c.Audit(ctx)
}

// uncheckedError keeps a database that could not be read from passing for books that are wrong.
type uncheckedError struct{ error }

// ExitCode implements kong.ExitCoder.
func (uncheckedError) ExitCode() int { return 2 }

func (c *auditCommand) Run(ctx context.Context) error {
	report, err := c.check(ctx)
	if err == nil && c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else if err == nil {
		_, err = fmt.Print(report)
	}
	switch {
	case err != nil:
		return uncheckedError{fmt.Errorf("could not check the books: %w", err)}
	case !report.Balanced:
		return errors.New("the books do not balance")
	}
	return nil
}
