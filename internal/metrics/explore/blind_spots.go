package explore

import (
	"fmt"

	"parascope/internal/base/prose"
	"parascope/internal/condition/edits"
	"parascope/internal/metrics"
)

// BlindSpot is a kind of difference between two sentences that goes with the model's false accepts.
type BlindSpot struct {
	Kind     string          `json:"kind" enum:"negation,number,name"`
	Accepted *metrics.Figure `json:"accepted" doc:"Among the non-paraphrases that differ in this way"`
	Others   *metrics.Figure `json:"others" doc:"Among the other non-paraphrases"`
	Text     string          `json:"text"`
}

// BlindSpots finds the kinds of difference with which non-paraphrases are accepted clearly more often than without, or
// clearly more often than not.
func (ix *Index) BlindSpots(side metrics.Side) []BlindSpot {
	kinds := [...]string{"negation", "number", "name"}
	var accepted, total [len(kinds)][2]int // without the difference, and with it
	for _, pair := range side.Scores.Pairs {
		if pair.Label != metrics.NotParaphrase {
			continue
		}
		differs := edits.Compare(ix.data.Sentences[pair.A], ix.data.Sentences[pair.B])
		for kind, has := range [...]bool{differs.Negation, differs.Number, differs.Name} {
			total[kind][bit(has)]++
			accepted[kind][bit(has)] += int(bit(pair.Original > side.Threshold))
		}
	}
	found := []BlindSpot{}
	for kind, name := range kinds {
		with, without := metrics.Share(accepted[kind][1], total[kind][1]), metrics.Share(accepted[kind][0], total[kind][0])
		if with == nil || *with.Count < fewestToCompare {
			continue
		}
		text := fmt.Sprintf("It overlooks a %s: it accepts %s of the %s that differ in one", name,
			prose.Count(*with.Count), prose.Plural(with.Total, "non-paraphrase"))
		if without != nil && *with.Low > *without.High {
			text += fmt.Sprintf(", against %.0f%% of the others", 100*without.Value)
		} else if *with.Low <= 0.5 {
			continue
		}
		found = append(found, BlindSpot{name, with, without, text + "."})
	}
	return found
}
