package malltest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Import sends a file to "products" or "shipments" with a staff token. query is empty, or starts with "?".
func (c *Client) Import(token, kind, query string, file any) Reply {
	return c.Call(token, "POST /admin/"+kind+"/import"+query, file, "Content-Type", "text/csv")
}

// Rows reads a downloaded sheet: for each row, its cells by their headers, as the file has them.
func (r Reply) Rows() []map[string]string {
	r.t.Helper()
	var records [][]string
	var err error
	if body, isCSV := bytes.CutPrefix(r.Must(http.StatusOK).Body, []byte("\ufeff")); isCSV {
		records, err = csv.NewReader(bytes.NewReader(body)).ReadAll()
	} else {
		var book *excelize.File
		if book, err = excelize.OpenReader(bytes.NewReader(body)); err == nil {
			defer book.Close()
			records, err = book.GetRows("Sheet1")
		}
	}
	if err != nil {
		r.t.Fatalf("%s: %v", r, err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for at, cell := range record {
			rows[i][records[0][at]] = cell
		}
	}
	return rows
}

// ProductSheet is a CSV file of so many SKUs, five to a product. Their codes are prefix and a number from 0.
func ProductSheet(prefix string, rows, yuan int) []byte {
	var file bytes.Buffer
	file.WriteString("title,code,price,stock,options,brand,category\n")
	colours := strings.Fields("黑色 白色 红色 蓝色 绿色")
	for i := range rows {
		product := i / len(colours)
		fmt.Fprintf(&file, "不锈钢保温杯 %s%d,%s%d,%d.90,%d,颜色: %s,品牌 %d,分类 %d\n", prefix, product, prefix, i, yuan, i%100, colours[i%len(colours)], product%200, product%30)
	}
	return file.Bytes()
}
