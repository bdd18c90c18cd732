package tabular

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// ReadTable reads a whole file.
func ReadTable(path string, opts Options) (*Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	t := &Table{Source: Source{Format: Delimited, Encoding: "UTF-8", Separator: ","}}
	if first, _, _ := strings.Cut(text, "\n"); strings.Contains(first, "\t") {
		t.Source.Separator = "\t"
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord = rune(t.Source.Separator[0]), -1
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Rows, t.Source.PlainQuotes = nil, true
			for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
				t.Rows = append(t.Rows, Row{Line: i + 1, Cells: strings.Split(line, t.Source.Separator)})
			}
			break
		}
		line, _ := r.FieldPos(0)
		t.Rows = append(t.Rows, Row{Line: line, Cells: cells})
	}
	if len(t.Rows) > 0 && (opts.IsHeading == nil || slices.ContainsFunc(t.Rows[0].Cells, opts.IsHeading)) {
		t.Header, t.Rows = t.Rows[0].Cells, t.Rows[1:]
	}
	return t, nil
}

// Column returns the index of the first of the names that the header holds, in any letter case, or -1.
func (t *Table) Column(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(t.Header, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), name) }); i >= 0 {
			return i
		}
	}
	return -1
}
