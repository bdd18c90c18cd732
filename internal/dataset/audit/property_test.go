package audit

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func drawAudit(t *rapid.T) *Audit {
	sentence := rapid.IntRange(0, 7)
	return New(numbered(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) [3]int {
		return [3]int{sentence.Draw(t, "a"), sentence.Draw(t, "b"), rapid.IntRange(-1, 1).Draw(t, "label")}
	}), 1, 25).Draw(t, "rows")))
}

func TestEveryCountMatchesItsExamples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawAudit(t)
		r, match := a.Report(), a.Against(drawAudit(t))
		want := map[Query]int{
			{Kind: KindSelfPairs}: r.Duplicates.SelfPairs, {Kind: KindConflicts}: r.Conflicts.Rows,
			{Kind: KindSharedPairs}: *match.Pairs.Count, {Kind: KindContradicted}: match.Contradicted,
			{Kind: KindSharedSentences}: *match.Touched.Count,
		}
		for _, repeats := range r.Repeats {
			want[Query{Kind: KindRepeats, Position: repeats.Position}] = repeats.Pairs
			for _, most := range repeats.Most {
				want[Query{Kind: KindRepeats, Position: repeats.Position, Sentence: most.Sentence}] = most.Pairs
			}
		}
		for _, signal := range r.Bias.Signals {
			for _, band := range signal.Paraphrases {
				want[Query{Kind: signal.Key, Band: band.Name}] = band.Share.Total
			}
		}
		for query, count := range want {
			if found, err := a.Select(query, match); err != nil || len(found.Page(0, 100)) != count {
				t.Fatalf("%+v lists %d rows for a count of %d: %v", query, len(found.Rows), count, err)
			}
		}

		examples := a.FirstExamples(1)
		for _, finding := range r.Findings {
			if (finding.Examples.Kind != "") != (len(examples[finding.Key]) == 1) {
				t.Fatalf("%+v has the examples %v", finding, examples[finding.Key])
			}
		}
		if _, err := json.Marshal(r); err != nil { // as it would on NaN
			t.Fatal(err)
		}
		check(t, r.WriteText(io.Discard, "", examples, []Comparison{match.Comparison("other", 1)}))
	})
}

func TestWithoutBothLabelsBiasIsUndefined(t *testing.T) {
	for reason, rows := range map[string][][3]int{
		"no pair of two different sentences is labelled": {{0, 1, -1}, {2, 2, 1}},
		"have the same label":                            {{0, 1, 0}, {0, 2, 0}, {2, 2, 1}},
	} {
		r := New(numbered(rows)).Report()
		if r.Bias.Verdict != Undefined || r.Bias.Signals[0].AUC != nil || !strings.Contains(r.Findings[0].Text, reason) {
			t.Errorf("%v: %+v", rows, r.Findings[0])
		}
	}
}
