package analysis

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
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
	Run  runs.Run
	Cost *report.Cost // nil if it was never measured
}

// Board is the leaderboard of a dataset by one figure.
type Board struct {
	Dataset *runs.Dataset
	Figure  *metrics.Metric
	Places  []Place
	LeftOut int // versions that have a run on the dataset, and no place
	// Strangers is the number that the runs behind its ranking figures share, of the StrangerChoices that runs have.
	Strangers       int
	StrangerChoices []int
	Disagreement    *Disagreement // nil if accuracy and ranking agree, or the board is by neither
}

// Leaders counts the runs that the tests cannot keep from first place.
func (b Board) Leaders() (count int) {
	for _, place := range b.Places {
		if place.Best == 1 {
			count++
		}
	}
	return count
}

// ByHeldOut says whether any run is ranked by a held-out figure.
func (b Board) ByHeldOut() bool {
	return slices.ContainsFunc(b.Places, func(p Place) bool { return p.Run.Summary.Model.Flattered(b.Figure.Key) != nil })
}

// Caution says that the board mixes precisions, if it does.
func (b Board) Caution() string {
	if !slices.ContainsFunc(b.Places, func(p Place) bool { return p.Run.Reduced() != b.Places[0].Run.Reduced() }) {
		return ""
	}
	return "The precisions differ, so part of any difference is rounding. " +
		"A version is ranked by a run in int8 or fp16 only while it has none in fp32."
}

// Board ranks the runs on a dataset. Without a figure it takes the first that the dataset can have. For a ranking
// figure it takes only the runs with one number of strangers: if none is given, the number that most versions have.
func (a *Analyst) Board(ctx context.Context, datasetID string, key metrics.Key, strangers string) (b Board, err error) {
	asked, err := condition.ParseChoice(url.Values{metrics.Strangers: {strangers}}.Get)
	if err != nil {
		return b, err
	}
	if b.Dataset, err = a.catalog.FindDataset(ctx, datasetID); err != nil {
		return b, err
	}
	if b.Figure, err = rankedBy(b.Dataset, key); err != nil {
		return b, err
	}
	key = b.Figure.Key
	latest, total, err := a.catalog.FindRuns(ctx, runs.RunFilter{DatasetID: datasetID, LatestDone: true})
	if err != nil {
		return b, err
	}
	entrants := latest
	if key == metrics.Accuracy || key == metrics.AveragePrecision || key.OfRanking() {
		numbers, err := a.catalog.FindAmounts(ctx, datasetID, metrics.Strangers)
		if err != nil {
			return b, err
		}
		if b.StrangerChoices = slices.Sorted(slices.Values(numbers)); strangers != "" {
			numbers = []int{asked[metrics.Strangers]}
		}
		alike, err := a.settleStrangers(ctx, &b, numbers)
		if err != nil {
			return b, err
		}
		against := metrics.QueryKeys
		if key.OfRanking() {
			entrants, against = alike, []metrics.Key{key}
		}
		b.Disagreement = findDisagreement(bestFirst(latest, metrics.Accuracy), alike, against)
	}
	entrants = bestFirst(entrants, key)
	sides, err := a.sides(ctx, b.Figure.NeedsThreshold, entrants[:min(len(entrants), maxRanked)]...)
	for _, rank := range metrics.Leaderboard(sides, key) {
		cost, err := a.Cost(ctx, &entrants[rank.Index])
		if err != nil {
			return b, err
		}
		b.Places = append(b.Places, Place{rank, entrants[rank.Index], cost})
	}
	b.LeftOut = total - len(b.Places)
	return b, err
}

func rankedBy(record *runs.Dataset, key metrics.Key) (*metrics.Metric, error) {
	if record.Unlabelled == record.Pairs {
		key = cmp.Or(key, metrics.ReverseFlips)
	}
	if !record.HasBothLabels() {
		key = cmp.Or(key, metrics.Accuracy)
	}
	if key = cmp.Or(key, metrics.AveragePrecision); !slices.Contains(Ranked(), key.Metric()) {
		return nil, fault.Invalid.Errorf("cannot rank by %q: choose one of %v", key, Ranked().Keys())
	}
	return key.Metric(), nil
}

