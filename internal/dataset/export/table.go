package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
)

// Table takes rows of cells: a string, a float64, an int, a pointer to either number, or nil for an empty one.
type Table interface {
	Row(cells ...any)
	// Close finishes the file, and returns the first error met in writing it.
	Close() error
}

// NewTable starts a table with these columns.
func NewTable(w io.Writer, format Format, columns ...string) Table {
	switch format {
	case JSONLines:
		return &jsonTable{out: bufio.NewWriter(w), columns: columns}
	case Parquet:
		return &parquetTable{w: w, columns: columns}
	}
	table, header := csvTable{bufio.NewWriterSize(w, 64<<10)}, make([]any, len(columns))
	for i, column := range columns {
		header[i] = column
	}
	table.Row(header...)
	return table
}

// plain returns a cell as a string, a float64, an int or nil. NaN is an empty cell.
func plain(cell any) any {
	switch value := cell.(type) {
	case string, int, nil:
		return cell
	case float64:
		if !math.IsNaN(value) {
			return cell
		}
	case *float64:
		if value != nil {
			return plain(*value)
		}
	case *int:
		if value != nil {
			return *value
		}
	default:
		panic(fmt.Sprintf("export: a cell of type %T", cell))
	}
	return nil
}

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
		t.write(":", plain(cell))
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
