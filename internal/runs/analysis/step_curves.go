package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// StepCurves is one figure on one dataset, by step, for the training jobs of a model.
type StepCurves struct {
	Datasets []runs.Dataset `json:"-"` // those that a checkpoint was run on, the most used first
	Dataset  *runs.Dataset  `json:"dataset"`
	Figures  []metrics.Key  `json:"-"` // those that any checkpoint has there
	Figure   metrics.Key    `json:"figure"`
	HeldOut  bool           `json:"held_out" doc:"Some values are held-out ones, as their threshold was fitted on these pairs"`
	Lines    []StepLine     `json:"lines" doc:"In the order in which they began"`
}

// StepLine is a training job, or several that differ only by seed.
type StepLine struct {
	Name   string            `json:"name"`
	Jobs   []string          `json:"jobs"`
	Seeds  []string          `json:"seeds"`
	Params map[string]string `json:"params" doc:"Those that its jobs share"`
	Points []StepPoint       `json:"points"`
	// Newest is the run of its newest checkpoint.
	Newest *runs.Run `json:"-"`
}

// StepPoint is a figure at one step.
type StepPoint struct {
	Step  int      `json:"step"`
	Value float64  `json:"value" doc:"The mean, if several seeds have this step"`
	Low   *float64 `json:"low" doc:"The least among the seeds. For a line of one job, the start of its 95% interval"`
	High  *float64 `json:"high"`
	Runs  []string `json:"runs" doc:"One for each seed that has this step"`
}

// Best returns the line's best point among those that the most seeds share, since one seed alone may be lucky.
func (l StepLine) Best(figure metrics.Key) StepPoint {
	return slices.MaxFunc(l.Points, func(a, b StepPoint) int {
		return cmp.Or(len(a.Runs)-len(b.Runs), CompareValues(figure, a.Value, b.Value))
	})
}

// Last returns its point at the highest step.
func (l StepLine) Last() StepPoint { return l.Points[len(l.Points)-1] }

