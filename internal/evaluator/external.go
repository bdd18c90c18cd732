package evaluator

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/condition/strangers"
	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// rowsNamed is how many rows an error names for each kind of problem.
const rowsNamed = 5

var (
	scoreHeadings = []string{"score", "scores", "probability", "prob", "similarity", "prediction"}
	externalInfo  = scorer.Info{Device: "external", DeviceReason: "the scores were computed elsewhere and uploaded"}
)

// ExternalScores are the checked scores of a model that we cannot run, one for each input of a dataset.
type ExternalScores struct {
	wanted *conditions
}

// ReadExternalScores reads a table of ids and scores. Its error names the missing, repeated and unusable rows.
func ReadExternalScores(path string, opts tabular.Options, data *dataset.Dataset) (*ExternalScores, error) {
	return ReadScoresWithStrangers(path, opts, data, 0)
}

// ReadScoresWithStrangers is ReadExternalScores for inputs that were listed with so many strangers for each sentence.
func ReadScoresWithStrangers(path string, opts tabular.Options, data *dataset.Dataset, strangersEach int) (*ExternalScores, error) {
	if err := strangers.Check(strangersEach, len(data.Sentences)); err != nil {
		return nil, err
	}
	opts.IsHeading = func(cell string) bool {
		cell = strings.ToLower(strings.TrimSpace(cell))
		return cell == "id" || slices.Contains(scoreHeadings, cell)
	}
	table, err := tabular.ReadTable(path, opts)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	idColumn, scoreColumn, err := findScoreColumns(table, opts.Name)
	if err != nil {
		return nil, err
	}

	wanted := newConditions(data, strangersEach)
	if problems := wanted.recordRows(table.Rows, idColumn, scoreColumn); len(problems) > 0 {
		if likely, found := likelyStrangers(data, len(table.Rows)); found && likely != strangersEach {
			problems = append(problems, fmt.Sprintf("The file has as many rows as the inputs with %s for each sentence, not %d: give that number of strangers.",
				report.Plural(likely, "stranger"), strangersEach))
		}
		return nil, fault.Invalid.Errorf("%s does not hold one score for each of the %s. Mend it and send it again:\n%s",
			opts.Name, report.Plural(len(wanted.inputs), "input"), strings.Join(problems, "\n"))
	}
	return &ExternalScores{wanted}, nil
}

// likelyStrangers finds the number of strangers for each sentence that makes so many inputs.
func likelyStrangers(data *dataset.Dataset, inputs int) (each int, found bool) {
	extra, sentences := inputs-len(newConditions(data, 0).inputs), max(1, len(data.Sentences))
	return extra / sentences, extra >= 0 && extra%sentences == 0
}

func findScoreColumns(table *tabular.Table, name string) (id, score int, err error) {
	if table.Header == nil && len(table.Rows) > 0 && len(table.Rows[0].Cells) == 2 {
		return 0, 1, nil
	}
	// The list of inputs comes with an empty score column, and people add their own beside it.
	filled := slices.DeleteFunc(slices.Clone(scoreHeadings), func(heading string) bool {
		column := table.Column(heading)
		return column < 0 || !slices.ContainsFunc(table.Rows, func(row tabular.Row) bool { return strings.TrimSpace(row.Cell(column)) != "" })
	})
	switch id = table.Column("id"); {
	case id < 0 || len(filled) == 0:
		return 0, 0, fault.Invalid.Errorf("%s needs a column named id and a filled one named score: add the scores to the list of inputs, and keep its ids", name)
	case len(filled) > 1 && filled[0] != "score":
		return 0, 0, fault.Invalid.Errorf("%s has both %s and %s: rename the one to use to score", name, filled[0], filled[1])
	}
	return id, table.Column(filled[0]), nil
}

