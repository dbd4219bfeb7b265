package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Column is what a table may have under one header.
type Column struct {
	// Name and Chinese are the headers that are written.
	Name, Chinese string
	// Aliases are more headers that are read, separated by spaces.
	Aliases  string
	Required bool
	// Numeric cells are written as numbers, and read with the table's decimal mark.
	Numeric bool
	// Time cells are in the form of time.DateTime, which a spreadsheet may take for a time.
	Time bool
	// Width is in characters; 0 fits a short word.
	Width int
}

var (
	remark  = regexp.MustCompile(`[(\[【].*[)\]】]|/\s*[元件个]|\s*¥|\s(cny|rmb|yuan)$`)
	chinese = regexp.MustCompile(`\p{Han}+`)
	// fillMark tells a typist whether a column must be filled.
	fillMark = regexp.MustCompile(`(?i)[*＊]|[(（\[【]\s*(必填|选填|可选|required|optional)\s*[)）\]】]`)
	// otherUnit keeps "price (fen)" from passing for a price in yuan.
	otherUnit = regexp.MustCompile(`([^\p{Han}\d]|人民币|单位为?|以)(分|角|[千万][元件个]?)(\P{Han}|为单位)|[美港欧日]元|港币|[$€£]|\b(fen|cents?|dollars?|euros?|usd|eur|gbp|hkd|jpy)\b`)
)

// headerKey leaves of a header what does not vary with its typist.
func headerKey(header string) string {
	header = strings.ToLower(norm.NFKC.String(header))
	if !otherUnit.MatchString(header) {
		header = remark.ReplaceAllString(header, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Sc) {
			return r
		}
		return -1
	}, header)
}

// isOwn reports whether a header is one of the column's two names, rather than an alias.
func (c *Column) isOwn(header string) bool {
	return headers{headerKey(c.Name): c, headerKey(c.Chinese): c}.named(header) != nil
}

// headers finds columns by their headers' keys.
type headers map[string]*Column

func headersOf(columns []*Column) headers {
	h := headers{}
	for _, column := range columns {
		for _, name := range append(strings.Fields(column.Aliases), column.Name, column.Chinese) {
			h[headerKey(name)] = column
		}
	}
	return h
}

// find returns the place of the header among records, or -1. A row that has
// the required columns goes before a note above it that names two others.
func (h headers) find(records []record) int {
	partial := -1
	for at, r := range records[:min(len(records), headerDepth+1)] {
		named := map[*Column]bool{}
		for _, cell := range r.cells {
			if column := h.named(cell); column != nil {
				named[column] = true
			}
		}
		complete := true
		for _, column := range h {
			complete = complete && (named[column] || !column.Required)
		}
		if len(named) >= 2 && complete {
			return at
		}
		if len(named) >= 2 && partial < 0 {
			partial = at
		}
	}
	return partial
}

// named returns the column of a header, which may give its name in both languages, as in "价格 Price".
func (h headers) named(cell string) *Column {
	const longest = 300
	if len(cell) > longest {
		return nil
	}
	key := headerKey(cell)
	if column := h[chinese.ReplaceAllString(key, "")]; column != nil && column == h[chinese.FindString(key)] {
		return cmp.Or(h[key], column)
	}
	return h[key]
}

// joinTiers returns a header with the row below it laid over it, if that row names columns
// under the header's groups, as 价格 and 库存 under 销售信息.
func (h headers) joinTiers(header record, below []record) (joined record, rest []record) {
	if len(below) == 0 {
		return header, below
	}
	cells, adds := make([]string, max(len(header.cells), len(below[0].cells))), false
	copy(cells, header.cells)
	for at, cell := range below[0].cells {
		upper, lower := h.named(cells[at]), h.named(cell)
		switch {
		case clean(cell) == "":
		case upper == nil:
			cells[at], adds = cell, adds || lower != nil
		case upper != lower:
			return header, below
		}
	}
	if !adds {
		return header, below
	}
	return record{header.number, cells}, below[1:]
}

func noHeader(columns []*Column) error {
	var names []string
	for _, column := range columns[:min(len(columns), 4)] {
		names = append(names, column.Name+" ("+column.Chinese+")")
	}
	return refuse(0, "no_header", "", "no row is a header, with names such as %s; start from the template", strings.Join(names, ", "))
}

func newTable(records []record, delimiter rune, columns []*Column) (*Table, error) {
	h := headersOf(columns)
	at := h.find(records)
	if at < 0 {
		return nil, noHeader(columns)
	}
	header, body := h.joinTiers(records[at], records[at+1:])
	t := &Table{header: header, headers: h, places: map[*Column]int{}, delimiter: delimiter, Ignored: []string{}}
	for place, cell := range t.header.cells {
		name := clean(cell)
		column := h.named(cell)
		// Beside SKU编码, 商品编码 is something else. Of two prices, though, either may be the one.
		if column != nil && !column.Numeric && !column.isOwn(cell) && slices.ContainsFunc(t.header.cells, column.isOwn) {
			column = nil
		}
		switch {
		case column != nil && t.Has(column):
			first := clean(t.header.cells[t.places[column]])
			return nil, refuse(t.header.number, "two_columns", first+", "+name, "the columns %q and %q both mean %s; rename or remove one", first, name, column.Name)
		case column != nil:
			t.places[column] = place
		case name != "":
			t.Ignored = append(t.Ignored, name)
		}
	}
	for _, column := range columns {
		if column.Required && !t.Has(column) {
			name := column.Name + " (" + column.Chinese + ")"
			return nil, refuse(t.header.number, "no_column", name, "the header has no column %s", name)
		}
	}
	if len(body) > 0 && t.translatesHeader(Row{t, &body[0]}) {
		body = body[1:]
	}
	t.records = slices.DeleteFunc(body, func(r record) bool { return t.isFurniture(Row{t, &r}) })
	switch {
	case len(t.records) == 0:
		return nil, refuse(t.header.number, "no_rows", "", "there are no rows under the header")
	case len(t.records) > MaxRows:
		return nil, tooLarge("has more than %d rows", MaxRows)
	}
	t.findDecimalMark()
	return t, nil
}

// translatesHeader reports whether a row names the same columns as the header.
func (t *Table) translatesHeader(r Row) bool {
	for column := range t.places {
		if t.Named(r.Exact(column)) != column {
			return false
		}
	}
	return true
}

// footer is how a sum, a signature or a note under a table begins.
var footer = regexp.MustCompile(`(?i)^([合总小]\s*计|(grand |sub)?totals?)\s*([:：]|$)|^((制表|审核)人?|备?注|说明|notes?)\s*[:：]`)

// isFurniture reports whether a row is the header again, a footer, or has nothing in any column.
func (t *Table) isFurniture(r Row) bool {
	repeats, empty, keyed := true, true, false
	first := max(0, slices.IndexFunc(r.cells, func(cell string) bool { return clean(cell) != "" }))
	for column, at := range t.places {
		cell := clean(r.Exact(column))
		repeats = repeats && cell == clean(t.header.cells[at])
		empty = empty && cell == ""
		keyed = keyed || column.Required && cell != "" && at != first
	}
	return repeats || empty || !keyed && footer.MatchString(clean(r.cells[first]))
}
