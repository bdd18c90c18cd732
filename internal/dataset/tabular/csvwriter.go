package tabular

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"
)

// CSVWriter writes a CSV file cell by cell, safe to open in a spreadsheet. Flush reports any write error.
type CSVWriter struct {
	out     *bufio.Writer
	cells   int // in the current row
	written bool
}

// NewCSVWriter returns a writer of comma-separated UTF-8 with LF line ends.
func NewCSVWriter(w io.Writer) *CSVWriter {
	return &CSVWriter{out: bufio.NewWriterSize(w, 64<<10)}
}

// LooksLikeFormula reports whether a spreadsheet might evaluate a cell that holds this text.
func LooksLikeFormula(text string) bool {
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

// Text writes a text cell, with an apostrophe in front if it looks like a formula.
func (w *CSVWriter) Text(text string) {
	w.startCell(text != "")
	if LooksLikeFormula(text) {
		text = "'" + text
	}
	// Semicolons and tabs are quoted too, or a spreadsheet that splits on them could find a formula after one.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	_, _ = w.out.WriteString(text)
}

// Number writes the shortest form that reads back as the same value. NaN leaves the cell empty.
func (w *CSVWriter) Number(value float64) {
	if math.IsNaN(value) {
		w.Empty()
		return
	}
	w.startCell(true)
	_, _ = w.out.Write(strconv.AppendFloat(w.out.AvailableBuffer(), value, 'g', -1, 64))
}

// Int writes a whole number.
func (w *CSVWriter) Int(value int) {
	w.startCell(true)
	_, _ = w.out.Write(strconv.AppendInt(w.out.AvailableBuffer(), int64(value), 10))
}

// Empty writes an empty cell.
func (w *CSVWriter) Empty() {
	w.startCell(false)
}

// EndRow ends the current row.
func (w *CSVWriter) EndRow() {
	if w.cells == 1 && !w.written {
		// Readers drop a blank line, and this is a row.
		_, _ = w.out.WriteString(`""`)
	}
	_ = w.out.WriteByte('\n')
	w.cells, w.written = 0, false
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *CSVWriter) Flush() error {
	return w.out.Flush()
}

func (w *CSVWriter) startCell(filled bool) {
	if w.cells > 0 {
		_ = w.out.WriteByte(',')
	}
	w.cells++
	w.written = w.written || filled
}
