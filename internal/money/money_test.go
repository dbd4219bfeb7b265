package money_test

import (
	"regexp"
	"strings"
	"testing"

	"flashmall/internal/money"
	"flashmall/internal/sheet"
)

// readCell returns what an import makes of a price.
func readCell(text string) (fen money.Amount, given bool) {
	price := &sheet.Column{Name: "price", Numeric: true}
	table, err := sheet.Read([]byte("code,price\nA,\""+strings.ReplaceAll(text, `"`, `""`)+"\"\n"), sheet.Options{}, []*sheet.Column{{Name: "code"}, price})
	if err != nil {
		return 0, false
	}
	for row := range table.Rows() {
		fen, given = row.Yuan(price)
	}
	return fen, given
}

func FuzzAPriceInASheetKeepsItsDigits(f *testing.F) {
	for _, text := range []string{"19.9", "¥1,299.00", "1.299,50", "1 299元", "1,299", "０.５", ".", "-1", "1e3", "19.899999999999999", "92233720368547758.08"} {
		f.Add(text, uint32(len(text)))
	}
	short, others := regexp.MustCompile(`^[ -~¥元]{1,15}$`), regexp.MustCompile(`\D`)
	digits := func(text string) string { return strings.Trim(others.ReplaceAllString(text, ""), "0") }
	f.Fuzz(func(t *testing.T, text string, fen uint32) {
		// A longer number may be rounded, as a spreadsheet rounds it.
		if got, given := readCell(text); got < 0 || given && short.MatchString(text) && digits(got.Yuan()) != digits(text) {
			t.Errorf("%q is read as %s", text, got.Yuan())
		}
		written := money.Amount(fen)
		if got, given := readCell(written.Yuan()); got != written || !given {
			t.Errorf("%s is read as %s", written.Yuan(), got.Yuan())
		}
	})
}
