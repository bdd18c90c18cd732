package tabular

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// Table is a whole table in memory.
type Table struct {
	Source Source
	// Header holds the column names. It is nil if the first row is data.
	Header []string
	// Rows leaves out empty rows. Check each row's Problem before using its cells.
	Rows []Row
}

// ReadTable reads a whole file. Its errors name the file.
func ReadTable(path string, opts Options) (*Table, error) {
	r, err := Open(path, opts)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	table := &Table{Source: r.Source, Header: r.Header}
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return table, nil
		}
		if err != nil {
			return nil, err
		}
		table.Rows = append(table.Rows, row)
	}
}

// Column returns the index of the first of the names that the header holds, in any letter case, or -1.
func (t *Table) Column(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(t.Header, func(h string) bool { return strings.EqualFold(h, name) }); i >= 0 {
			return i
		}
	}
	return -1
}
