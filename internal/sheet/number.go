package sheet

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"flashmall/internal/money"
)

// keptDigits is how many digits a number has in a spreadsheet.
const keptDigits = 15

var (
	dressing = regexp.MustCompile(`^(?i:cn¥|¥|rmb|cny)\s*|\s*(?i:¥|rmb|cny|元|件|个|pcs)$`)
	// numeral is a whole part, plain or in groups of three, and then perhaps a fraction.
	numeral = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:([,. '’])\d{3})+)(?:([,.])(\d*))?$`)
	// twofold is a number whose one mark may part thousands or decimals.
	twofold = regexp.MustCompile(`^[1-9]\d{0,2}[,.]\d{3}$`)
	// rounded is a long number that has been through a number cell.
	rounded = regexp.MustCompile(`^(\d([.,]\d+)?[Ee]\+\d\d|\d\.\d+[Ee]\d\d|\d{16,}\.0+)$`)
	// formatted is a whole number as the format Number shows it.
	formatted = regexp.MustCompile(`^(\d+|\d{1,3}(?:,\d{3}){3,4})(?:\.0+)?$`)
)

func undress(cell string) string {
	if strings.Trim(cell, "0123456789.,") == "" {
		return cell
	}
	return dressing.ReplaceAllString(norm.NFKC.String(cell), "")
}

// findDecimalMark learns the table's decimal mark from the numbers that show it. It stays 0 if they disagree.
func (t *Table) findDecimalMark() {
	seen := map[string]bool{}
	for column := range t.places {
		if !column.Numeric {
			continue
		}
		for r := range t.Rows() {
			if text := undress(clean(r.Exact(column))); strings.ContainsAny(text, ",.") && !twofold.MatchString(text) {
				if parts := numeral.FindStringSubmatch(text); parts != nil {
					seen[parts[3]] = true
				}
			}
		}
	}
	switch {
	// A workbook's number cells have a point, whatever its text cells have.
	case seen[","] && !seen["."] && t.delimiter != 0:
		t.decimal = ','
	case seen["."] && !seen[","]:
		t.decimal = '.'
	}
	// Where the comma is the decimal mark, a spreadsheet separates with semicolons.
	t.commaGroups = t.decimal == '.' || !seen[","] && t.delimiter != ';'
}

// scaled reads a cell as a whole number of 10^-decimals. It reports false for a cell that is empty or refused.
func (r Row) scaled(column *Column, decimals int, kind, wanted string) (int64, bool) {
	cell := r.Text(column)
	if cell == "" || r.Rounded(column) {
		return 0, false
	}
	text := undress(cell)
	if text == "-" { // The format Accounting shows zero so.
		return 0, true
	}
	parts := numeral.FindStringSubmatch(text)
	if parts == nil || parts[1]+parts[4] == "" || parts[2] != "" && parts[2] == parts[3] {
		r.Refuse(column, "not_"+kind, "is %.40q, which is not %s", cell, wanted)
		return 0, false
	}
	whole, fraction := parts[1], parts[4]
	if twofold.MatchString(text) {
		whole, fraction = text[:len(text)-4], text[len(text)-3:]
		switch mark := text[len(whole)]; {
		case mark == r.table.decimal:
		case r.table.decimal != 0, mark == ',' && r.table.commaGroups:
			whole, fraction = whole+fraction, ""
		default:
			r.Refuse(column, "ambiguous", "is %q, which may mean %s%s or have three decimals; write it with no thousands separator and at most %d decimals", cell, whole, fraction, decimals)
			return 0, false
		}
	}
	if parts[2] != "" {
		whole = strings.ReplaceAll(whole, parts[2], "")
	}
	// Digits past those that a spreadsheet keeps are the noise of binary fractions.
	if len(whole)+len(fraction) > keptDigits && len(whole) < keptDigits-decimals {
		value, _ := strconv.ParseFloat(whole+"."+fraction, 64)
		whole, fraction, _ = strings.Cut(strconv.FormatFloat(value, 'f', keptDigits-decimals-len(whole), 64), ".")
	}
	fraction = strings.TrimRight(fraction, "0")
	value, err := strconv.ParseInt("0"+whole+fraction+strings.Repeat("0", max(0, decimals-len(fraction))), 10, 64)
	if err != nil || len(fraction) > decimals {
		r.Refuse(column, "not_"+kind, "is %.40q, which is not %s", cell, wanted)
		return 0, false
	}
	return value, true
}

// Yuan reads an amount such as ¥1,299.00, and reports whether there is one.
func (r Row) Yuan(column *Column) (money.Amount, bool) {
	fen, given := r.scaled(column, 2, "amount", "an amount in yuan with at most two decimals")
	return money.Amount(fen), given
}

// Count reads a whole number, and reports whether there is one.
func (r Row) Count(column *Column) (int, bool) {
	count, given := r.scaled(column, 0, "count", "a whole number from 0")
	return int(count), given
}

// Rounded refuses a cell that a spreadsheet has shortened to a form such as 6.9E+12, and reports whether it did.
func (r Row) Rounded(column *Column) bool {
	text := r.Text(column)
	if rounded.MatchString(text) {
		r.Refuse(column, "rounded", "is %s: a spreadsheet may have rounded it; format the column as text, and enter it again", text)
		return true
	}
	return false
}

// Serial is Text for a serial number, without the commas and the decimals that a number format has added.
func (r Row) Serial(column *Column) string {
	text := r.Text(column)
	if parts := formatted.FindStringSubmatch(text); parts != nil {
		return strings.ReplaceAll(parts[1], ",", "")
	}
	return text
}

// Flag reads yes or no, or returns nil for an empty cell.
func (r Row) Flag(column *Column) *bool {
	switch strings.ToLower(r.Text(column)) {
	case "":
	case "yes", "y", "true", "1", "是", "上架", "已上架":
		return new(true)
	case "no", "n", "false", "0", "否", "下架", "已下架":
		return new(false)
	default:
		r.Refuse(column, "not_flag", "must be yes or no")
	}
	return nil
}
