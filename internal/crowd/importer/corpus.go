package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/fault"
	"parascope/internal/base/host"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/design"
	"parascope/internal/dataset/tabular"
)

const (
	// maxCorpusBytes bounds a corpus once it is unpacked, since all of it is held in memory.
	maxCorpusBytes = 256 << 20
	// WholeLines is the choice of column that reads a file as plain text.
	WholeLines = "lines"
)

var (
	promptNames = []string{
		"prompt", "prompts", "sentence", "sentences", "text", "question", "questions", "utterance", "original",
	}
	answerNames = []string{"answer", "answers"}
	quotedField = regexp.MustCompile(`^"([^"]|"")*"$`)
	lineEnd     = regexp.MustCompile("\r*\n|\r|\u2028")
)

// ParseLines reads a sentence from each line that is not blank. What follows a tab is its answer, as when two columns
// are copied from a spreadsheet.
func ParseLines(text string) (prompts []design.Prompt, err error) {
	for i, line := range lineEnd.Split(text, -1) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case len(cells) > 2:
			return nil, fault.Invalid.Errorf("line %d has %d columns: give a sentence and at most its answer, "+
				"or upload a table with a header", i+1, len(cells))
		case design.Line(line) == "", len(prompts) == 0 && named(cells[0], promptNames):
		default:
			prompts = append(prompts, design.Prompt{Text: cells[0], Answer: strings.Join(cells[1:], "")})
		}
	}
	return prompts, nil
}

func named(cell string, names []string) bool {
	return slices.Contains(names, strings.ToLower(design.Line(cell)))
}

// CorpusOptions say how to read a file. Only Name is needed, until an error asks for more.
type CorpusOptions struct {
	Name            string
	Column          string // its name, its number from 1, or WholeLines
	Sheet, Encoding string
}

// ReadCorpus returns the sentences of a file: its lines, or a column if it is a table. Its errors are
// meant for the user.
func ReadCorpus(file string, opts CorpusOptions) ([]design.Prompt, error) {
	if info, err := os.Stat(file); err == nil && info.Size() > maxCorpusBytes {
		return nil, fault.TooLarge.Errorf("%s is over the limit of %s for a corpus: upload a part of it",
			opts.Name, humanize.IBytes(maxCorpusBytes))
	}
	prompts, err := readCorpus(file, opts)
	if err != nil && fault.KindOf(err) == fault.Internal && !host.IsNoSpace(err) {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	return prompts, err
}

func readCorpus(file string, opts CorpusOptions) ([]design.Prompt, error) {
	table := tabular.Options{
		Name: opts.Name, Sheet: opts.Sheet, Encoding: opts.Encoding, Limits: tabular.Limits{UnpackedBytes: maxCorpusBytes},
		IsHeading: func(cell string) bool { return named(cell, promptNames) || named(cell, answerNames) },
	}
	if opts.Column != WholeLines {
		r, err := tabular.Open(file, table)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		if opts.Column != "" || isTable(r) {
			return readColumn(r, opts.Column)
		}
	}
	text, err := tabular.ReadText(file, table)
	if err != nil {
		return nil, err
	}
	prompts, err := ParseLines(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	return prompts, nil
}

// isTable is false for plain text, whose commas and quotation marks belong to its sentences.
func isTable(r *tabular.Reader) bool {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(r.Name()), ".gz"))
	numbered := r.Width > 1 && len(r.Sample) > 0 && !strings.ContainsFunc(r.Sample[0].Cell(0), unicode.IsLetter)
	return r.Source.Format != tabular.Delimited || extension == ".csv" || extension == ".tsv" ||
		(r.Source.Separator == "\t" && (r.Width > 2 || numbered)) ||
		(r.Width > 1 && slices.ContainsFunc(r.Header, func(name string) bool { return named(name, promptNames) }))
}

func readColumn(r *tabular.Reader, wanted string) (prompts []design.Prompt, err error) {
	column, err := chooseColumn(r, wanted)
	if err != nil {
		return nil, err
	}
	answers := slices.IndexFunc(r.Header, func(name string) bool { return named(name, answerNames) })
	for {
		row, err := r.Next()
		row = loneSentence(r, row)
		switch {
		case errors.Is(err, io.EOF):
			return prompts, nil
		case err != nil:
			return nil, err
		case row.Problem != "":
			return nil, fault.Invalid.Errorf("%s: line %d %s: mend it, or give %q as the column if each line is one sentence",
				r.Name(), row.Line, row.Problem, WholeLines)
		case design.Line(row.Cell(column)) != "":
			prompts = append(prompts, design.Prompt{Text: row.Cell(column), Answer: row.Cell(answers)})
		}
	}
}

// loneSentence unquotes a row that is one sentence and nothing else, which the table reader takes as it stands:
// a string in a JSON list, or a line of a CSV file with one column.
func loneSentence(r *tabular.Reader, row tabular.Row) tabular.Row {
	text := strings.TrimSpace(row.Cell(0))
	switch isJSON := r.Source.Format == tabular.JSON || r.Source.Format == tabular.JSONLines; {
	case r.Width > 1:
	case isJSON && row.Problem != "" && json.Unmarshal([]byte(text), &text) == nil:
		return tabular.Row{Line: row.Line, Cells: []string{text}}
	case r.Source.Format == tabular.Delimited && quotedField.MatchString(text):
		return tabular.Row{Line: row.Line, Cells: []string{strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)}}
	}
	return row
}

func chooseColumn(r *tabular.Reader, wanted string) (int, error) {
	var fitting []int
	choices := make([]string, r.Width)
	for i := range choices {
		number, name := strconv.Itoa(i+1), ""
		if choices[i] = number; i < len(r.Header) {
			name, choices[i] = r.Header[i], number+" "+strconv.Quote(r.Header[i])
		} else if len(r.Sample) > 0 {
			choices[i] += " " + strconv.Quote(prose.Excerpt(r.Sample[0].Cell(i)))
		}
		if wanted == "" && (r.Width == 1 || named(name, promptNames)) ||
			wanted != "" && (wanted == number || strings.EqualFold(wanted, name)) {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	return 0, fault.Invalid.Errorf("which column of %s holds the sentences? Give its name or number (%s), "+
		"or %q if each line is one sentence",
		r.Name(), strings.Join(choices[:min(len(choices), 20)], ", "), WholeLines)
}
