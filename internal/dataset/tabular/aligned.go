package tabular

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// OpenAligned reads plain text files as the columns of one table, line by line. The names head the columns.
func OpenAligned(paths, names []string, opts Options) (*Reader, error) {
	var columns [][]string
	for i, path := range paths {
		opts.Name = names[i]
		text, err := ReadText(path, opts)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
		columns = append(columns, strings.Split(strings.TrimRight(text, " \r\n\x1a"), "\n"))
		if len(columns[i]) != len(columns[0]) {
			return nil, fmt.Errorf("%s has %d lines and %s has %d, so they are not aligned line by line",
				names[0], len(columns[0]), names[i], len(columns[i]))
		}
	}
	opts.Name = strings.Join(names, " + ")
	r, line := newReader("", opts), 0
	r.Source.Format, r.Header = Aligned, slices.Clone(names)
	r.next = func() (Row, error) {
		if line++; line > len(columns[0]) {
			return Row{}, io.EOF
		}
		row := Row{Line: line}
		for _, column := range columns {
			row.Cells = append(row.Cells, column[line-1])
		}
		return row, nil
	}
	if err := r.readSample(); err != nil {
		return nil, r.named(err)
	}
	return r, nil
}
