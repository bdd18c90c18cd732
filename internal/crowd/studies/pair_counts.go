package studies

import (
	"context"

	"parascope/internal/crowd/studydata"
)

// PairCounts is how many paraphrases have each verdict on their meaning.
type PairCounts struct {
	Name                         string
	Correct, Incorrect, Unjudged int
}

// Judged is the number of labelled pairs.
func (p PairCounts) Judged() int { return p.Correct + p.Incorrect }

func (p *PairCounts) add(verdict studydata.Verdict) {
	switch verdict {
	case studydata.Yes:
		p.Correct++
	case studydata.No:
		p.Incorrect++
	default:
		p.Unjudged++
	}
}

// CountPairs says what a dataset made of the study would hold, for each condition and in all.
func (c *Catalog) CountPairs(ctx context.Context, study *Study) (conditions []PairCounts, total PairCounts, err error) {
	rows, err := c.LoadIncluded(ctx, study)
	if err != nil {
		return nil, total, err
	}
	counts := map[string]*PairCounts{}
	conditions = make([]PairCounts, len(rows.Conditions))
	for i, condition := range rows.Conditions {
		conditions[i].Name, counts[condition.Name] = condition.Name, &conditions[i]
	}
	for i := range rows.Paraphrases {
		verdict := rows.Paraphrases[i].Decided().Correct
		if total.add(verdict); counts[rows.Paraphrases[i].Condition] != nil {
			counts[rows.Paraphrases[i].Condition].add(verdict)
		}
	}
	return conditions, total, nil
}
