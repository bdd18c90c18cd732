package uploaded

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset/tabular"
	"parascope/internal/scorer"
)

// rowsNamed is how many rows an error names for each kind of problem.
const rowsNamed = 5

var scoreHeadings = []string{"score", "scores", "probability", "prob", "similarity", "prediction"}

type scoreFile struct {
	name                  string
	rows                  []tabular.Row
	idColumn, scoreColumn int
}

func readScores(path string, opts tabular.Options) (*scoreFile, error) {
	opts.IsHeading = func(cell string) bool {
		cell = strings.ToLower(strings.TrimSpace(cell))
		return cell == "id" || slices.Contains(scoreHeadings, cell)
	}
	table, err := tabular.ReadTable(path, opts)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	file := &scoreFile{name: opts.Name, rows: table.Rows}
	file.idColumn, file.scoreColumn, err = findColumns(table, opts.Name)
	return file, err
}

func findColumns(table *tabular.Table, name string) (id, score int, err error) {
	if table.Header == nil && len(table.Rows) > 0 && len(table.Rows[0].Cells) == 2 {
		return 0, 1, nil
	}
	// The list of inputs comes with an empty score column, and people add their own beside it.
	filled := slices.DeleteFunc(slices.Clone(scoreHeadings), func(heading string) bool {
		column := table.Column(heading)
		return column < 0 ||
			!slices.ContainsFunc(table.Rows, func(row tabular.Row) bool { return strings.TrimSpace(row.Cell(column)) != "" })
	})
	switch id = table.Column("id"); {
	case id < 0 || len(filled) == 0:
		return 0, 0, fault.Invalid.Errorf("%s needs a column named id and a filled one named score: "+
			"add the scores to the list of inputs, and keep its ids", name)
	case len(filled) > 1 && filled[0] != "score":
		return 0, 0, fault.Invalid.Errorf("%s has both %s and %s: rename the one to use to score", name, filled[0], filled[1])
	}
	return id, table.Column(filled[0]), nil
}

// MismatchError says that a file does not hold one score for each input. It names the rows at fault.
type MismatchError struct {
	error
	Rows int // in the file
}

func (e MismatchError) Unwrap() error { return e.error }

// Score looks each input up, and fails with a MismatchError unless the file has exactly these.
func (f *scoreFile) Score(_ context.Context, sentences []string, inputs []scorer.Input) ([]float64, error) {
	positions := make(map[string]int, len(inputs))
	for at, input := range inputs {
		positions[inputID(sentences, input)] = at
	}
	scores, lines := make([]float64, len(inputs)), make([]int, len(inputs))
	var malformed, unknown, repeated, unusable, missing rowList
	for _, row := range f.rows {
		id, cell := strings.TrimSpace(row.Cell(f.idColumn)), row.Cell(f.scoreColumn)
		at, known := positions[strings.ToLower(id)]
		score, err := tabular.ParseNumber(cell)
		switch {
		case row.Problem != "":
			malformed.add("line %d (%s)", row.Line, row.Problem)
		case !known:
			unknown.add("line %d (%q)", row.Line, prose.Excerpt(id))
		case lines[at] != 0:
			repeated.add("line %d (%s, first on line %d)", row.Line, id, lines[at])
		case err != nil || math.IsNaN(score) || score < 0 || score > 1:
			lines[at] = row.Line
			unusable.add("line %d (%q)", row.Line, prose.Excerpt(cell))
		default:
			lines[at], scores[at] = row.Line, score
		}
	}
	for at, line := range lines {
		if line == 0 {
			missing.add("%s", inputID(sentences, inputs[at]))
		}
	}
	problems := slices.Concat(
		malformed.describe("Cannot be split into cells"),
		unknown.describe("Not an input of this dataset"),
		repeated.describe("Repeated"),
		unusable.describe("Not a number from 0 to 1"),
		missing.describe("Missing"),
	)
	if len(problems) == 0 {
		return scores, nil
	}
	err := fault.Invalid.Errorf("%s does not hold one score for each of the %s. Mend it and send it again:\n%s",
		f.name, prose.Plural(len(inputs), "input"), strings.Join(problems, "\n"))
	return nil, MismatchError{err, len(f.rows)}
}

type rowList struct {
	count int
	first []string
}

func (l *rowList) add(format string, args ...any) {
	if l.count++; l.count <= rowsNamed {
		l.first = append(l.first, fmt.Sprintf(format, args...))
	}
}

func (l *rowList) describe(problem string) []string {
	if l.count == 0 {
		return nil
	}
	line := fmt.Sprintf("%s, %s: %s", problem, prose.Plural(l.count, "row"), strings.Join(l.first, ", "))
	if l.count > rowsNamed {
		line += fmt.Sprintf(" and %s more", prose.Count(l.count-rowsNamed))
	}
	return []string{line + "."}
}
