package explore

import (
	"fmt"
	"slices"
	"testing"

	"parascope/internal/metrics"
)

func TestMistakesBlameWordsOnlyWhereTheyDiffer(t *testing.T) {
	// Sentences with all, half and none of their distinct words in common.
	partners := map[int]string{100: "c b a", 50: "a b d", 0: "d e f"}
	type pairs struct {
		count, shared int
		label         metrics.Label
		score         float64
	}
	for name, c := range map[string]struct {
		pairs []pairs
		want  []string
	}{
		"both ways, the commoner first": {[]pairs{{5, 100, 0, 0.9}, {5, 0, 0, 0.1}, {6, 0, 1, 0.1}, {5, 50, 1, 0.9}},
			[]string{
				"The model misses 6 of 11 paraphrases. Different wording seems to mislead it: " +
					"those pairs have 0% of their words in common on average, against 50% in those that it finds.",
				"The model accepts 5 of 10 non-paraphrases. Shared words seem to mislead it: " +
					"those pairs have 100% of their words in common on average, against 0% in those that it rejects.",
			}},
		"nothing to compare with": {[]pairs{{5, 100, 0, 0.9}, {5, 50, 1, 0.5}}, []string{
			"The model accepts 5 of 5 non-paraphrases. Shared words seem to mislead it: " +
				"those pairs have 100% of their words in common on average.",
			"The model misses 5 of 5 paraphrases.",
		}},
		"mostly wrong, on pairs that all share their words": {[]pairs{{20, 100, 0, 0.9}, {5, 100, 0, 0.1}}, []string{
			"The model accepts 20 of 25 non-paraphrases. Shared words seem to mislead it: " +
				"those pairs have 100% of their words in common on average.",
		}},
		"as many words either way": {[]pairs{{9, 100, 0, 0.9}, {9, 100, 0, 0.1}},
			[]string{"The model accepts 9 of 18 non-paraphrases."}},
		"within chance": {[]pairs{{4, 100, 0, 0.9}, {2, 0, 0, 0.9}, {2, 100, 0, 0.1}, {4, 0, 0, 0.1}},
			[]string{"The model accepts 6 of 12 non-paraphrases."}},
		"too few": {[]pairs{{4, 100, 0, 0.9}, {9, 0, 0, 0.1}},
			[]string{"The model accepts 4 of 13 non-paraphrases."}},
		"none": {[]pairs{{3, 100, 1, 0.9}, {3, 0, 0, 0.1}}, nil},
	} {
		var rows [][]string
		side := metrics.Side{Threshold: 0.5}
		for _, group := range c.pairs {
			for range group.count {
				rows = append(rows, []string{"a b c", partners[group.shared], fmt.Sprint(int(group.label))})
				side.Scores.Pairs = append(side.Scores.Pairs, metrics.Pair{Label: group.label, Original: group.score})
			}
		}
		var got []string
		for _, mistake := range NewIndex(readPairs(t, "pairs.csv", nil, rows...)).Mistakes(side) {
			got = append(got, mistake.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
