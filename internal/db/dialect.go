package db

import (
	"fmt"
	"text/template"

	"github.com/pressly/goose/v3"
)

// dialect is what differs in the SQL that the two engines take.
type dialect struct {
	goose goose.Dialect
	// ddl are the column types and table options that migrations use.
	ddl           template.FuncMap
	beginSnapshot []string
	forUpdate     string
	skipLocked    string
	useIndex      string
	insert        string
	onConflict    func(assignments string) string
	// shared is true for a server that many nodes reach. There a round trip
	// costs more than parsing, so statements are few and large; in the process
	// parsing costs more, so they have few shapes and are prepared once.
	shared bool
	// classify marks a driver's error as ErrDuplicate, errRetry, errExists or ErrUnavailable.
	classify func(error) error
}

// UseIndex implements Querier.
func (d *dialect) UseIndex(name string) string { return fmt.Sprintf(d.useIndex, name) }

func constant(text string) func() string { return func() string { return text } }
