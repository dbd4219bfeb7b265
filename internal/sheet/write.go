package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
)

// Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// MediaType is the format's content type.
func (f Format) MediaType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Layout is how to write a table.
type Layout struct {
	Format  Format
	Chinese bool
}

// Writer writes a table as its rows come, and keeps none of them.
type Writer interface {
	// Write adds a row with one cell for each column. It may change the cells.
	Write(cells []string) error
	// Close ends the file. Without it, the file is not whole.
	Close() error
}

// NewWriter starts a file with its header.
func NewWriter(to io.Writer, layout Layout, columns []*Column) (Writer, error) {
	header := make([]string, len(columns))
	for i, column := range columns {
		if header[i] = column.Name; layout.Chinese {
			header[i] = column.Chinese
		}
	}
	if layout.Format == XLSX {
		return newWorkbookWriter(to, columns, header)
	}
	buffered := bufio.NewWriterSize(to, bufferBytes)
	// Without this mark, Excel reads the file in the system's code page.
	_, _ = buffered.WriteString("\ufeff") // A buffer's error comes again at its flush.
	w := csvWriter{csv.NewWriter(buffered), columns}
	w.rows.UseCRLF = true
	return w, w.rows.Write(header)
}

const bufferBytes = 64 << 10

type csvWriter struct {
	rows    *csv.Writer
	columns []*Column
}

func (w csvWriter) Write(cells []string) error {
	for i, column := range w.columns {
		if !column.Numeric && !column.Time {
			cells[i] = guard(cells[i])
		}
	}
	return w.rows.Write(cells)
}

func (w csvWriter) Close() error {
	w.rows.Flush()
	return w.rows.Error()
}
