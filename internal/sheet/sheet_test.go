package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"flashmall/internal/fault"
	"flashmall/internal/sheet"
	"flashmall/internal/testbed"
)

var (
	title   = &sheet.Column{Name: "title", Chinese: "名称"}
	code    = &sheet.Column{Name: "code", Chinese: "编码", Aliases: "货号 编号", Required: true}
	price   = &sheet.Column{Name: "price", Chinese: "价格", Numeric: true}
	stock   = &sheet.Column{Name: "stock", Chinese: "库存", Numeric: true}
	columns = []*sheet.Column{title, code, price, stock}
)

const (
	header = "title,code,price,stock\n"
	clean  = header + "保温杯,007,1299,1000\n保温杯,6901234567892,19.9,5\n"
	want   = "保温杯 007 129900 1000|保温杯 6901234567892 1990 5"
)

// read returns a file's rows, or the row and the code of its first problem.
func read(content []byte, options sheet.Options) string {
	table, err := sheet.Read(content, options, columns)
	var rows []string
	if err == nil {
		for r := range table.Rows() {
			fen, _ := r.Yuan(price)
			units, _ := r.Count(stock)
			r.Rounded(code)
			rows = append(rows, fmt.Sprint(r.Text(title), " ", r.Text(code), " ", int(fen), " ", units))
		}
		err = table.Err()
	}
	switch {
	case err == nil:
		return strings.Join(rows, "|")
	case errors.Is(err, fault.ErrInvalid):
		first := fault.As(err).Details["errors"].([]sheet.Problem)[0]
		return fmt.Sprint(first.Row, " ", first.Code)
	}
	return err.Error()
}

