package audit

import (
	"fmt"
	"strconv"
	"strings"
)

// Report is the outcome of every check.
type Report struct {
	Balanced bool     `json:"balanced"`
	Checks   []Result `json:"checks"`
}

// Result is the outcome of one check.
type Result struct {
	Name string `json:"name"`
	Rule string `json:"rule"`
	// Faults counts the rows that break the rule.
	Faults int `json:"faults"`
	// Rows are up to MaxRows of them, by column. A NULL is left out.
	Rows []map[string]string `json:"rows"`

	columns []string
}

// String is the report for a terminal.
func (r Report) String() string {
	var text strings.Builder
	failed := 0
	for _, result := range r.Checks {
		if result.Faults == 0 {
			fmt.Fprintf(&text, "ok    %s\n", result.Name)
			continue
		}
		failed++
		fmt.Fprintf(&text, "FAIL  %s: %s\n", result.Name, result.Rule)
		for _, row := range result.Rows {
			fmt.Fprintf(&text, "        %s\n", result.describe(row))
		}
		if hidden := result.Faults - len(result.Rows); hidden > 0 {
			fmt.Fprintf(&text, "        and %d more\n", hidden)
		}
	}
	if failed == 0 {
		return text.String() + "The books balance.\n"
	}
	return text.String() + fmt.Sprintf("%d of %d checks failed.\n", failed, len(r.Checks))
}

func (r Result) describe(row map[string]string) string {
	var pairs []string
	for _, column := range r.columns {
		value, present := row[column]
		if !present {
			continue
		}
		// A damaged row may hold anything, and must not drive the terminal.
		if _, err := strconv.ParseInt(value, 10, 64); err != nil {
			value = fmt.Sprintf("%.64q", value)
		}
		pairs = append(pairs, column+"="+value)
	}
	return strings.Join(pairs, " ")
}
