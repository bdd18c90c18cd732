// Package importer turns our own crowd file, and what crowd platforms hand out, into the rows of a study.
// It also reads the sentences that a design's prompts are drawn from.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/host"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset/tabular"
)

// Limits on one import, beside those of tabular.
const (
	MaxFiles       = 200
	MaxConditions  = 200
	MaxParaphrases = 1_000_000
	maxInRow       = 1000       // paraphrases, in numbered columns
	maxRatings     = 1000       // of one paraphrase
	maxCells       = 50_000_000 // in one file
)

// Kind says what a file's rows are.
type Kind string

// The kinds of file.
const (
	Paraphrases Kind = "paraphrases" // what workers wrote, judged or not
	Judgments   Kind = "judgments"   // verdicts on paraphrases, which are matched by their text
	Workers     Kind = "workers"     // each worker's status, time and pay, as Prolific exports them
)

// File is one file to read, with the user's answers about it. Only Path is needed.
type File struct {
	Path string
	Name string // in messages. Default: the last element of Path
	Kind Kind
	// Condition names the file's condition, where no column does. Default: its name without the extension.
	Condition string
	// Columns hold for this file, and for later ones with the same header.
	Columns Mapping
	// Sheet names the table to read where a file has several, or is AllSheets.
	Sheet    string
	Encoding string
	// Header is tabular.Yes or tabular.No, for whether the first row names the columns.
	Header string
}

// Options hold the user's answers that apply to all the files. The zero value suits most.
type Options struct {
	// Columns hold for each file that has the columns named.
	Columns Mapping
	// Words says, for Correct and Grammatical, what the values in their columns mean.
	Words map[Role]map[string]Meaning
	// Dates is DayFirst or MonthFirst, for a file whose dates do not show it.
	Dates string
	// Decimal is DecimalPoint or DecimalComma, for a file whose numbers do not show it.
	Decimal      string
	KeepRejected bool
	// SkipBadRows consents to losing more of a file's rows than tabular.IsLargeLoss allows.
	SkipBadRows bool
	Limits      tabular.Limits
}

// Skip is a row, or a part of one, that was not imported.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Reading says how one file was read.
type Reading struct {
	Name     string  `json:"name"`
	Platform string  `json:"platform,omitempty"`
	Kind     Kind    `json:"kind"`
	Columns  Mapping `json:"columns"`
	// Condition is set where no column names the conditions.
	Condition string `json:"condition,omitempty"`
	Rows      int    `json:"rows"`
	// Words are the values of the verdict columns, control items included.
	Words []Word `json:"words,omitempty"`

	// Choices are the names that a Mapping may use: each column, and each run of numbered ones.
	Choices []Choice `json:"-"`
	// Sheets are the tables of a file that can hold several.
	Sheets []string       `json:"-"`
	Format tabular.Format `json:"-"`
	// Like names an earlier file with the same header, whose columns this one takes.
	Like string `json:"-"`
}

// Choice is a column, or a run of them, with a value to know it by.
type Choice struct{ Name, Sample string }

// Result is what the files held. After a Question only Files is set, as far as it is known.
type Result struct {
	Study   *studydata.Study
	Files   []Reading
	Skipped []Skip
	Remarks []string
	// Judged lists what the files of judgments said of each paraphrase, in order of its number.
	Judged []Judged
}

// Source names the files.
func (r *Result) Source() string {
	names := make([]string, len(r.Files))
	for i, file := range r.Files {
		names[i] = file.Name
	}
	return strings.Join(names, ", ")
}

// LastHasRows says whether the last file that was opened is a table with rows. After an error, other columns may then
// mend it.
func (r *Result) LastHasRows() bool {
	last := len(r.Files) - 1
	return last >= 0 && r.Files[last].Rows > 0 && r.Files[last].Choices != nil
}

// Read makes a study of the files. The error may be a *Question. The result is never nil.
func Read(files []File, opts Options) (*Result, error) {
	return read(files, opts, (*job).assemble)
}

// ReadJudgments matches files of judgments with the paraphrases of a study, which it leaves as it is.
// The result's Study is a copy with the judgments added.
func ReadJudgments(study *studydata.Study, files []File, opts Options) (*Result, error) {
	files = slices.Clone(files)
	for i := range files {
		files[i].Kind = Judgments
	}
	return read(files, opts, func(im *job) error {
		copied := *study
		copied.Paraphrases = slices.Clone(study.Paraphrases)
		im.Study = &copied
		return im.judge(im.sheets)
	})
}

// job holds one import as it goes.
type job struct {
	Result
	opts   Options
	sheets []*sheet
}

func read(files []File, opts Options, finish func(*job) error) (*Result, error) {
	im := &job{opts: opts}
	err := im.readFiles(files)
	if err == nil {
		err = finish(im)
	}
	for _, s := range im.sheets {
		slices.SortStableFunc(s.skipped, func(a, b Skip) int { return cmp.Compare(a.Line, b.Line) })
		im.Skipped, im.Remarks = append(im.Skipped, s.skipped...), append(im.Remarks, s.remarks...)
		im.noteReading(s)
		err = cmp.Or(err, s.doubtLoss())
	}
	if err != nil {
		return &Result{Files: im.Files}, blame(err)
	}
	result := im.Result // a copy, which lets the tables go
	return &result, nil
}

func (im *job) readFiles(files []File) error {
	if len(files) == 0 || len(files) > MaxFiles {
		return fault.Invalid.Errorf("a study is read from 1 to %d files, and there are %d", MaxFiles, len(files))
	}
	if err := im.opts.check(); err != nil {
		return err
	}
	used := map[string]bool{}
	for place, file := range files {
		file.Name = cmp.Or(file.Name, filepath.Base(file.Path))
		for _, s := range im.sheetsOf(file) {
			s.place, s.opts, s.accompanied = place, &im.opts, len(files) > 1
			im.sheets = append(im.sheets, s)
			if err := s.read(im.sheets[:len(im.sheets)-1]); err != nil {
				return err
			}
			for _, choice := range s.Choices {
				used[strings.ToLower(choice.Name)] = true
			}
		}
	}
	return im.opts.Columns.checkUsed(used)
}

// blame marks an error as the input's fault, so that its message reaches the user.
func blame(err error) error {
	switch {
	case fault.KindOf(err) != fault.Internal || host.IsNoSpace(err):
		return err
	case errors.Is(err, tabular.ErrTooLarge):
		return fault.TooLarge.Errorf("%w", err)
	}
	return fault.Invalid.Errorf("%w", err)
}

// Summary says what the file is: "300 rows of judgments from Mechanical Turk".
func (r Reading) Summary() string {
	summary := fmt.Sprintf("%s of %s", prose.Plural(r.Rows, "row"), r.Kind)
	if r.Platform != "" {
		summary += " from " + r.Platform
	}
	return summary
}

// Renamed lists the columns that were taken for a role under another name than its own, as ROLE=COLUMN.
func (r Reading) Renamed() (answers []string) {
	for _, role := range Roles {
		for _, name := range r.Columns[role] {
			if !strings.EqualFold(name, string(role)) && (!role.isVerdict() || !strings.HasPrefix(name, string(role)+"_")) {
				answers = append(answers, string(role)+"="+name)
			}
		}
	}
	return answers
}
