package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// EarlierVersion finds the version of a dataset that has a number or, for 0, the one before this. That may be nil.
func (a *Analyst) EarlierVersion(ctx context.Context, record *runs.Dataset, number int) (*runs.Dataset, error) {
	all, err := a.catalog.FindDatasetVersions(ctx, record.SeriesID)
	for _, version := range all {
		if version.Number == number || number == 0 && version.Number < record.Number {
			return &version, nil
		}
	}
	if err == nil && number != 0 {
		err = fault.NotFound.Errorf("%s has no version %d", record.Name, number)
	}
	return nil, err
}

// Diff lists the pairs in which two versions of a dataset differ. The list is shared, so it must not be changed.
func (a *Analyst) Diff(from, to *runs.Dataset) ([]dataset.Change, error) {
	return a.diffs.Get(from.ID+to.ID, to.Pairs, func() ([]dataset.Change, error) {
		earlier, err := a.data(from)
		if err != nil {
			return nil, err
		}
		later, err := a.data(to)
		if err != nil {
			return nil, err
		}
		return dataset.Diff(earlier.Dataset, later.Dataset), nil
	})
}

// Shift is how the leaderboard of one version of a dataset differs from that of another.
type Shift struct {
	Figure   metrics.Key `json:"figure"`
	Headline string      `json:"headline"`
	Rows     []ShiftRow  `json:"models"`
}

// ShiftRow is a model version on both. Only those that have the figure on both have ranks.
type ShiftRow struct {
	Model  string    `json:"model_name"`
	Before *Standing `json:"before"`
	After  *Standing `json:"after"`
}

// Standing is a run's figure, held out where its threshold was fitted on the same pairs.
type Standing struct {
	Run    string          `json:"run"`
	Rank   int             `json:"rank,omitempty"`
	Figure *metrics.Figure `json:"figure"`
}

// Change is the difference in the figure. The row must have both.
func (r ShiftRow) Change() float64 { return r.After.Figure.Value - r.Before.Figure.Value }

// Shift sets the leaderboards of two versions side by side. It tests nothing, since their pairs or labels differ.
func (a *Analyst) Shift(ctx context.Context, from, to *runs.Dataset, key metrics.Key) (shift Shift, err error) {
	figure, err := rankedBy(to, key)
	if err != nil {
		return shift, err
	}
	var sides [2][]runs.Run
	for i, record := range []*runs.Dataset{from, to} {
		if sides[i], _, err = a.catalog.FindRuns(ctx, runs.RunFilter{DatasetID: record.ID, LatestDone: true}); err != nil {
			return shift, err
		}
		sides[i] = bestFirst(sides[i], figure.Key)
	}
	shift = Shift{Figure: figure.Key, Rows: []ShiftRow{}}
	for _, run := range slices.Concat(sides[1], sides[0]) {
		if !slices.ContainsFunc(shift.Rows, func(row ShiftRow) bool { return row.Model == run.Label() }) {
			shift.Rows = append(shift.Rows, ShiftRow{
				run.Label(), standing(run, sides[0], sides[1], figure.Key), standing(run, sides[1], sides[0], figure.Key),
			})
		}
	}
	shift.Headline = shift.describe(figure)
	return shift, nil
}

// standing ranks a model among those of its side that the other side has too. Equal figures share a rank.
func standing(model runs.Run, own, other []runs.Run, key metrics.Key) *Standing {
	like := func(run runs.Run) func(runs.Run) bool {
		return func(each runs.Run) bool { return each.Label() == run.Label() }
	}
	at := slices.IndexFunc(own, like(model))
	if at < 0 {
		return nil
	}
	found := &Standing{Run: own[at].ID, Figure: own[at].Summary.Model.Fair(key)}
	if slices.ContainsFunc(other, like(model)) {
		found.Rank = 1
		for _, ahead := range own[:at] {
			if slices.ContainsFunc(other, like(ahead)) && (leads(&ahead, &own[at], key) || leads(&own[at], &ahead, key)) {
				found.Rank++
			}
		}
	}
	return found
}

func (s Shift) describe(figure *metrics.Metric) string {
	both := slices.DeleteFunc(slices.Clone(s.Rows), func(row ShiftRow) bool {
		return row.Before == nil || row.After == nil
	})
	if len(both) == 0 {
		return fmt.Sprintf("No model has its %s on both versions.", figure.InSentence())
	}
	moved := slices.DeleteFunc(slices.Clone(both), func(row ShiftRow) bool { return row.Before.Rank == row.After.Rank })
	first := slices.MinFunc(both, func(a, b ShiftRow) int { return cmp.Compare(a.Before.Rank, b.Before.Rank) })
	switch {
	case len(both) == 1:
		return fmt.Sprintf("Only %s has its %s on both versions.", first.Model, figure.InSentence())
	case len(moved) == 0:
		return fmt.Sprintf("The order by %s is as it was.", figure.InSentence())
	case first.After.Rank > 1:
		return fmt.Sprintf("%s now leads by %s, in place of %s.", both[0].Model, figure.InSentence(), first.Model)
	}
	return fmt.Sprintf("%s still leads by %s, and %s changed rank.", first.Model, figure.InSentence(),
		prose.Plural(len(moved), "model"))
}
