// Package export writes rows in the formats that users download.
package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"parascope/internal/tabular"
)

// Format is a file format, named by its extension.
type Format string

// The formats.
const (
	// CSV puts an apostrophe before text that a spreadsheet would take for a formula.
	CSV Format = "csv"
	// JSONLines keeps all text exactly.
	JSONLines Format = "jsonl"
)

// FormatOf returns the format that a file's name asks for, and CSV if it names none.
func FormatOf(path string) Format {
	if strings.EqualFold(filepath.Ext(path), "."+string(JSONLines)) {
		return JSONLines
	}
	return CSV
}

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == JSONLines {
		return "application/jsonl; charset=utf-8"
	}
	return "text/csv; charset=utf-8"
}

// Table takes rows of cells: a string, a float64, an *int, or nil for an empty one.
type Table interface {
	Row(cells ...any)
	// Close finishes the file, and returns the first error met in writing it.
	Close() error
}

// NewTable starts a table with these columns.
func NewTable(w io.Writer, format Format, columns ...string) Table {
	if format == JSONLines {
		return &jsonTable{out: bufio.NewWriter(w), columns: columns}
	}
	table := csvTable{tabular.NewCSVWriter(w)}
	for _, column := range columns {
		table.out.Text(column)
	}
	table.out.EndRow()
	return table
}

type csvTable struct{ out *tabular.CSVWriter }

func (t csvTable) Row(cells ...any) {
	for _, cell := range cells {
		switch value := cell.(type) {
		case string:
			t.out.Text(value)
		case float64:
			t.out.Number(value)
		case *int:
			if value == nil {
				t.out.Empty()
			} else {
				t.out.Int(*value)
			}
		case nil:
			t.out.Empty()
		default:
			panic(fmt.Sprintf("export: a cell of type %T", cell))
		}
	}
	t.out.EndRow()
}

func (t csvTable) Close() error { return t.out.Flush() }

type jsonTable struct {
	out     *bufio.Writer
	columns []string
	err     error
}

// Row writes the object key by key, since a map would lose the order of the columns.
func (t *jsonTable) Row(cells ...any) {
	separator := "{"
	for i, cell := range cells {
		t.write(separator, t.columns[i])
		t.write(":", cell)
		separator = ","
	}
	_, _ = t.out.WriteString("}\n") // Flush reports a failed write
}

func (t *jsonTable) write(prefix string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil && t.err == nil {
		t.err = err
	}
	_, _ = t.out.WriteString(prefix)
	_, _ = t.out.Write(encoded)
}

func (t *jsonTable) Close() error {
	if t.err != nil {
		return t.err
	}
	return t.out.Flush()
}
