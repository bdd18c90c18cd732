// Package tabular reads any table file as rows of text with line numbers.
//
// The format, compression, separator and quoting are found from the content.
// Open streams the rows of a file of any size.
package tabular

// Format is the kind of a table file.
type Format string

// The formats that Open reads.
const (
	Delimited Format = "delimited"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
	XLSX      Format = "xlsx"
	XML       Format = "xml"
	Aligned   Format = "aligned" // several files, each with a column's cells on its lines
)

// Source says how a file was read.
type Source struct {
	Format      Format `json:"format"`
	Compression string `json:"compression,omitempty"` // "gzip", "bzip2" or "zip"
	Encoding    string `json:"encoding,omitempty"`
	Separator   string `json:"separator,omitempty"`
	// PlainQuotes is set where quotation marks are part of the text and not CSV quoting.
	PlainQuotes bool `json:"plain_quotes,omitempty"`
	// Sheet is the table that was read, where a file can hold several: a worksheet, an archive entry or a JSON key.
	Sheet string `json:"sheet,omitempty"`
}

// Row is one row of a table.
type Row struct {
	// Line is where the row starts, from 1: a line of a text file, or a row of a worksheet or Parquet file.
	Line int
	// Cells are as written, in valid UTF-8. A row of delimited text may have fewer than the table has columns,
	// and has lost the apostrophes that Guard adds.
	// A null is "", and a list is its JSON text.
	Cells []string
	// Nested is set if the format itself may store one of the cells as a list or an object.
	Nested bool
	// Problem says why the row could not be split into cells. Cells then holds its raw text.
	Problem string
}

// Cell returns the cell in the given column, or "" if the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// The values of Options.Header.
const (
	Yes = "yes"
	No  = "no"
)

// Options say how to read a file. The zero value suits most files.
type Options struct {
	// Name is the file's name in messages. Default: the last element of its path.
	Name string
	// Sheet chooses among the tables of a file that holds several, by name or by number from 1.
	Sheet string
	// Encoding names the character set of a text file that is not UTF-8 and has no byte-order mark.
	Encoding string
	// Header is Yes or No to say whether the first row names the columns, where the format leaves that open.
	Header string
	// Lines says that a text file has one cell on each line, whatever separators it seems to have.
	Lines bool
	// IsHeading reports whether a cell is a column name that the caller expects. It finds the header
	// below a title, and the right sheet among several. It may be nil.
	IsHeading func(cell string) bool
	Limits    Limits
}