// recordRows takes the scores of a table, and returns a line for each kind of problem in it.
func (c *conditions) recordRows(rows []tabular.Row, idColumn, scoreColumn int) (problems []string) {
	positions := make(map[string]int, len(c.inputs))
	for at, input := range c.inputs {
		positions[inputID(c.data, input)] = at
	}
	lines := make([]int, len(c.inputs))
	var malformed, unknown, repeated, unusable, missing rowList
	for _, row := range rows {
		id, cell := strings.TrimSpace(row.Cell(idColumn)), row.Cell(scoreColumn)
		at, known := positions[strings.ToLower(id)]
		score, err := tabular.ParseNumber(cell)
		switch {
		case row.Problem != "":
			malformed.add("line %d (%s)", row.Line, row.Problem)
		case !known:
			unknown.add("line %d (%q)", row.Line, tabular.Excerpt(id))
		case lines[at] != 0:
			repeated.add("line %d (%s, first on line %d)", row.Line, id, lines[at])
		case err != nil || math.IsNaN(score) || score < 0 || score > 1:
			lines[at] = row.Line
			unusable.add("line %d (%q)", row.Line, tabular.Excerpt(cell))
		default:
			lines[at], c.scores[at] = row.Line, score
		}
	}
	for at, line := range lines {
		if line == 0 {
			missing.add("%s", inputID(c.data, c.inputs[at]))
		}
	}
	return slices.Concat(
		malformed.describe("Cannot be split into cells"),
		unknown.describe("Not an input of this dataset"),
		repeated.describe("Repeated"),
		unusable.describe("Not a number from 0 to 1"),
		missing.describe("Missing"),
	)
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
	line := fmt.Sprintf("%s, %s: %s", problem, report.Plural(l.count, "row"), strings.Join(l.first, ", "))
	if l.count > rowsNamed {
		line += fmt.Sprintf(" and %s more", report.Count(l.count-rowsNamed))
	}
	return []string{line + "."}
}

// Report gives the same report as for a model that we run.
func (e *ExternalScores) Report(threshold float64) (*report.Report, metrics.Scores, error) {
	if err := runs.CheckThreshold(threshold); err != nil {
		return nil, metrics.Scores{}, err
	}
	scores, err := e.wanted.byPair()
	if err != nil {
		return nil, metrics.Scores{}, err
	}
	return report.Build(report.Source{
		Data: e.wanted.data, Scores: scores, Threshold: threshold,
		Provenance: report.Provenance{Info: externalInfo, Inputs: len(e.wanted.inputs)},
	}), scores, nil
}

// ExternalRun says whose scores were uploaded.
type ExternalRun struct {
	DatasetID string
	Threshold *float64 // nil takes the version's own
	// VersionID is a version that is scored elsewhere. If it is empty, NewVersion describes one to add.
	VersionID  string
	NewVersion runs.NewVersion
}

// SubmitScores stores uploaded scores as a finished run.
func (q *Queue) SubmitScores(ctx context.Context, request ExternalRun, scores *ExternalScores) (run *runs.Run, err error) {
	version := &runs.Version{}
	if request.VersionID != "" {
		if version, err = q.catalog.FindVersion(ctx, request.VersionID); err != nil {
			return nil, err
		}
		if version.Runner != runs.RunnerExternal {
			return nil, fault.Invalid.Errorf("%s is scored here: start a run of it, or give these scores another model's name", version.Label())
		}
	}
	result, _, err := scores.Report(version.ThresholdOr(request.Threshold))
	if err != nil {
		return nil, err
	}
	err = q.catalog.Change(ctx, func(tx runs.Tx) error {
		if request.VersionID == "" {
			if version, err = tx.CreateExternalVersion(request.NewVersion); err != nil {
				return err
			}
		}
		if run, err = tx.CreateRun(version, request.DatasetID, request.Threshold); err != nil {
			return err
		}
		all := scorer.Shard{Inputs: scores.wanted.inputs, Work: int64(len(scores.wanted.inputs))}
		if err := tx.ReplaceShards(run, []scorer.Shard{all}); err != nil {
			return err
		}
		if _, err := tx.StoreScores(run, 0, all, scores.wanted.scores); err != nil {
			return err
		}
		run.Scoring, run.Strangers = externalInfo, scores.wanted.strangersEach
		if err := tx.Complete(run, result); err != nil {
			return err
		}
		return tx.SaveRun(run)
	})
	return run, err
}
