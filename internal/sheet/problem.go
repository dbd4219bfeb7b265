package sheet

import (
	"cmp"
	"fmt"
	"slices"

	"flashmall/internal/fault"
)

// maxListed is how many problems a refusal lists.
const maxListed = 1000

// Problem is why a row cannot be taken.
type Problem struct {
	// Row is 0 for the file as a whole.
	Row     int    `json:"row"`
	Column  string `json:"column,omitempty"`
	Value   string `json:"value,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// problems are one file's: the first of each cell, and past maxListed only their count.
type problems struct {
	listed []Problem
	seen   map[Problem]bool
}

func (p *problems) add(problem Problem) {
	if p.seen == nil {
		p.seen = map[Problem]bool{}
	}
	cell := Problem{Row: problem.Row, Column: problem.Column}
	if !p.seen[cell] && len(p.listed) < maxListed {
		p.listed = append(p.listed, problem)
	}
	p.seen[cell] = true
}

func (p *problems) err() error {
	if len(p.listed) == 0 {
		return nil
	}
	slices.SortStableFunc(p.listed, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
	summary := p.listed[0].Message
	if p.listed[0].Row != 0 {
		summary = fmt.Sprintf("row %d: %s", p.listed[0].Row, summary)
	}
	if len(p.seen) > 1 {
		summary += fmt.Sprintf(" (and %d more)", len(p.seen)-1)
	}
	return fault.ErrInvalid.Saying(summary).With("errors", p.listed).With("error_count", len(p.seen))
}

// refuse is for a problem that ends the reading.
func refuse(row int, code, value, format string, args ...any) error {
	var p problems
	p.add(Problem{Row: row, Code: code, Value: value, Message: fmt.Sprintf(format, args...)})
	return p.err()
}
