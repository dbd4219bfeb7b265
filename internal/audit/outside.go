package audit

import (
	"fmt"
	"slices"
)

// Fail adds a row that breaks the rule of a check which is not a query. pairs are columns and values in turn.
func (r *Result) Fail(pairs ...any) {
	if r.Faults++; r.Faults > MaxRows {
		return
	}
	row := map[string]string{}
	r.columns = nil
	for pair := range slices.Chunk(pairs, 2) {
		column := fmt.Sprint(pair[0])
		r.columns, row[column] = append(r.columns, column), fmt.Sprint(pair[1])
	}
	r.Rows = append(r.Rows, row)
}

// Add takes the results of more checks into the report.
func (r *Report) Add(results ...Result) {
	for _, result := range results {
		r.Balanced = r.Balanced && result.Faults == 0
		r.Checks = append(r.Checks, result)
	}
}
