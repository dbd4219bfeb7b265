// Package audit checks a shop's books from its tables alone.
//
// It shares no code with the writers, so a fault in them cannot hide itself. A
// check is one file in checks/: a comment that says what must hold, and a query
// for the rows where it does not, which both engines take. The query reads each
// table a fixed number of times, and names its columns for the report.
package audit

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"path"
	"strings"

	"flashmall/internal/db"
)

// MaxRows is the most rows that one check's result shows.
const MaxRows = 20

//go:embed checks/*.sql
var checkFiles embed.FS

// Run makes every check on one snapshot, so the shop may keep selling meanwhile.
// An error means that it could not check, not that the books are wrong.
func Run(ctx context.Context, database *db.DB) (Report, error) {
	files, err := checkFiles.ReadDir("checks")
	if err != nil {
		return Report{}, err
	}
	report := Report{Balanced: true}
	err = database.Snapshot(ctx, func(q db.Querier) error {
		for _, file := range files {
			result, err := check(ctx, q, file.Name())
			if err != nil {
				return fmt.Errorf("run the check %s: %w", file.Name(), err)
			}
			report.Add(result)
		}
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

func check(ctx context.Context, q db.Querier, file string) (Result, error) {
	text, err := checkFiles.ReadFile(path.Join("checks", file))
	if err != nil {
		return Result{}, err
	}
	rule, query, _ := strings.Cut(string(text), "\n")
	result := Result{Name: strings.TrimSuffix(file, ".sql"), Rule: strings.TrimSpace(strings.TrimPrefix(rule, "--")), Rows: []map[string]string{}}
	err = db.Each(ctx, q, func(row db.Row) error {
		if result.Faults++; result.Faults > MaxRows {
			return nil
		}
		return result.add(row)
	}, query)
	return result, err
}

func (r *Result) add(row db.Row) (err error) {
	if r.columns, err = row.Columns(); err != nil {
		return err
	}
	values, fields := make([]sql.NullString, len(r.columns)), make([]any, len(r.columns))
	for i := range values {
		fields[i] = &values[i]
	}
	if err := row.Scan(fields...); err != nil {
		return err
	}
	named := map[string]string{}
	for i, value := range values {
		if value.Valid {
			named[r.columns[i]] = value.String
		}
	}
	r.Rows = append(r.Rows, named)
	return nil
}
