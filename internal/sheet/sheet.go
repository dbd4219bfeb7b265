// Package sheet reads and writes tables as CSV and xlsx files.
//
// A file is read as its author sees it, or refused with the row and the cause;
// nothing is guessed. A file is written so that a spreadsheet shows text as it
// is and never runs it, and so that reading the file gives the same text back.
package sheet

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"flashmall/internal/fault"
)

// The limits of a file that is read.
const (
	MaxBytes = 32 << 20
	MaxRows  = 200_000

	maxUnzippedBytes = 256 << 20
	maxColumns       = 256
	maxCells         = 5_000_000
	// headerDepth is how many rows with text may stand above the header.
	headerDepth = 50
)

// Options settle what a file leaves open.
type Options struct {
	Sheet    string `query:"sheet" doc:"The sheet of an xlsx file to read. Needed only when several would fit."`
	Encoding string `query:"encoding" doc:"A CSV file's encoding, such as big5. UTF-8, UTF-16 and GBK are recognised."`
}

// Table is the rows under a header.
type Table struct {
	// Ignored are the headers that name no column.
	Ignored []string

	records []record
	header  record
	headers headers
	places  map[*Column]int
	// delimiter is 0 in a workbook.
	delimiter rune
	// decimal is the decimal mark, or 0 if the numbers do not show it.
	decimal byte
	// commaGroups says that 1,299 is over a thousand.
	commaGroups bool
	problems    problems
}

// record is a row that is not empty, under the number that a spreadsheet gives it.
type record struct {
	number int
	cells  []string
}

// Read finds the table in a CSV or xlsx file. Its header is the first row that names two of the columns.
func Read(content []byte, options Options, columns []*Column) (*Table, error) {
	switch {
	case len(content) > MaxBytes:
		return nil, tooLarge("is larger than %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readWorkbook(content, options.Sheet, columns)
	case bytes.HasPrefix(content, []byte("\xD0\xCF\x11\xE0")):
		return nil, refuse(0, "old_format", "", "the file is in the old xls or et format, or has a password; save it as xlsx with none")
	}
	return readCSV(content, options.Encoding, columns)
}

func tooLarge(format string, args ...any) error {
	return fault.ErrTooLarge.Saying("the file " + fmt.Sprintf(format, args...) + "; split it")
}

// grid gathers a file's rows within the limits.
type grid struct {
	records     []record
	cells, text int
}

func (g *grid) add(number int, cells []string) error {
	width := len(cells)
	for width > 0 && clean(cells[width-1]) == "" {
		width--
	}
	if width == 0 {
		return nil
	}
	// Empty cells at the end still tell how wide a CSV row was.
	g.records = append(g.records, record{number, slices.Clone(cells[:min(len(cells), maxColumns)])})
	switch {
	case width > maxColumns:
		return tooLarge("has more than %d columns", maxColumns)
	case len(g.records) > MaxRows+headerDepth+1:
		return tooLarge("has more than %d rows", MaxRows)
	}
	return g.spend(g.records[len(g.records)-1].cells...)
}

// spend counts cells, since a small workbook can repeat a long text any number of times.
func (g *grid) spend(cells ...string) error {
	for _, cell := range cells {
		g.cells, g.text = g.cells+1, g.text+len(cell)
	}
	if g.cells > maxCells || g.text > maxUnzippedBytes {
		return tooLarge("has more than %d cells or %d MiB of text", maxCells, maxUnzippedBytes>>20)
	}
	return nil
}

// clean drops what cannot be seen at a cell's ends, such as the marks of direction around a number copied from a chat.
func clean(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r > unicode.MaxLatin1 && (r == '\u200b' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r))
	})
}

// Plain is text as a cell gives it back. Titles that look the same must be the same, however they were typed or pasted.
func Plain(text string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.ReplaceAll(clean(text), "\u00a0", " "), "\r\n", "\n"))
}

// Has reports whether the header names a column.
func (t *Table) Has(column *Column) bool {
	_, found := t.places[column]
	return found
}

// Header is the file's name for a column.
func (t *Table) Header(column *Column) string {
	if at, found := t.places[column]; found {
		return clean(t.header.cells[at])
	}
	return column.Name
}

// Label is Header without the marks that tell whether the column must be filled.
func (t *Table) Label(column *Column) string {
	return clean(fillMark.ReplaceAllString(t.Header(column), ""))
}

// Named returns the column that a header with this text would be, or nil.
func (t *Table) Named(text string) *Column { return t.headers.named(text) }

// Rows yields the rows in order.
func (t *Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for i := range t.records {
			if !yield(Row{t, &t.records[i]}) {
				return
			}
		}
	}
}

// Len counts the rows.
func (t *Table) Len() int { return len(t.records) }

// Err is nil unless a row was refused.
func (t *Table) Err() error { return t.problems.err() }

// Row is one row of a table. A cell that cannot be read refuses the row, and counts as empty.
type Row struct {
	table *Table
	*record
}

// Number is the row's number in a spreadsheet.
func (r Row) Number() int { return r.number }

// Exact is a cell with the spaces at its ends.
func (r Row) Exact(column *Column) string {
	if at, found := r.table.places[column]; found && at < len(r.cells) {
		return r.cells[at]
	}
	return ""
}

// Text is a cell's text.
func (r Row) Text(column *Column) string {
	text := Plain(r.Exact(column))
	if slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", uncomputed}, text) {
		r.Refuse(column, "formula", "is a formula with no result; open the file in a spreadsheet, mend the formula and save it")
		return ""
	}
	return text
}

// Refuse records what is wrong with a cell, unless something already is. The message continues the column's name.
func (r Row) Refuse(column *Column, code, format string, args ...any) {
	name := r.table.Header(column)
	r.table.problems.add(Problem{
		Row: r.number, Column: name, Value: fmt.Sprintf("%.80s", clean(r.Exact(column))),
		Code: code, Message: name + " " + fmt.Sprintf(format, args...),
	})
}

// Check refuses a cell for err, which is nil or a fault.Invalid, and reports whether it was nil.
func (r Row) Check(column *Column, err error) bool {
	if err != nil {
		_, reason, _ := strings.Cut(err.Error(), " ")
		r.Refuse(column, "invalid", "%s", reason)
	}
	return err == nil
}