func in(e encoding.Encoding, text string) string {
	encoded, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func TestACSVFileIsReadAsItsAuthorMeantItOrRefusedWithTheCause(t *testing.T) {
	gbk := simplifiedchinese.GBK
	for name, c := range map[string][2]string{
		"clean":          {clean, want},
		"BOM and CRLF":   {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), want},
		"CR":             {strings.ReplaceAll(clean, "\n", "\r"), want},
		"GBK":            {in(gbk, clean), want},
		"UTF-16 in tabs": {in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(clean, ",", "\t")), want},
		"decimal commas": {"sep=;\ntitle;code;price;stock\n保温杯;007;1.299;1.000\n保温杯;6901234567892;19,90;5", want},
		"dressed": {"三月新品,,,\n\n,,,\n *Title ,CODE,价格（元）,Stock,备注\n 保温杯 ,'007,\"¥1,299.00\",\"1,000\",x\n,,,\n" +
			"保温杯,\"=\"\"6901234567892\"\"\",１９.９元,5.0\n合计,,1318.9,1005\n", want},
		"float noise":        {header + "a,b,19.900000000000002,3.0000000000000004\na,c,0.29999999999999999,1", "a b 1990 3|a c 30 1"},
		"pasted":             {header + "Cafe\u0301\u00a0mug,b,1,1", "Café mug b 100 1"},
		"exponent":           {header + "a,b,1.3E+03,1", "2 rounded"},
		"inches":             {header + `27" monitor,b,1,1`, `27" monitor b 100 1`},
		"accents":            {header + "Café Żółć Привет,b,1,1", "Café Żółć Привет b 100 1"},
		"rare GBK":           {in(gbk, "名称,编码\n囍,b"), "囍 b 0 0"},
		"GBK that is UTF-8":  {in(gbk, header+"茅台,b,1,1"), "0 encoding"},
		"Windows-1252":       {in(charmap.Windows1252, header+"Crème brûlée,b,1,1"), "0 encoding"},
		"Windows-1252 again": {in(charmap.Windows1252, header+"Café,b,1,1"), "2 encoding"},
		"Big5":               {in(traditionalchinese.Big5, header+"不鏽鋼保溫杯,b,1,1"), "0 encoding"},
		"UTF-16 with no BOM": {in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), header+"a,b,1,1"), "1 encoding"},
		"thousands or not":   {header + "a,b,1.299,1", "2 ambiguous"},
		"three decimals":     {header + "a,b,1.5,1\n\na,c,1.299,1", "4 not_amount"},
		"after two lines":    {header + "\"a\nb\",b,1,1\na,c,$5,1", "3 not_amount"},
		"half a unit":        {header + "a,b,1,1.5", "2 not_count"},
		"negative":           {header + "a,b,1,-1", "2 not_count"},
		"huge":               {header + "a,b,99999999999999999999,1", "2 not_amount"},
		"bare thousands":     {header + "a,b,1,299.00,1", "2 too_wide"},
		"bare, and padded":   {"title,code,price,stock,note\na,b,1,299.00,5,", "2 split"},
		"bare, and short":    {"title,code,price,stock,note,more\na,b,¥1,299.00,5", "2 split"},
		"short":              {"title,code,price,stock,note\na,b,1,299", "a b 100 299"},
		"accounting":         {header + `a,b," ¥ 1,299.00 ", -   `, "a b 129900 0"},
		"copied from a chat": {header + "a,\u202d007\u202c,1,1", "a 007 100 1"},
		"GB 18030":           {in(simplifiedchinese.GB18030, header+"保温杯,b,¥1,1"), "保温杯 b 100 1"},
		"in both languages":  {"名称 Title,\"编码\nCode\",Price 价格,库存 Price\na,b,1,1", "a b 100 0"},
		"a header for each":  {"名称,编码,价格,库存\n" + clean, want},
		"units in headers":   {"title,code,Price ¥,库存/件\na,b,1,1", "a b 100 1"},
		"remarks in headers": {"title,code,价格（精确到分）,库存(最多1万件)\na,b,1,1", "a b 100 1"},
		"other units":        {"title,code,price (in cents),价格(分/件),Price (US$),库存(万件)\na,b,1,1,1,1", "a b 0 0"},
		"signed":             {clean + "\n合计：2 款\n制表人：张三,,,\nNote: prices include tax", want},
		"two tiers":          {"名称,编码,销售信息,\n,,价格,库存\na,b,1,2", "a b 100 2"},
		"two tiers, merged":  {"名称,编码,销售信息\n名称,编码,价格,库存\na,b,1,2", "a b 100 2"},
		"a header's word":    {"名称,编码,备注\na,b,价格", "a b 0 0"},
		"open quote":         {header + "\"a,b,1,1\nc,d,1,1\n", "2 quotes"},
		"rounded code":       {header + "a,6.90123E+12,1,1", "2 rounded"},
		"failed formula":     {header + "#N/A,b,1,1", "2 formula"},
		"price in fen":       {"title,code,price (fen)\na,b,100", "a b 0 0"},
		"two prices":         {"code,price,价格\nb,1,2", "1 two_columns"},
		"code and an alias":  {"编号,名称,编码,价格\n1,a,b,1", "a b 100 0"},
		"two aliases":        {"编号,名称,货号,价格\n1,a,b,1", "1 two_columns"},
		"indented total":     {"序号,名称,编码,价格\n1,a,b,1\n,合计,,1", "a b 100 0"},
		"one GBK character":  {in(gbk, header+"鞋,b,1,1"), "0 encoding"},
		"GBK after a brand":  {in(gbk, header+"Nike鞋,b,1,1"), "0 encoding"},
		"GBK read as Latin":  {in(gbk, header+"女,b,1,1"), "0 encoding"},
		"units":              {header + "10Ω 5μF,b,¥1,1", "10Ω 5μF b 100 1"},
		"Russian":            {header + "Термос,b,1,1", "Термос b 100 1"},
		"no code":            {"title,price\na,1", "1 no_column"},
		"no header":          {"a,b,1,1", "0 no_header"},
		"empty":              {"", "0 no_header"},
		"header alone":       {header, "1 no_rows"},
		"xls":                {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "0 old_format"},
		"broken zip":         {"PK\x03\x04 and no more", "0 damaged"},
		"too long":           {header + strings.Repeat("a,b\n", sheet.MaxRows+1), "the file has more than 200000 rows; split it"},
		"too wide":           {header + strings.Repeat("a,", 1000), "the file has more than 256 columns; split it"},
	} {
		if got := read([]byte(c[0]), sheet.Options{}); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
	if got := read([]byte(in(traditionalchinese.Big5, header+"保溫杯,b,1,1")), sheet.Options{Encoding: "big5"}); got != "保溫杯 b 100 1" {
		t.Errorf("with its encoding named: %q", got)
	}
}

