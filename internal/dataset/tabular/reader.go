package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// SampleRows is how many rows decide a table's header, and make its Sample.
	SampleRows = 300
	// maxColumns is as many as a worksheet can have.
	maxColumns = 16384
)

// nextRow returns the next row of a table, or io.EOF.
type nextRow func() (Row, error)

// Reader streams the rows of a table file. Close it when done.
type Reader struct {
	Source Source
	// Header holds the trimmed column names. It is nil if the first row is data.
	Header []string
	// HeaderInDoubt is set where the first row could as well be names as data. Options.Header settles it.
	HeaderInDoubt bool
	// Width is the number of columns. No row has more cells.
	Width int
	// Sample holds the first rows, which Next also returns.
	Sample []Row

	opts Options
	// next is set by the format's open method, as is Header where the format names its columns.
	next     nextRow
	served   int   // rows of Sample that Next has returned
	unpacked int64 // bytes in the rows so far
	cleanups []func() error
}

// Open finds out what kind of table a file holds, and reads its header. Errors name the file.
// Where the caller must choose a sheet or an encoding, the error is a *ChoiceError.
func Open(path string, opts Options) (*Reader, error) {
	r := newReader(path, opts)
	if err := r.open(path); err != nil {
		_ = r.Close()
		return nil, r.named(err)
	}
	return r, nil
}

func newReader(path string, opts Options) *Reader {
	opts.Name, opts.Limits = validText(cmp.Or(opts.Name, filepath.Base(path))), opts.Limits.withDefaults()
	return &Reader{opts: opts}
}

// Name returns the file's name in messages.
func (r *Reader) Name() string {
	return r.opts.Name
}

// Next returns the next row that is not empty, or io.EOF. The row stays valid after later calls.
func (r *Reader) Next() (Row, error) {
	if r.served < len(r.Sample) {
		r.served++
		return r.Sample[r.served-1], nil
	}
	row, err := r.nextChecked()
	if err != nil {
		return Row{}, r.named(err)
	}
	return r.fitted(row), nil
}

// Close releases the file and removes any temporary copy.
func (r *Reader) Close() error {
	var errs []error
	for _, cleanup := range slices.Backward(r.cleanups) {
		errs = append(errs, cleanup())
	}
	r.cleanups = nil
	return errors.Join(errs...)
}

func (r *Reader) open(path string) error {
	if !slices.Contains([]string{"", Yes, No}, r.opts.Header) {
		return fmt.Errorf("whether it has a header is answered with %s or %s, not %q", Yes, No, r.opts.Header)
	}
	content, err := r.openFile(path)
	if err != nil {
		return err
	}
	if err := r.openContent(content); err != nil {
		return err
	}
	return r.readSample()
}

func (r *Reader) readSample() error {
	rows, err := firstRows(r.nextChecked)
	if err != nil {
		return err
	}
	if r.Header == nil {
		rows = r.splitHeader(rows)
	}
	if r.Header == nil && len(rows) == 0 {
		return errEmpty
	}
	for i, name := range r.Header {
		r.Header[i] = validText(strings.TrimSpace(r.unguard(name)))
	}
	r.Width = r.widthOf(rows)
	for _, row := range rows {
		r.Sample = append(r.Sample, r.fitted(row))
	}
	return nil
}

func (r *Reader) widthOf(rows []Row) int {
	width := len(r.Header)
	if r.Source.Format == Delimited {
		return cmp.Or(width, commonest(rows, cellCount))
	}
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	for r.Header != nil && len(r.Header) < width {
		r.Header = append(r.Header, "")
	}
	return width
}

// firstRows returns the rows of a sample that are not empty. With an error, they are those before it.
func firstRows(next nextRow) ([]Row, error) {
	var rows []Row
	for len(rows) < SampleRows {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		if extent(row) > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// nextChecked returns the next row that is not empty, held to the limits.
func (r *Reader) nextChecked() (Row, error) {
	for {
		row, err := r.next()
		if err != nil {
			return Row{}, err
		}
		if len(row.Cells) > maxColumns {
			return Row{}, fmt.Errorf("line %d has %d fields, more than a table can have; "+
				"check that the file has not lost its line ends", row.Line, len(row.Cells))
		}
		// Counted here too, because shared strings and dictionaries let a small file repeat a long value without end.
		r.unpacked += int64(len(row.Cells))
		for _, cell := range row.Cells {
			if len(cell) > r.opts.Limits.FieldBytes && !r.isListOfFields(cell) {
				return Row{}, r.opts.Limits.fieldError(row.Line)
			}
			r.unpacked += int64(len(cell))
		}
		if r.unpacked > r.opts.Limits.UnpackedBytes+1 { // the last line may have no line end
			return Row{}, r.opts.Limits.unpackedError()
		}
		if extent(row) > 0 {
			return row, nil
		}
	}
}

// isListOfFields lets through a whole column that is stored as one list, as MTEB's are.
func (r *Reader) isListOfFields(cell string) bool {
	items, isList := ListCells(cell)
	return isList && !slices.ContainsFunc(items, func(item string) bool { return len(item) > r.opts.Limits.FieldBytes })
}

// fitted holds a row to the table's width and to valid UTF-8, or gives it a Problem.
func (r *Reader) fitted(row Row) Row {
	switch {
	case row.Problem != "":
	case r.Source.Format != Delimited:
		// Cells have fixed places here, so one beyond the last column is only a note in the margin.
		row.Cells = append(row.Cells, make([]string, max(0, r.Width-len(row.Cells)))...)[:r.Width]
	case len(row.Cells) > r.Width:
		row = r.withoutSurplus(row)
	}
	// A decoder puts the replacement character for bytes that its encoding lacks.
	decoded := r.Source.Encoding != "" && !strings.HasPrefix(r.Source.Encoding, "UTF-")
	for i, cell := range row.Cells {
		if !utf8.ValidString(cell) || (decoded && strings.Contains(cell, "\ufffd")) {
			problem := cmp.Or(row.Problem, "has bytes that are not valid "+cmp.Or(r.Source.Encoding, "UTF-8"))
			return Row{Line: row.Line, Cells: []string{validText(strings.Join(row.Cells, " "))}, Problem: problem}
		}
		row.Cells[i] = r.unguard(cell)
	}
	return row
}

func (r *Reader) unguard(cell string) string {
	if r.Source.Format == Delimited && strings.HasPrefix(cell, "'") && LooksLikeFormula(cell) {
		return cell[1:]
	}
	return cell
}

// withoutSurplus drops the empty cells that make a row too long: trailing ones, and those between doubled tabs.
func (r *Reader) withoutSurplus(row Row) Row {
	surplus := len(row.Cells) - r.Width
	var kept []string
	for _, cell := range slices.Backward(row.Cells) {
		if surplus > 0 && isBlank(cell) && (kept == nil || r.Source.Separator == "\t") {
			surplus--
			continue
		}
		kept = append(kept, cell)
	}
	if surplus > 0 {
		return Row{
			Line: row.Line, Cells: []string{strings.Join(row.Cells, r.Source.Separator)},
			Problem: fmt.Sprintf("has %d fields where %d are expected; "+
				"text that holds the separator needs quotation marks around it", len(row.Cells), r.Width),
		}
	}
	slices.Reverse(kept)
	return Row{Line: row.Line, Cells: kept}
}

func (r *Reader) named(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return fmt.Errorf("%s: %w", r.opts.Name, err)
}
