package analysis

import (
	"fmt"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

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

	ours, theirs := a.Summary.Model.Metrics[key], b.Summary.Model.Metrics[key]
	return ours != nil && theirs != nil && ours.Value > theirs.Value+rounding
}

func versus(a, b *runs.Run, key metrics.Key) string {
	value := func(run *runs.Run) string { return report.Value(run.Summary.Model.Metrics[key]) + run.PrecisionNote() }
	return value(a) + " against " + value(b)
}
