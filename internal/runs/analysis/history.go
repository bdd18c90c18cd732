package analysis

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/stat"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// History is a model's versions on one dataset.
type History struct {
	Datasets []runs.Dataset // those that the model has runs on, the most used first
	Dataset  *runs.Dataset  // nil if there are none
	Runs     []runs.Run     // the newest of each version, in order of version
	Groups   []SeedGroup
}

// SeedGroup is versions that differ only by their training seed.
type SeedGroup struct {
	Versions []int                   `json:"versions"`
	Seeds    []string                `json:"seeds"`
	Params   map[string]string       `json:"params"` // those that they share
	Spread   map[metrics.Key]*Spread `json:"spread"` // nil where a figure is undefined for any of them
	// Precision is set where their runs are in int8 or fp16. Runs in different precisions are never grouped.
	Precision string `json:"precision,omitempty"`
}

// PrecisionNote is the mark of the group's runs.
func (g SeedGroup) PrecisionNote() string { return report.PrecisionNote(g.Precision) }

// Spread is how a figure varies over seeds. A fitted run counts with its held-out figure.
type Spread struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"standard_deviation"` // of the sample
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
}

// History gathers a model's runs on a dataset. An empty id takes the dataset that most versions were run on.
func (a *Analyst) History(ctx context.Context, modelID, datasetID string) (history History, err error) {
	latest, _, err := a.catalog.FindRuns(ctx, runs.RunFilter{ModelID: modelID, LatestDone: true})
	if err != nil {
		return history, err
	}
	history.Datasets = datasetsByUse(latest, func(a, b runs.Dataset) int { return b.Pairs - a.Pairs })
	switch {
	case datasetID != "":
		if history.Dataset, err = a.catalog.FindDataset(ctx, datasetID); err != nil {
			return history, err
		}
	case len(latest) == 0:
		return history, nil
	default:
		history.Dataset = &history.Datasets[0]
	}
	history.Runs = slices.DeleteFunc(latest, func(run runs.Run) bool { return run.DatasetID != history.Dataset.ID })
	slices.SortFunc(history.Runs, func(a, b runs.Run) int { return cmp.Compare(a.Version.Number, b.Version.Number) })
	history.Groups = groupBySeed(history.Runs)
	return history, nil
}

// datasetsByUse lists the datasets of these runs, the most used first, and those used equally in the order of among.
func datasetsByUse(all []runs.Run, among func(a, b runs.Dataset) int) (datasets []runs.Dataset) {
	uses := map[string]int{}
	for _, run := range all {
		if uses[run.DatasetID]++; uses[run.DatasetID] == 1 {
			datasets = append(datasets, run.Dataset)
		}
	}
	slices.SortStableFunc(datasets, func(a, b runs.Dataset) int { return cmp.Or(uses[b.ID]-uses[a.ID], among(a, b)) })
	return datasets
}

func groupBySeed(all []runs.Run) (groups []SeedGroup) {
	var siblings [][]runs.Run
	for _, run := range all {
		seed, seeded := run.Version.Params[runs.ParamSeed]
		if !seeded {
			continue
		}
		at := slices.IndexFunc(siblings, func(group []runs.Run) bool {
			return sameButForSeed(group[0].Version, run.Version) && group[0].Reduced() == run.Reduced()
		})
		if at < 0 {
			at, siblings = len(siblings), append(siblings, nil)
		}
		// A seed that was trained again counts once, as its newest version.
		others := slices.DeleteFunc(siblings[at], func(other runs.Run) bool {
			return other.Version.Params[runs.ParamSeed] == seed
		})
		siblings[at] = append(others, run)
	}
	for _, members := range siblings {
		if len(members) > 1 {
			groups = append(groups, newSeedGroup(members))
		}
	}
	return groups
}

func sameButForSeed(a, b runs.Version) bool {
	return a.TrainedOn == b.TrainedOn && reflect.DeepEqual(a.Options, b.Options) &&
		maps.Equal(withoutSeed(a), withoutSeed(b))
}

func withoutSeed(version runs.Version) map[string]string {
	params := maps.Clone(version.Params)
	delete(params, runs.ParamSeed)
	delete(params, runs.ParamTrainingJob)
	delete(params, runs.ParamHeldOutHash) // which the seed decides
	return params
}

func newSeedGroup(members []runs.Run) SeedGroup {
	group := SeedGroup{
		Params: withoutSeed(members[0].Version), Spread: map[metrics.Key]*Spread{}, Precision: members[0].Reduced(),
	}
	for _, run := range members {
		group.Versions = append(group.Versions, run.Version.Number)
		group.Seeds = append(group.Seeds, run.Version.Params[runs.ParamSeed])
	}
	for _, key := range metrics.InPaper().Keys() {
		var values []float64
		for _, run := range members {
			if figure := run.Summary.Model.Fair(key); figure != nil {
				values = append(values, figure.Value)
			}
		}
		if group.Spread[key] = nil; len(values) == len(members) {
			mean, deviation := stat.MeanStdDev(values, nil)
			group.Spread[key] = &Spread{mean, deviation, slices.Min(values), slices.Max(values)}
		}
	}
	return group
}
