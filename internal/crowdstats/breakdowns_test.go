package crowdstats

import (
	"cmp"
	"fmt"
	"testing"
)

type referenceBreakdowns struct {
	Stints []struct {
		Condition, Worker string
		Seconds           *float64
		Pay, Bonus        *int
	}
	Costs     map[string]Cost
	TotalCost *Cost `json:"total_cost"`
	Depths    []DepthRow
	Inherited map[string]int
	AnswerUse map[string]Estimate `json:"answer_use"`
}

func sameCost(t *testing.T, what string, got, want Cost) {
	t.Helper()
	near(t, what+" cost", &got.Total, &want.Total, 1e-9)
	near(t, what+" bonus", got.Bonus, want.Bonus, 1e-9)
	near(t, what+" cost of one", got.PerUseful, want.PerUseful, 1e-9)
	near(t, what+" wage", got.HourlyWage, want.HourlyWage, 1e-9)
	near(t, what+" median wage", got.MedianWage, want.MedianWage, 1e-9)
	if got.Unjudged != want.Unjudged {
		t.Errorf("%s has %d unjudged, want %d", what, got.Unjudged, want.Unjudged)
	}
}

func TestDepthAnswersAndCostAgreeWithPython(t *testing.T) {
	var depths, inherited, uses, costs int
	for _, want := range readCases[referenceStudy](t, "studies.jsonl.gz") {
		t.Run(want.Name, func(t *testing.T) {
			got := must(Analyze(want.study(), Options{Baseline: "base"})).Breakdowns
			if len(got.Depths) != len(want.Depths) || len(got.AnswerUse) != len(want.AnswerUse) ||
				len(got.Costs) != len(want.Costs) {
				t.Fatalf("got %+v, want %+v", got, want.referenceBreakdowns)
			}
			for i, row := range got.Depths {
				step, what := want.Depths[i], fmt.Sprint(row.Condition, " at depth ", row.Depth)
				if depths++; row.Condition != step.Condition || row.Depth != step.Depth || row.Paraphrases != step.Paraphrases {
					t.Errorf("got %+v, want %+v", row, step)
				}
				sameEstimate(t, what+" correct", *cmp.Or(row.Correct, &Estimate{}), *cmp.Or(step.Correct, &Estimate{}))
				sameEstimate(t, what+" PINC", *cmp.Or(row.PINC, &Estimate{}), *cmp.Or(step.PINC, &Estimate{}))
			}
			for _, row := range got.Workers {
				if inherited += row.Inherited; row.Inherited != want.Inherited[row.Worker] {
					t.Errorf("%s inherited %d errors, want %d", row.Worker, row.Inherited, want.Inherited[row.Worker])
				}
			}
			for _, use := range got.AnswerUse {
				uses += *use.Count
				sameEstimate(t, use.Condition+" use of the answer", use.Estimate, want.AnswerUse[use.Condition])
			}
			for _, cost := range got.Costs {
				costs++
				sameCost(t, cost.Condition, cost, want.Costs[cost.Condition])
			}
			sameCost(t, "the whole", *cmp.Or(got.TotalCost, &Cost{}), *cmp.Or(want.TotalCost, &Cost{}))
		})
	}
	if min(depths, inherited, uses, costs) < 3 {
		t.Errorf("the studies have only %d depths, %d inherited errors, %d uses of an answer and %d costs",
			depths, inherited, uses, costs)
	}
}