// CompareValues is positive if a is the better value of a figure.
func CompareValues(figure metrics.Key, a, b float64) int {
	if figure.HigherIsBetter() {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// StepCurves gathers the runs of a model's checkpoints. An empty dataset or figure takes the most used, and accuracy.
func (a *Analyst) StepCurves(ctx context.Context, modelID, datasetID string, figure metrics.Key) (StepCurves, error) {
	curves := StepCurves{Lines: []StepLine{}}
	if figure != "" && figure.Metric() == nil {
		return curves, fault.Invalid.Errorf("%.40q is no figure: choose from %s", figure, metrics.All())
	}
	all, _, err := a.catalog.FindRuns(ctx, runs.RunFilter{ModelID: modelID, LatestDone: true})
	if err != nil {
		return curves, err
	}
	all = slices.DeleteFunc(all, func(run runs.Run) bool { return run.Version.Checkpoint() == nil })
	curves.Datasets = datasetsByUse(all, func(a, b runs.Dataset) int { return a.CreatedAt.Compare(b.CreatedAt) })
	if datasetID != "" {
		if curves.Dataset, err = a.catalog.FindDataset(ctx, datasetID); err != nil {
			return curves, err
		}
	} else if len(all) > 0 {
		curves.Dataset = &curves.Datasets[0]
	}
	all = slices.DeleteFunc(all, func(run runs.Run) bool { return run.DatasetID != curves.Dataset.ID })
	curves.Figures = slices.DeleteFunc(metrics.All().Keys(), func(key metrics.Key) bool {
		return !slices.ContainsFunc(all, func(run runs.Run) bool { return run.Summary.Model.Metrics[key] != nil })
	})
	if curves.Figure = cmp.Or(figure, metrics.Accuracy); figure == "" && len(curves.Figures) > 0 &&
		!slices.Contains(curves.Figures, metrics.Accuracy) {
		curves.Figure = curves.Figures[0]
	}
	all = slices.DeleteFunc(all, func(run runs.Run) bool { return run.Summary.Model.Metrics[curves.Figure] == nil })
	curves.HeldOut = slices.ContainsFunc(all, func(run runs.Run) bool {
		return run.Summary.Model.Flattered(curves.Figure) != nil
	})
	for _, band := range bandsOf(jobsOf(all, curves.Figure), curves.Figure) {
		curves.Lines = append(curves.Lines, newStepLine(band, curves.Figure))
	}
	nameLines(curves.Lines, curves.Figure)
	return curves, nil
}

// job is the runs of a training job's checkpoints that were measured alike, the newest version last.
type job []runs.Run

func (j job) newest() *runs.Run { return &j[len(j)-1] }

// measuring says what, besides the weights, changes a run's figure. It is empty for a plain run.
func measuring(run *runs.Run, figure metrics.Key) string {
	if chosen := run.Conditions.For(figure); chosen.Condition != nil && chosen.Amount > 0 {
		return strings.TrimSpace(run.Reduced() + " " + chosen.String())
	}
	return run.Reduced()
}

func jobsOf(all []runs.Run, figure metrics.Key) (jobs []job) {
	slices.SortFunc(all, func(a, b runs.Run) int { return a.Version.Number - b.Version.Number })
	places := map[[3]string]int{}
	for _, run := range all {
		at := run.Version.Checkpoint()
		key := [3]string{at.Job, at.Seed, measuring(&run, figure)}
		if _, seen := places[key]; !seen {
			places[key], jobs = len(jobs), append(jobs, nil)
		}
		jobs[places[key]] = append(jobs[places[key]], run)
	}
	return jobs
}

// bandsOf joins the jobs that differ only by seed. A seed that was trained again is another experiment.
func bandsOf(jobs []job, figure metrics.Key) (bands [][]job) {
	for _, next := range jobs {
		run := next.newest()
		at := slices.IndexFunc(bands, func(band []job) bool {
			first := band[0].newest()
			return sameSettings(first.Version, run.Version) && measuring(first, figure) == measuring(run, figure) &&
				!slices.ContainsFunc(band, func(member job) bool {
					theirs, ours := member.newest().Version.Checkpoint().Seed, run.Version.Checkpoint().Seed
					return theirs == ours || theirs == "" || ours == ""
				})
		})
		if at < 0 {
			at, bands = len(bands), append(bands, nil)
		}
		bands[at] = append(bands[at], next)
	}
	return bands
}

func sameSettings(a, b runs.Version) bool {
	a.Params, b.Params = jobParams(a), jobParams(b)
	return sameButForSeed(a, b)
}

func jobParams(version runs.Version) map[string]string {
	params := withoutSeed(version)
	delete(params, runs.ParamStep)
	return params
}

func newStepLine(band []job, figure metrics.Key) StepLine {
	line := StepLine{Params: jobParams(band[0].newest().Version), Seeds: []string{}, Newest: band[len(band)-1].newest()}
	atStep := map[int][]runs.Run{}
	for _, member := range band {
		at, own := member.newest().Version.Checkpoint(), map[int]runs.Run{}
		if line.Jobs = append(line.Jobs, at.Job); at.Seed != "" {
			line.Seeds = append(line.Seeds, at.Seed)
		}
		for _, run := range member { // a step that was trained again, after a crash, counts as its newest version
			own[run.Version.Checkpoint().Step] = run
		}
		for step, run := range own {
			atStep[step] = append(atStep[step], run)
		}
	}
	for _, step := range slices.Sorted(maps.Keys(atStep)) {
		point, values := StepPoint{Step: step}, []float64{}
		for _, run := range atStep[step] {
			found := cmp.Or(run.Summary.Model.Flattered(figure), run.Summary.Model.Metrics[figure])
			point.Runs, values = append(point.Runs, run.ID), append(values, found.Value)
			point.Value, point.Low, point.High = point.Value+found.Value/float64(len(atStep[step])), found.Low, found.High
		}
		if len(band) > 1 {
			point.Low, point.High = new(slices.Min(values)), new(slices.Max(values))
		}
		line.Points = append(line.Points, point)
	}
	return line
}

// namingParams is the most parameters that a line is named by. With more, its job's name is the easier to read.
const namingParams = 3

// nameLines names each line by the parameters that tell the lines apart, or else by its job.
func nameLines(lines []StepLine, figure metrics.Key) {
	taken := map[string]int{}
	for i := range lines {
		line := &lines[i]
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(line.Params)) {
			if slices.ContainsFunc(lines, func(other StepLine) bool { return other.Params[name] != line.Params[name] }) {
				parts = append(parts, name+"="+line.Params[name])
			}
		}
		if len(parts) == 0 || len(parts) > namingParams || taken[strings.Join(parts, ", ")] > 0 {
			parts = []string{line.Jobs[0]}
		}
		taken[strings.Join(parts, ", ")]++
		if how := measuring(line.Newest, figure); slices.ContainsFunc(lines, func(other StepLine) bool {
			return how != "" && measuring(other.Newest, figure) != how
		}) {
			parts = append(parts, how)
		} else if reduced := line.Newest.Reduced(); reduced != "" {
			parts = append(parts, reduced)
		}
		if line.Name = strings.Join(parts, ", "); len(line.Jobs) > 1 {
			line.Name += " (" + prose.Plural(len(line.Jobs), "seed") + ")"
		}
		if slices.ContainsFunc(lines[:i], func(other StepLine) bool { return other.Name == line.Name }) {
			line.Name += fmt.Sprintf(" #%d", i+1)
		}
	}
}
