package sheet

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	schemas       = "http://schemas.openxmlformats.org/"
	mainSchema    = schemas + "spreadsheetml/2006/main"
	relations     = schemas + "officeDocument/2006/relationships"
	partTypes     = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	relationsOpen = `<Relationships xmlns="` + schemas + `package/2006/relationships">`

	// styles are 0 for plain cells, 1 for text, 2 for the header and 3 for two decimals.
	styles = `<styleSheet xmlns="` + mainSchema + `">` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>` +
		`<cellXfs count="4"><xf numFmtId="0"/><xf numFmtId="49" applyNumberFormat="1"/>` +
		`<xf numFmtId="49" fontId="1" applyFont="1"/><xf numFmtId="2" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// workbookWriter writes the parts of an xlsx file straight into its zip stream.
// excelize would keep all rows in a temporary file, and send nothing until the last.
type workbookWriter struct {
	to      *bufio.Writer
	archive *zip.Writer
	// part is the open sheet. Its first error comes again from every later write.
	part         *bufio.Writer
	columns      []*Column
	header       []string
	letters      []string
	sheets, rows int
}

func newWorkbookWriter(to io.Writer, columns []*Column, header []string) (*workbookWriter, error) {
	w := &workbookWriter{to: bufio.NewWriterSize(to, bufferBytes), columns: columns, header: header}
	w.archive = zip.NewWriter(w.to)
	w.archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	for i := range columns {
		letter, _ := excelize.ColumnNumberToName(i + 1)
		w.letters = append(w.letters, letter)
	}
	return w, w.openSheet()
}

func (w *workbookWriter) put(texts ...string) (err error) {
	for _, text := range texts {
		_, err = w.part.WriteString(text)
	}
	return err
}

func (w *workbookWriter) openSheet() error {
	w.sheets, w.rows = w.sheets+1, 0
	part, err := w.archive.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", w.sheets))
	if err != nil {
		return err
	}
	w.part = bufio.NewWriterSize(part, bufferBytes)
	_ = w.put(xml.Header, `<worksheet xmlns="`+mainSchema+`"><sheetViews><sheetView workbookViewId="0">`,
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	for i, column := range w.columns {
		// What is typed into a text column later stays text too.
		style := 1
		if column.Numeric {
			style = 0
		}
		_ = w.put(fmt.Sprintf(`<col min="%d" max="%[1]d" width="%d" style="%d" customWidth="1"/>`, i+1, cmp.Or(column.Width, 13), style))
	}
	_ = w.put(`</cols><sheetData>`)
	return w.Write(w.header)
}

func (w *workbookWriter) closeSheet() error {
	return cmp.Or(w.put(`</sheetData></worksheet>`), w.part.Flush())
}

// escapeLike is text that a spreadsheet would read as the code of a character.
var escapeLike = regexp.MustCompile(`_(x[[:xdigit:]]{4})`)

func (w *workbookWriter) Write(cells []string) error {
	if w.rows == excelize.TotalRows {
		if err := cmp.Or(w.closeSheet(), w.openSheet()); err != nil {
			return err
		}
	}
	w.rows++
	row := strconv.Itoa(w.rows)
	_ = w.put(`<row r="`, row, `">`)
	for i, cell := range cells {
		style := "1"
		switch {
		case cell == "":
			continue
		case w.rows == 1:
			style = "2"
		case w.columns[i].Numeric:
			if style = "0"; strings.Contains(cell, ".") {
				style = "3"
			}
			_ = w.put(`<c r="`, w.letters[i], row, `" s="`, style, `"><v>`, cell, `</v></c>`)
			continue
		case strings.Contains(cell, "_x"):
			cell = escapeLike.ReplaceAllString(cell, "_x005F_$1")
		}
		_ = w.put(`<c r="`, w.letters[i], row, `" s="`, style, `" t="inlineStr"><is><t xml:space="preserve">`)
		_ = xml.EscapeText(w.part, []byte(cell))
		_ = w.put(`</t></is></c>`)
	}
	return w.put(`</row>`)
}

func (w *workbookWriter) Close() error {
	if err := w.closeSheet(); err != nil {
		return err
	}
	each := func(format string) (all string) {
		for i := range w.sheets {
			all += fmt.Sprintf(format, i+1)
		}
		return all
	}
	for _, part := range [][2]string{
		{"xl/styles.xml", styles},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSchema + `" xmlns:r="` + relations + `"><bookViews><workbookView/></bookViews><sheets>` +
			each(`<sheet name="Sheet%d" sheetId="%[1]d" r:id="rId%[1]d"/>`) + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationsOpen + each(`<Relationship Id="rId%d" Type="`+relations+`/worksheet" Target="worksheets/sheet%[1]d.xml"/>`) +
			`<Relationship Id="rId0" Type="` + relations + `/styles" Target="styles.xml"/></Relationships>`},
		{"_rels/.rels", relationsOpen + `<Relationship Id="rId1" Type="` + relations + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partTypes + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + partTypes + `styles+xml"/>` +
			each(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="`+partTypes+`worksheet+xml"/>`) + `</Types>`},
	} {
		file, err := w.archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(file, xml.Header+part[1])
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(w.archive.Close(), w.to.Flush())
}
