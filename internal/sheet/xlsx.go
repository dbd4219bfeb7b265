package sheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"flashmall/internal/fault"
)

// uncomputed stands in a cell whose formula was saved with no result.
const uncomputed = "#FORMULA!"

func readWorkbook(content []byte, wanted string, columns []*Column) (*Table, error) {
	book, err := openWorkbook(content)
	if err != nil {
		return nil, unreadable(err)
	}
	defer book.Close()
	names := book.GetSheetList()
	if wanted != "" && !slices.Contains(names, wanted) {
		return nil, refuse(0, "no_sheet", wanted, "there is no sheet %.40q; there are %s", wanted, strings.Join(names, ", "))
	}
	var table *Table
	var fitting []string
	var refusal error
	// One grid for all sheets, so that the limits are the whole file's.
	var g grid
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); name != wanted && (wanted != "" || !visible) {
			continue
		}
		g.records = nil
		found, err := readSheet(book, name, &g, headersOf(columns))
		if err != nil {
			return nil, unreadable(err)
		}
		if !found {
			continue
		}
		if t, err := newTable(g.records, 0, columns); err == nil {
			table, fitting = t, append(fitting, name)
		} else if errors.Is(err, fault.ErrTooLarge) {
			return nil, err
		} else {
			refusal = cmp.Or(refusal, err)
		}
	}
	switch list := strings.Join(fitting, ", "); len(fitting) {
	case 0:
		return nil, cmp.Or(refusal, noHeader(columns))
	case 1:
		return table, nil
	default:
		return nil, refuse(0, "two_sheets", list, "several sheets would fit: %s; name the one to read", list)
	}
}

func unreadable(err error) error {
	if fault.As(err) != nil {
		return err
	}
	return refuse(0, "damaged", "", "the file is damaged, or is not an xlsx workbook (%v)", err)
}

func openWorkbook(content []byte) (*excelize.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	// The zip reader holds each part to the size that it declares.
	var size uint64
	for _, part := range archive.File {
		if size += min(part.UncompressedSize64, maxUnzippedBytes+1); size > maxUnzippedBytes {
			return nil, tooLarge("unzips to more than %d MiB", maxUnzippedBytes>>20)
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{
		UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, err
	}
	if len(book.GetSheetList()) == 0 {
		return nil, errors.New("it has no sheets")
	}
	dropRounding(book)
	return book, nil
}

var (
	literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	// meaningful formats make a number into something else: 007, a percentage, a date or a time.
	meaningful = regexp.MustCompile(`^00[0-]*(;|$)|[%ymdhs]`)
)

// dropRounding removes the number formats that only dress a value, so that 19.9 shown as ¥20 is read as 19.9.
func dropRounding(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	keep := map[int]bool{9: true, 10: true, 14: true, 15: true, 16: true, 17: true, 18: true, 19: true, 20: true, 21: true, 22: true}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			keep[format.NumFmtID] = meaningful.MatchString(strings.ToLower(literals.ReplaceAllString(format.FormatCode, "")))
		}
	}
	for i := range book.Styles.CellXfs.Xf {
		switch style := &book.Styles.CellXfs.Xf[i]; {
		case style.NumFmtID == nil || keep[*style.NumFmtID]:
		case 27 <= *style.NumFmtID && *style.NumFmtID <= 36, 50 <= *style.NumFmtID && *style.NumFmtID <= 58:
			style.NumFmtID = new(14) // The East Asian dates, which differ by country.
		default:
			style.NumFmtID = new(-1)
		}
	}
}

// readSheet adds a sheet's rows to g, and reports whether it has a header. Without one it stops early.
func readSheet(book *excelize.File, name string, g *grid, h headers) (bool, error) {
	source, err := sheetXML(book, name)
	if err != nil || source == nil {
		return false, err
	}
	rows, err := book.Rows(name)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	for number, checked := 1, false; rows.Next(); number++ {
		cells, err := rows.Columns()
		if err == nil {
			err = g.add(number, cells)
		}
		if err != nil {
			return false, err
		}
		if !checked && len(g.records) > headerDepth {
			if checked = true; h.find(g.records) < 0 {
				return false, nil
			}
		}
	}
	if rows.Error() != nil || h.find(g.records) < 0 {
		return false, rows.Error()
	}
	return true, g.complete(source)
}

// sheetXML returns the source of a worksheet, or nil for a chart.
func sheetXML(book *excelize.File, name string) ([]byte, error) {
	part := func(name string) []byte {
		stored, _ := book.Pkg.Load(name)
		content, _ := stored.([]byte)
		return content
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links); err != nil {
		return nil, err
	}
	for _, s := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if s.Name == name && s.ID == link.ID && path.Base(link.Type) == "worksheet" {
				return part(path.Join("xl", strings.TrimPrefix(link.Target, "/xl/"))), nil
			}
		}
	}
	return nil, nil
}

// complete adds what excelize's row reader passes over in silence: merged cells, which
// count in each of their rows, formulas with no result, rounded numbers, and XML that breaks off.
func (g *grid) complete(source []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(source))
	var cell xml.StartElement
	var inside string
	var pending, ended bool
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && ended {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch inside = token.Name.Local; inside {
			case "c":
				cell = token
			case "f":
				pending = true
			case "v", "is":
				pending = pending && inside == "v" && attribute(cell, "t") != "str"
			case "mergeCell":
				err = g.fill(attribute(token, "ref"), "")
			}
		case xml.CharData:
			pending = pending && inside != "v"
			if inside == "v" && (len(token) > keptDigits || bytes.ContainsAny(token, "Ee")) && cmp.Or(attribute(cell, "t"), "n") == "n" {
				// No digit past the fifteenth is the one that was typed, so show it as the number that it is.
				if value, _ := strconv.ParseFloat(string(token), 64); value >= 1e15 {
					err = g.fill(attribute(cell, "r"), strconv.FormatFloat(value, 'E', -1, 64))
				}
			}
		case xml.EndElement:
			if ended = token.Name.Local == "worksheet"; pending && token.Name.Local == "c" {
				pending, err = false, g.fill(attribute(cell, "r"), uncomputed)
			}
		}
		if err != nil {
			return err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// fill writes text down the first column of a range such as A2:A5. With no text, it repeats the first cell.
func (g *grid) fill(cells, text string) error {
	first, last, _ := strings.Cut(cells, ":")
	column, top, err := excelize.CellNameToCoordinates(first)
	_, bottom, err2 := excelize.CellNameToCoordinates(cmp.Or(last, first))
	if err := cmp.Or(err, err2); err != nil || column > maxColumns {
		return err
	}
	at, _ := slices.BinarySearchFunc(g.records, top, func(r record, number int) int { return cmp.Compare(r.number, number) })
	for ; at < len(g.records) && g.records[at].number <= bottom; at++ {
		r := &g.records[at]
		added := make([]string, max(0, column-len(r.cells)))
		if r.cells = append(r.cells, added...); r.number == top {
			text = cmp.Or(text, r.cells[column-1])
		}
		r.cells[column-1] = text
		if err := g.spend(append(added, text)...); err != nil {
			return err
		}
	}
	return nil
}
