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

func pairCounts(name string, verdicts studydata.Tally) PairCounts {
	return PairCounts{name, verdicts[studydata.Yes], verdicts[studydata.No], verdicts[studydata.Unjudged]}
}

// CountPairs says what a dataset made of the study would hold, for each condition and in all.
func (c *Catalog) CountPairs(ctx context.Context, study *Study) (conditions []PairCounts, total PairCounts, err error) {
	rows, err := c.LoadIncluded(ctx, study)
	if err != nil {
		return nil, total, err
	}
	var all studydata.Tally
	byCondition := map[string]studydata.Tally{}
	for _, p := range rows.Paraphrases {
		own, verdict := byCondition[p.Condition], p.Decided().Correct
		own[verdict]++
		all[verdict]++
		byCondition[p.Condition] = own
	}
	for _, condition := range rows.Conditions {
		conditions = append(conditions, pairCounts(condition.Name, byCondition[condition.Name]))
	}
	return conditions, pairCounts("", all), nil
}