func TestAWorkbookIsReadAsItsAuthorMeantItOrRefusedWithTheCause(t *testing.T) {
	const s = "商品"
	for name, c := range map[string]struct {
		edit  func(*excelize.File) error
		sheet string
		want  string
	}{
		"dressed":      {func(*excelize.File) error { return nil }, "", want},
		"rounded id":   {func(f *excelize.File) error { return f.SetCellValue(s, "B4", 132456789012345000) }, "", "4 rounded"},
		"two sheets":   {func(f *excelize.File) error { return f.CopySheet(1, 0) }, "", "0 two_sheets"},
		"one is named": {func(f *excelize.File) error { return f.CopySheet(1, 0) }, s, want},
		"none is":      {func(*excelize.File) error { return nil }, "other", "0 no_sheet"},
	} {
		f := excelize.NewFile()
		format := func(cell, code string) error {
			style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
			return errors.Join(err, f.SetCellStyle(s, cell, cell, style))
		}
		_, err := f.NewSheet(s)
		testbed.Check(t, errors.Join(err, f.SetCellValue("Sheet1", "A1", "How to fill this in"),
			f.SetCellValue(s, "A1", "三月新品"), f.MergeCell(s, "A1", "D1"),
			f.SetSheetRow(s, "A2", &[]any{"名称", "编码", "价格", "库存"}),
			f.SetSheetRow(s, "A3", &[]any{"保温杯", 7, 1299, 1000, "a note"}), format("B3", "000"), format("C3", `"¥"#,##0.00`), format("D3", "#,##0"),
			f.SetSheetRow(s, "B4", &[]any{6901234567892, 19.900000000000002, 5}), format("B4", "0.00E+00"), format("C4", `[Red]0_ `),
			f.MergeCell(s, "A3", "A4"), c.edit(f)))
		file, err := f.WriteToBuffer()
		testbed.Check(t, err)
		if got := read(file.Bytes(), sheet.Options{Sheet: c.sheet}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func written(t interface{ Fatal(...any) }, format sheet.Format, rows ...[]string) []byte {
	var file bytes.Buffer
	w, err := sheet.NewWriter(&file, sheet.Layout{Format: format}, columns)
	for _, row := range rows {
		err = errors.Join(err, w.Write(slices.Clone(row)))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// rewritten returns a workbook of one row, with a change to its sheet's XML.
func rewritten(t *testing.T, old, replacement string) []byte {
	original := written(t, sheet.XLSX, []string{"a", "b", "1", "22"})
	from, err := zip.NewReader(bytes.NewReader(original), int64(len(original)))
	testbed.Check(t, err)
	var file bytes.Buffer
	to := zip.NewWriter(&file)
	for _, part := range from.File {
		var content bytes.Buffer
		opened, err := part.Open()
		testbed.Check(t, err)
		_, err = content.ReadFrom(opened)
		testbed.Check(t, err)
		created, err := to.Create(part.Name)
		testbed.Check(t, err)
		_, err = created.Write(bytes.Replace(content.Bytes(), []byte(old), []byte(replacement), 1))
		testbed.Check(t, err)
	}
	testbed.Check(t, to.Close())
	return file.Bytes()
}

func TestAWorkbookThatIsNotWholeIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"<v>22</v>", "<f>1+1</f><v>2</v>", "a b 100 2"},
		{"<v>22</v>", "<f>1+1</f><v></v>", "2 formula"},
		{"<v>22</v>", "<v>2\x012</v>", "0 damaged"},
		{"</sheetData></worksheet>", "", "0 damaged"},
	} {
		if got := read(rewritten(t, c[0], c[1]), sheet.Options{}); got != c[2] {
			t.Errorf("with %q: got %q, want %q", c[1], got, c[2])
		}
	}
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	testbed.Check(t, errors.Join(err, archive.Close()))
	if got := read(bomb.Bytes(), sheet.Options{}); !strings.Contains(got, "unzips to more than 256 MiB") {
		t.Error(got)
	}
}

func TestTextSurvivesARoundTripAndNeverRuns(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"=", "＝", "+", "-", "@", "'", `"`, "0", "7", "E", ".", ",", ";", ":", "：", `\`, " ", "x", "杯", "_x000D_", "<", "&", "MAR", "true"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.TrimSpace(strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "pieces"), ""))
	}).Filter(func(text string) bool { return text != "" })
	rapid.Check(t, func(t *rapid.T) {
		given, pairs := text.Draw(t, "code"), rapid.MapOfN(text, text, 1, 3).Draw(t, "pairs")
		for _, format := range []sheet.Format{sheet.CSV, sheet.XLSX} {
			file := written(t, format, []string{sheet.JoinPairs(pairs), given, "1.00", "1"})
			table, err := sheet.Read(file, sheet.Options{}, columns)
			if err != nil {
				t.Fatal(err)
			}
			if row := slices.Collect(table.Rows())[0]; row.Text(code) != given || !maps.Equal(row.Pairs(title), pairs) {
				t.Fatalf("%s gave back %q and %q (%v)", format, row.Text(code), row.Pairs(title), table.Err())
			}
		}
	})
	got := string(written(t, sheet.CSV, []string{"=1+1", "007", "19.90", "5"}, []string{"1-2", "＝1＋1", "", ""}))
	if want := "\ufefftitle,code,price,stock\r\n'=1+1,\"\t007\",19.90,5\r\n\"\t1-2\",'＝1＋1,,\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRowsPastExcelsLastGoOnInAnotherSheet(t *testing.T) {
	rows := slices.Repeat([][]string{nil}, excelize.TotalRows-1)
	book, err := excelize.OpenReader(bytes.NewReader(written(t, sheet.XLSX, append(rows, []string{"last", "007"})...)))
	testbed.Check(t, err)
	defer book.Close()
	if got, err := book.GetRows("Sheet2"); fmt.Sprint(got) != "[[title code price stock] [last 007]]" {
		t.Error(got, err)
	}
}
