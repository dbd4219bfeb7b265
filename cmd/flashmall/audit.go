package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"flashmall/internal/node"
)

type auditCommand struct {
	node.Store
	JSON bool `help:"Write the report as JSON."`
}

// uncheckedError keeps a database that could not be read from passing for books that are wrong.
type uncheckedError struct{ error }

// ExitCode implements kong.ExitCoder.
func (uncheckedError) ExitCode() int { return 2 }

func (c *auditCommand) Run(ctx context.Context) error {
	report, err := c.Audit(ctx)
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