// settleStrangers gives the board the first of these numbers with which a query qualifies, or else the last. It
// returns each version's newest run with so many.
func (a *Analyst) settleStrangers(ctx context.Context, b *Board, numbers []int) (alike []runs.Run, err error) {
	for _, b.Strangers = range numbers {
		alike, _, err = a.catalog.FindRuns(ctx, runs.RunFilter{
			DatasetID: b.Dataset.ID, Amounts: condition.Choice{metrics.Strangers: b.Strangers}, LatestDone: true,
		})
		if err != nil || len(bestFirst(alike, metrics.MRR)) > 0 {
			break
		}
	}
	return alike, err
}

// bestFirst returns the runs that have a figure, in its order.
func bestFirst(all []runs.Run, key metrics.Key) []runs.Run {
	having := slices.DeleteFunc(slices.Clone(all), func(run runs.Run) bool {
		return run.Summary.Model.Fair(key) == nil
	})
	slices.SortStableFunc(having, func(a, b runs.Run) int {
		return CompareValues(key, b.Summary.Model.Fair(key).Value, a.Summary.Model.Fair(key).Value)
	})
	return having
}

// Disagreement says that ranking orders versions otherwise than accuracy does.
type Disagreement struct {
	Figures []metrics.Key `json:"figures"` // the ranking figures that do
	Text    string        `json:"text"`
	// These are the runs behind the example in the text, with the same strangers.
	MoreAccurate string `json:"more_accurate_run"`
	BetterRanked string `json:"better_ranked_run"`
}

// findDisagreement looks for two versions that change places, and takes the most accurate two as its example.
func findDisagreement(byAccuracy, ranked []runs.Run, keys []metrics.Key) (found *Disagreement) {
	rankedRun := map[string]*runs.Run{}
	for i, run := range ranked {
		rankedRun[run.VersionID] = &ranked[i]
	}
	var names []string
	for _, key := range keys {
		ahead, behind := firstReversal(byAccuracy, rankedRun, key)
		if ahead == nil {
			continue
		}
		name := key.Metric().InSentence()
		if found == nil {
			first, second := rankedRun[ahead.VersionID], rankedRun[behind.VersionID]
			found = &Disagreement{MoreAccurate: first.ID, BetterRanked: second.ID,
				Text: fmt.Sprintf("%s is ahead of %s on accuracy (%s), but behind on %s (%s).",
					ahead.Label(), behind.Label(), versus(ahead, behind, metrics.Accuracy), name, versus(first, second, key))}
		}
		found.Figures, names = append(found.Figures, key), append(names, name)
	}
	if found != nil {
		found.Text = "The order by accuracy disagrees with the order by " + prose.And(names) + ". " + found.Text
	}
	return found
}

func firstReversal(byAccuracy []runs.Run, rankedRun map[string]*runs.Run, key metrics.Key) (ahead, behind *runs.Run) {
	for i := range byAccuracy {
		for j := i + 1; j < len(byAccuracy); j++ {
			ahead, behind = &byAccuracy[i], &byAccuracy[j]
			if leads(ahead, behind, metrics.Accuracy) && leads(rankedRun[behind.VersionID], rankedRun[ahead.VersionID], key) {
				return ahead, behind
			}
		}
	}
	return nil, nil
}

// rounding is how far equal figures may lie apart, having been summed in another order.
const rounding = 1e-12

// leads is false where a run or its figure is missing.
func leads(a, b *runs.Run, key metrics.Key) bool {
	if a == nil || b == nil {
		return false
	}

	ours, theirs := a.Summary.Model.Fair(key), b.Summary.Model.Fair(key)
	return ours != nil && theirs != nil && ours.Value > theirs.Value+rounding
}

func versus(a, b *runs.Run, key metrics.Key) string {
	value := func(run *runs.Run) string { return report.Value(run.Summary.Model.Fair(key)) + run.PrecisionNote() }
	return value(a) + " against " + value(b)
}
