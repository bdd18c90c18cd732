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
	nested  bool  // its rows came out of lists
	joined  []int // the columns of radio buttons, which have been made into one
	roles   map[Role][]*field

	simulated bool
	unpaid    int // submissions
	controls  int // items that the file's author planted, which are no loss
	entries   []entry
	skipped   []Skip
	lost      []Skip // those of them that are faults of the file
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
	if err := cmp.Or(s.doubtPrompt(), s.doubtUnreadVerdicts()); err != nil {
		return err
	}
	return s.readEntries()
}

func (s *sheet) open(earlier []*sheet) error {
	table := tabular.Options{
		Name: s.Name, Sheet: s.file.Sheet, Encoding: s.file.Encoding, Header: s.file.Header, IsHeading: isHeading,
		Limits: s.opts.Limits,
	}
	r, err := tabular.Open(s.file.Path, table)
	if s.file.Sheet != "" || (err == nil && r.Source.Sheet != "") {
		s.Sheets = tabular.Sheets(s.file.Path, table)
	}
	if choice, ok := errors.AsType[*tabular.ChoiceError](err); ok {
		return s.askChoice(choice)
	}
	if err != nil {
		return err
	}
	defer r.Close()
	if s.Format = r.Source.Format; r.HeaderInDoubt {
		return s.ask(AskHeader, "is the first row a header with the names of the columns, or data?",
			"Use --header yes or --header no.", tabular.Yes, tabular.No)
	}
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
	if err := s.unnest(); err != nil {
		return err
	}
	s.joinRadios()
	return nil
}

func (s *sheet) readRows(r *tabular.Reader) error {
	for {
		next, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(s.rows) <= 1 && strings.Contains(strings.Join(next.Cells, ""), `{"ImportId"`):
			s.rows, s.Rows = nil, 0 // Qualtrics writes two more rows of headings
			continue
		case next.Problem != "":
			s.lose(next.Line, next.Problem)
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

// lose skips a row for a fault of the file, as opposed to work that does not count.
func (s *sheet) lose(line int, reason string) {
	s.skip(line, "%s", reason)
	s.lost = append(s.lost, s.skipped[len(s.skipped)-1])
}

// doubtLoss asks before many rows are let go.
func (s *sheet) doubtLoss() error {
	rows := max(s.Rows, len(s.entries)+len(s.skipped))
	if s.opts.SkipBadRows || !tabular.IsLargeLoss(len(s.lost), rows) {
		return nil
	}
	return s.ask(AskSkips, fmt.Sprintf("%s of its %s cannot be used and would be skipped. Line %d, for one, %s. "+
		"Go on without them?", prose.Count(len(s.lost)), prose.Plural(rows, "row"), s.lost[0].Line, s.lost[0].Reason),
		"Mend the file, or use --skip-bad-rows, which lists them.")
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
