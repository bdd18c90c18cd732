package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"parascope/internal/base/prose"
	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset/tabular"
)

// sheet is one file on its way from a table to entries.
type sheet struct {
	Reading
	file  File
	place int
	opts  *Options
	// accompanied is set when other files are read with this one.
	accompanied bool

	header  []string // as the file has it
	rows    []row
	columns []column
	fields  []*field
	nested  bool // its rows came out of lists
	roles   map[Role][]*field

	simulated bool
	unpaid    int // submissions
	entries   []entry
	skipped   []Skip
	remarks   []string
}

type row struct {
	tabular.Row
	// record is shared by the rows that came out of one list.
	record int
}

func (s *sheet) read(earlier []*sheet) error {
	if err := s.open(earlier); err != nil {
		return err
	}
	if err := s.mapColumns(); err != nil {
		return err
	}
	s.remarkOnUnreadVerdicts()
	return s.readEntries()
}

func (s *sheet) open(earlier []*sheet) error {
	r, err := tabular.Open(s.file.Path, tabular.Options{
		Name: s.Name, Sheet: s.file.Sheet, Encoding: s.file.Encoding, IsHeading: isHeading, Limits: s.opts.Limits,
	})
	if choice, ok := errors.AsType[*tabular.ChoiceError](err); ok {
		return s.askChoice(choice)
	}
	if err != nil {
		return err
	}
	defer r.Close()
	if s.header = r.Header; s.header == nil {
		s.header = make([]string, r.Width)
	}
	if err := s.readRows(r); err != nil {
		return err
	}
	if len(s.rows) == 0 {
		return nothingRead(s, "row")
	}
	if at := slices.IndexFunc(earlier, func(other *sheet) bool { return slices.Equal(other.header, s.header) }); at >= 0 &&
		s.file.Columns == nil {
		s.Like, s.file.Columns = earlier[at].file.Name, earlier[at].file.Columns
	}
	s.setHeader(s.header)
	s.Platform = s.findPlatform()
	return s.unnest()
}

func (s *sheet) readRows(r *tabular.Reader) error {
	for {
		next, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(s.rows) == 1 && strings.HasPrefix(next.Cell(0), `{"ImportId"`):
			s.rows, s.Rows = nil, s.Rows-1 // Qualtrics writes two more rows of headings
			continue
		case next.Problem != "":
			s.skip(next.Line, "%s", next.Problem)
		case slices.EqualFunc(next.Cells, s.header, func(cell, name string) bool { return trim(cell) == name }):
			s.skip(next.Line, "repeats the header")
		default:
			s.rows = append(s.rows, row{next, len(s.rows)})
		}
		s.Rows++
		if err := s.checkSize(len(s.rows), len(s.header)); err != nil {
			return err
		}
	}
}

func (s *sheet) checkSize(rows, width int) error {
	if rows > MaxParaphrases || rows*width > maxCells {
		return fmt.Errorf("%s is %w of %s rows or %s cells: split the study",
			s.Name, tabular.ErrTooLarge, prose.Count(MaxParaphrases), prose.Count(maxCells))
	}
	return nil
}

func (s *sheet) skip(line int, format string, args ...any) {
	s.skipped = append(s.skipped, Skip{s.Name, line, fmt.Sprintf(format, args...)})
}

func (s *sheet) remark(format string, args ...any) {
	const listed = 20
	switch {
	case len(s.remarks) < listed:
		s.remarks = append(s.remarks, s.Name+": "+fmt.Sprintf(format, args...))
	case len(s.remarks) == listed:
		s.remarks = append(s.remarks, s.Name+": there are more remarks, which will show once these are mended")
	}
}

// trim also takes off the marks without width that come with pasted text, and joins letters with their accents.
func trim(cell string) string {
	return norm.NFC.String(strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == 0
	}))
}

// plainForm turns full-width letters and digits into the usual ones.
func plainForm(cell string) string { return norm.NFKC.String(cell) }

// labelKey makes equal the ways in which people type one name or verdict.
func labelKey(label string) string {
	return studydata.Fold(cmp.Or(strings.TrimSuffix(plainForm(label), "."), label))
}
