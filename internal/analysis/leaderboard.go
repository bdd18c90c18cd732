package analysis

import (
	"cmp"
	"context"
	"slices"

	"parascope/internal/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// maxRanked bounds a leaderboard, since every two of its runs are tested against each other.
const maxRanked = 20

// RankedKeys lists the figures that a leaderboard can rank by.
var RankedKeys = []metrics.Key{
	metrics.Accuracy, metrics.F1, metrics.AUC, metrics.ReverseFlips, metrics.IdenticalRejected,
	metrics.ParaphraseOverIdentical, metrics.NonParaphraseOverIdentical,
}

// Place is a run on a leaderboard.
type Place struct {
	metrics.Rank
	Run runs.Run
}

// Leaderboard ranks the newest run of each version on a dataset. It also says how many runs it leaves out.
func (a *Analyst) Leaderboard(ctx context.Context, data *runs.Dataset, key metrics.Key) (places []Place, leftOut int, err error) {
	if !slices.Contains(RankedKeys, key) {
		return nil, 0, fault.Invalid.Errorf("cannot rank by %q: choose one of %v", key, RankedKeys)
	}
	latest, total, err := a.catalog.FindRuns(ctx, runs.RunFilter{DatasetID: data.ID, LatestDone: true})
	if err != nil {
		return nil, 0, err
	}
	latest = slices.DeleteFunc(latest, func(run runs.Run) bool { return run.Summary.Model.Metrics[key] == nil })
	slices.SortStableFunc(latest, func(a, b runs.Run) int {
		if key.HigherIsBetter() {
			a, b = b, a
		}
		return cmp.Compare(a.Summary.Model.Metrics[key].Value, b.Summary.Model.Metrics[key].Value)
	})
	sides := make([]metrics.Side, min(len(latest), maxRanked))
	for i := range sides {
		if sides[i], err = (View{Run: &latest[i], Threshold: latest[i].Threshold, analyst: a}).Side(ctx); err != nil {
			return nil, 0, err
		}
	}
	for _, rank := range metrics.Leaderboard(sides, key) {
		places = append(places, Place{rank, latest[rank.Index]})
	}
	return places, total - len(places), nil
}
