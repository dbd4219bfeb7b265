package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func readCSV(content []byte, encoding string, columns []*Column) (*Table, error) {
	h := headersOf(columns)
	text, err := decode(content, encoding, func(text string) bool {
		_, header := findDelimiter(text, h)
		return slices.ContainsFunc(header, func(cell string) bool {
			return h.named(cell) != nil && strings.ContainsFunc(headerKey(cell), func(r rune) bool { return unicode.Is(unicode.Han, r) })
		})
	})
	if err != nil {
		return nil, err
	}
	if !strings.Contains(text, "\r\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// DOS programs end a file with Ctrl-Z.
	text = strings.TrimSuffix(text, "\x1a")
	delimiter, header := findDelimiter(text, h)
	if header == nil {
		return nil, noHeader(columns)
	}
	records, err := parse(text, delimiter, MaxRows+headerDepth+2)
	if err != nil {
		return nil, err
	}
	t, err := newTable(records, delimiter, columns)
	if err != nil {
		return nil, err
	}
	t.checkWidths()
	return t, t.Err()
}

// findDelimiter returns the delimiter that gives the text a header, and that header.
func findDelimiter(text string, h headers) (rune, []string) {
	for _, delimiter := range ",;\t|" {
		// The rows before an error are enough. It is met again if the delimiter is right.
		records, _ := parse(text[:min(len(text), 1<<20)], delimiter, headerDepth+1)
		if at := h.find(records); at >= 0 {
			return delimiter, records[at].cells
		}
	}
	return 0, nil
}

// parse reads up to limit rows. It takes a quote inside a cell, as in 27" monitor,
// but not one that opens a cell and is never closed, which would swallow the rows below.
func parse(text string, delimiter rune, limit int) ([]record, error) {
	reader := func(r io.Reader, lazy bool) *csv.Reader {
		c := csv.NewReader(r)
		c.Comma, c.LazyQuotes, c.TrimLeadingSpace, c.FieldsPerRecord, c.ReuseRecord = delimiter, lazy, delimiter != '\t', -1, true
		return c
	}
	const widest = 16_384 // As many columns as Excel has.
	for line := range strings.Lines(text) {
		if len(line) > widest && strings.Count(line, string(delimiter)) > widest {
			return nil, tooLarge("has more than %d columns", maxColumns)
		}
	}
	var g grid
	lazy, again := reader(strings.NewReader(text), true), bufio.NewReader(nil)
	for number := 1; len(g.records) < limit; number++ {
		from := lazy.InputOffset()
		cells, err := lazy.Read()
		if err != nil { // A lazy reader of a string fails only at its end.
			break
		}
		raw := text[from:lazy.InputOffset()]
		row := strings.TrimLeft(raw, "\r\n")
		number += strings.Count(raw[:len(raw)-len(row)], "\n")
		if strings.Contains(row, `"`) {
			again.Reset(strings.NewReader(row))
			_, err := reader(again, false).Read()
			if err != nil && (!errors.Is(err, csv.ErrBareQuote) || strings.Contains(strings.TrimSpace(row), "\n")) {
				return g.records, refuse(number, "quotes", "", `a quote (") is not closed, or not doubled inside a quoted cell`)
			}
		}
		for i, cell := range cells {
			cells[i] = unguard(cell)
		}
		if err := g.add(number, cells); err != nil {
			return g.records, err
		}
	}
	return g.records, nil
}

// checkWidths refuses the rows that a delimiter inside a cell, as in 1,299.00, has pushed to the right.
func (t *Table) checkWidths() {
	named := len(t.header.cells)
	padded := !slices.ContainsFunc(t.records, func(r record) bool { return len(r.cells) <= named })
	for _, r := range t.records {
		if len(r.cells) > named && (!padded || clean(strings.Join(r.cells[named:], "")) != "") {
			t.problems.add(Problem{Row: r.number, Code: "too_wide", Message: "the row has more cells than the header; put quotes around a cell that holds the delimiter"})
		} else if len(r.cells) != named && t.delimiter == ',' {
			t.checkSplit(Row{t, &r})
		}
	}
}

var splitAmount = regexp.MustCompile(`^\D*\d{1,3},\d{3}\.\d\d?$`)

// checkSplit finds a 1,299.00 without quotes in a row whose width cannot show it.
func (t *Table) checkSplit(r Row) {
	for column, at := range t.places {
		if column.Numeric && at+1 < len(r.cells) && splitAmount.MatchString(r.cells[at]+","+r.cells[at+1]) {
			r.Refuse(column, "split", "seems to be %s,%s cut at its comma; put quotes around it, or give the row as many cells as the header", r.cells[at], r.cells[at+1])
		}
	}
}

var (
	// runnable is what a spreadsheet would run, or what would pass for the guarded form of other text.
	runnable = regexp.MustCompile(`^('*\s*[=+\-@＝＋－＠]|'+\d+$)`)
	guarded  = regexp.MustCompile(`^'+(\s*[=+\-@＝＋－＠]|\d+$)`)
	// convertible is what a spreadsheet may take for a number, a date or a truth value.
	convertible = regexp.MustCompile(`(?i)^(([\d\s.,:/()%¥$€£+\-e年月日]|[ap]m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+|true|false)$`)
	asFormula   = regexp.MustCompile(`^="([^"]*)"$`)
)

// guard keeps text text in a CSV file. An apostrophe stops a formula. A tab,
// which does not show, keeps a long id from being rounded and 007 from becoming 7.
func guard(text string) string {
	switch {
	case text == "":
		return ""
	case strings.Trim(text, "0123456789") == "":
		return "\t" + text
	case strings.ContainsAny(text, "=+-@＝＋－＠'") && runnable.MatchString(text):
		return "'" + text
	case (strings.ContainsAny(text, "0123456789") || len(text) <= len("false")) && convertible.MatchString(text):
		return "\t" + text
	}
	return text
}

// unguard undoes guard, and the ="007" that other programs write.
func unguard(cell string) string {
	switch {
	case strings.HasPrefix(cell, "\t"), strings.HasPrefix(cell, "'") && guarded.MatchString(cell):
		return cell[1:]
	case strings.HasPrefix(cell, `="`):
		return asFormula.ReplaceAllString(cell, "$1")
	}
	return cell
}
