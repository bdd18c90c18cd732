// Package export writes rows in the formats that users download.
package export

import (
	"path"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
)

// Format is a file format, named by its extension.
type Format string

// The formats of a Table.
const (
	// CSV puts an apostrophe before text that a spreadsheet would take for a formula. Parascope takes it off again.
	CSV Format = "csv"
	// JSONLines keeps all text exactly.
	JSONLines Format = "jsonl"
	// Parquet keeps all text exactly, and gives each column a type.
	Parquet Format = "parquet"
)

// The formats of documents. WriteSheets writes the first two.
const (
	Markdown Format = "md"
	LaTeX    Format = "tex"
	HTML     Format = "html"
)

// FormatOf returns the format of table that a file's name asks for, and CSV if it names none.
func FormatOf(name string) Format {
	for _, format := range []Format{JSONLines, Parquet} {
		if strings.EqualFold(path.Ext(name), "."+string(format)) {
			return format
		}
	}
	return CSV
}

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	switch f {
	case JSONLines:
		return "application/jsonl; charset=utf-8"
	case Parquet:
		return "application/vnd.apache.parquet"
	case Markdown:
		return "text/markdown; charset=utf-8"
	case LaTeX:
		return "application/x-tex; charset=utf-8"
	case HTML:
		return "text/html; charset=utf-8"
	}
	return "text/csv; charset=utf-8"
}

// CheckExact refuses a format that would change any of the texts, for a file whose reader must get them as they are.
func (f Format) CheckExact(texts []string) error {
	if at := slices.IndexFunc(texts, tabular.LooksLikeFormula); at >= 0 && f == CSV {
		return fault.Invalid.Errorf("a spreadsheet would run %q as a formula, so CSV cannot hold it unchanged: "+
			"choose JSON Lines or Parquet", prose.Excerpt(texts[at]))
	}
	return nil
}
