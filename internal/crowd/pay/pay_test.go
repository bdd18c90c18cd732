package pay

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

var testTerms = []Terms{
	{Condition: "match", ParaphraseCents: 5, Bonus: Match, BonusCents: 3},
	{Condition: "novelty", ParaphraseCents: 7, Bonus: Novelty, BonusCents: 2},
	{Condition: "none", ParaphraseCents: 4, Bonus: NoBonus, BonusCents: 9},
}

func wrote(condition, original, worker, text string) studydata.Paraphrase {
	return studydata.Paraphrase{
		Condition: condition, Original: original, Prompt: "shown to " + worker, Worker: worker, Text: text,
	}
}

func TestBonusesCountOnlyOtherWorkersOfTheSameConditionAndOriginal(t *testing.T) {
	got := Reckon(testTerms, []studydata.Paraphrase{
		wrote("none", "A", "g", "Is it open?"), wrote("none", "A", "h", "Is it open?"),
		wrote("match", "A", "b", "Is it open?"), wrote("match", "A", "a", " is  IT open? "), // case and spacing
		wrote("match", "A", "a", "Is it open"), // punctuation counts
		wrote("match", "A", "c", "Own repeat."), wrote("match", "A", "c", "own repeat."),
		wrote("match", "B", "d", "Is it open?"),
		wrote("novelty", "A", "e", "Is it open?"), wrote("novelty", "A", "e", "Shared."),
		wrote("novelty", "A", "f", "shared."),
		wrote("unknown", "A", "i", "Shared."),
	})
	want := []Earning{
		{"match", "a", 2, 1, 10, 3}, {"match", "b", 1, 1, 5, 3}, {"match", "c", 2, 0, 10, 0}, {"match", "d", 1, 0, 5, 0},
		{"novelty", "e", 2, 1, 14, 2}, {"novelty", "f", 1, 0, 7, 0},
		{"none", "g", 1, 0, 4, 0}, {"none", "h", 1, 0, 4, 0},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestBonusesEqualAComparisonOfEveryPair(t *testing.T) {
	pick := func(t *rapid.T, from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) studydata.Paraphrase {
			return wrote(pick(t, "match", "novelty", "none"), pick(t, "A", "B"), pick(t, "a", "b", "c"),
				pick(t, "é x", "É  X", "y", "Y\t", "z"))
		}), 0, 40).Draw(t, "rows")
		want := map[[2]string]int{}
		for _, p := range rows {
			matched := slices.ContainsFunc(rows, func(q studydata.Paraphrase) bool {
				return q.Worker != p.Worker && q.Condition == p.Condition && q.Original == p.Original &&
					slices.EqualFunc(strings.Fields(p.Text), strings.Fields(q.Text), strings.EqualFold)
			})
			want[[2]string{
				p.Condition, p.Worker,
			}] += map[string]map[bool]int{"match": {true: 3}, "novelty": {false: 2}}[p.Condition][matched]
		}
		got := Reckon(testTerms, rows)
		if len(got) != len(want) {
			t.Fatalf("%d earnings, want %d", len(got), len(want))
		}
		for _, earning := range got {
			if cents := want[[2]string{earning.Condition, earning.Worker}]; earning.BonusCents != cents {
				t.Fatalf("%+v, want a bonus of %d", earning, cents)
			}
		}
	})
}

func TestAmounts(t *testing.T) {
	got := []string{Money(5, "USD"), Money(123450, "GBP"), Money(0, "CHF"), Decimal(123405), Decimal(30)}
	if want := []string{"$0.05", "£1,234.50", "CHF\u00a00.00", "1234.05", "0.30"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
