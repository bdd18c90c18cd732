package analysis

import (
	"cmp"
	"context"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

// maxRanked bounds a leaderboard, since every two of its runs are tested against each other.
const maxRanked = 20

// Ranked lists the metrics that a leaderboard can rank by.
func Ranked() metrics.List {
	return metrics.All().Where(func(m *metrics.Metric) bool { return m.Ranked })
}

// Place is a run on a leaderboard.
type Place struct {
	metrics.Rank
	Run runs.Run
}

// Board is a leaderboard.
type Board struct {
	Places  []Place
	LeftOut int // versions that have a run on the dataset, and no place
	// Strangers is the number that the runs behind its ranking figures share, of the StrangerChoices that runs have.
	Strangers       int
	StrangerChoices []int
	Disagreement    *Disagreement // nil if accuracy and ranking agree, or the board is by neither
}

// Caution says that the board mixes precisions, if it does.
func (b Board) Caution() string {
	if !slices.ContainsFunc(b.Places, func(p Place) bool { return p.Run.Reduced() != b.Places[0].Run.Reduced() }) {
		return ""
	}
	return "The precisions differ, so part of any difference is rounding. " +
		"A version is ranked by a run in int8 or fp16 only while it has none in fp32."
}

// Board makes a leaderboard. For a ranking figure it takes only the runs with one number of strangers:
// if none is given, the number that most versions have.
func (a *Analyst) Board(
	ctx context.Context, data *runs.Dataset, key metrics.Key, strangers *int,
) (board Board, err error) {
	if all := Ranked().Keys(); !slices.Contains(all, key) {
		return board, fault.Invalid.Errorf("cannot rank by %q: choose one of %v", key, all)
	}
	latest, total, err := a.catalog.FindRuns(ctx, runs.RunFilter{DatasetID: data.ID, LatestDone: true})
	if err != nil {
		return board, err
	}
	entrants := latest
	if key == metrics.Accuracy || key.OfRanking() {
		alike, err := a.rankedAlike(ctx, data, strangers, &board)
		if err != nil {
			return board, err
		}
		against := metrics.QueryKeys
		if key.OfRanking() {
			entrants, against = alike, []metrics.Key{key}
		}
		board.Disagreement = findDisagreement(bestFirst(latest, metrics.Accuracy), alike, against)
	}

	entrants = bestFirst(entrants, key)
	sides := make([]metrics.Side, min(len(entrants), maxRanked))
	for i := range sides {
		if sides[i], err = (View{Run: &entrants[i], Threshold: entrants[i].Threshold, analyst: a}).Side(ctx); err != nil {
			return board, err
		}
	}
	for _, rank := range metrics.Leaderboard(sides, key) {
		board.Places = append(board.Places, Place{rank, entrants[rank.Index]})
	}
	board.LeftOut = total - len(board.Places)
	return board, nil
}

// rankedAlike settles the board's number of strangers, and returns each version's newest run with so many.
// Unless told the number, it passes over one with which no query qualifies.
func (a *Analyst) rankedAlike(
	ctx context.Context, data *runs.Dataset, strangers *int, board *Board,
) (alike []runs.Run, err error) {
	numbers, err := a.catalog.FindAmounts(ctx, data.ID, metrics.Strangers)
	if err != nil {
		return nil, err
	}
	if board.StrangerChoices = slices.Sorted(slices.Values(numbers)); strangers != nil {
		numbers = []int{*strangers}
	}
	for _, board.Strangers = range numbers {
		filter := runs.RunFilter{
			DatasetID: data.ID, Amounts: condition.Choice{metrics.Strangers: board.Strangers}, LatestDone: true,
		}
		if alike, _, err = a.catalog.FindRuns(ctx, filter); err != nil {
			return nil, err
		}
		if len(bestFirst(alike, metrics.MRR)) > 0 {
			break
		}
	}
	return alike, nil
}

// bestFirst returns the runs that have a figure, in its order.
func bestFirst(all []runs.Run, key metrics.Key) []runs.Run {
	having := slices.DeleteFunc(slices.Clone(all), func(run runs.Run) bool {
		return run.Summary.Model.Metrics[key] == nil
	})
	slices.SortStableFunc(having, func(a, b runs.Run) int {
		if key.HigherIsBetter() {
			a, b = b, a
		}
		return cmp.Compare(a.Summary.Model.Metrics[key].Value, b.Summary.Model.Metrics[key].Value)
	})
	return having
}
