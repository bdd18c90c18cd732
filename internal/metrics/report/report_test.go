package report

import (
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model"
	"parascope/internal/model/provenance"
)

func TestSettingChoosesTheTable(t *testing.T) {
	for _, c := range []struct {
		trainedOn, testedOn string
		table               int
		label               string
	}{
		{"", "PAWS", 1, "test"},
		{"mrpc", "MRPC", 1, "mrpc → test"},
		{"QQP", "PAWS", 2, "QQP → test"},
		{"PAWS,QQP, qqp", "QQP + PAWS", 1, "PAWS + QQP → test"},
		{"QQP + PAWS", "PAWS", 1, "QQP + PAWS → test"},
		{"QQP", "QQP + PAWS", 2, "QQP → test"},
	} {
		setting := NewSetting(c.trainedOn, c.testedOn)
		if tables := setting.Tables(); len(tables) != 3 || tables[0].Number != c.table || setting.Label("test") != c.label {
			t.Errorf("%+v: got Table %d and %q", c, tables[0].Number, setting.Label("test"))
		}
	}
}

func TestNumbersAreShownHonestly(t *testing.T) {
	for _, c := range [][2]string{
		{Percent(0), "0.00"}, {Percent(1e-6), "<0.01"}, {Percent(191.0 / 677), "28.21"}, {Percent(1 - 1e-6), ">99.99"},
		{Percent(1), "100.00"},
		{Value(nil), "–"}, {Points(-1e-6), "0.00"}, {Points(-0.01), "−1.00"},
		{Interval(&metrics.Figure{Low: new(0.0), High: new(0.0056)}), "0.00–0.56"},
		{Interval(&metrics.Figure{Low: new(0.0), High: new(9.6e-6)}), "below 0.01"},
		{Duration(0.25), "0.25 s"}, {Duration(59.7), "1 min 0 s"}, {Duration(7300), "2 h 1 min"},
		{prose.Plural(1, "pair"), "1 pair"}, {prose.Plural(1725, "pair"), "1,725 pairs"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

// source has 40 pairs, every other one a paraphrase, which score gives their two orders.
func source(score func(paraphrase bool, i int) (original, reversed float64)) Source {
	s := Source{Data: &dataset.Dataset{}, Threshold: threshold.OwnRule()}
	for i := range int32(40) {
		s.Data.Sentences = append(s.Data.Sentences, strings.Repeat("ab ", int(i)+1), strings.Repeat("cd ", int(i)+1))
		s.Data.Pairs = append(s.Data.Pairs, dataset.Pair{A: 2 * i, B: 2*i + 1, Label: dataset.Label(i % 2)})
		original, reversed := score(i%2 == 1, int(i))
		s.Scores.Pairs = append(s.Scores.Pairs,
			metrics.Pair{A: 2 * i, B: 2*i + 1, Label: metrics.Label(i % 2), Original: original, Reversed: reversed})
		s.Scores.Identical = append(s.Scores.Identical, 0.95, 0.95)
	}
	return s
}

func TestFindingsLeadWithTheFault(t *testing.T) {
	r := Build(source(func(paraphrase bool, i int) (float64, float64) {
		switch {
		case i == 1:
			return 0.9, 0.1
		case paraphrase:
			return 0.9, 0.9
		}
		return 0.1, 0.1
	}))
	if got, want := r.Headline().Text,
		"Swapping the sentences changes the verdict on 1 of 40 pairs (2.50%)."; got != want {
		t.Errorf("headline = %q", got)
	}
	if got, want := r.Findings()[1].Text,
		"The verdict is right on 40 of 40 labelled pairs (100.00%); bag of words gets 50.00%."; got != want {
		t.Errorf("second finding = %q", got)
	}
	if flips := r.Examples[metrics.ReverseFlips]; len(flips) != 1 || flips[0].Sentence1 != "ab ab " ||
		len(r.Warnings) > 0 {
		t.Errorf("flips = %+v, warnings = %q", flips, r.Warnings)
	}
}

func TestWarnings(t *testing.T) {
	s := source(func(paraphrase bool, _ int) (float64, float64) {
		if paraphrase {
			return 0.1, 0.1
		}
		return 0.95001, 0.9
	})
	s.Provenance.Model = &model.Description{PositiveLabel: "LABEL_1", MaxLength: 16}
	s.Provenance.Tolerance, s.Truncated = 1e-4, Truncation{Pairs: 3, Identical: 1}
	want := []string{
		`The AUC is 0.00, well below the 50 of a coin toss. ` +
			`Is the model's positive label ("LABEL_1") or the dataset's inverted?`,
		"3 of 40 pairs and 1 of 80 identical pairs were cut to the model's limit of 16 tokens.",
		"Scores on this device can move by 0.0001, which could explain 20 violations in Tables 3 and 4. " +
			"Run on a CPU to be sure.",
	}
	if got := Build(s).Warnings; !slices.Equal(got, want) {
		t.Errorf("warnings = %q", got)
	}
}

func TestAUselessModelIsToldFirstAndEarnsNoTickByConstruction(t *testing.T) {
	s := source(func(_ bool, i int) (float64, float64) { return 0.8 + float64(i)/1000, 0.8 + float64(i)/1000 })
	s.Provenance.Traits = provenance.Traits{Symmetric: true, SelfHighest: true}
	var texts []string
	for _, finding := range Build(s).Findings() {
		if texts = append(texts, finding.Text); finding.Passed {
			t.Errorf("%q has a tick", finding.Text)
		}
	}
	if want := []string{
		"At this threshold the model accepts nearly everything: 40 of 40 labelled pairs.",
		"The model does not beat calling no pair a paraphrase, which gets 50.00%. " +
			"The verdict is right on 20 of 40 labelled pairs (50.00%); bag of words gets 50.00%.",
		"By construction, the order of the sentences cannot matter, and every sentence is its own best match. " +
			"That says nothing of its quality.",
	}; !slices.Equal(texts, want) {
		t.Errorf("findings = %q", texts)
	}
}

func TestTheLargestFaultLeads(t *testing.T) {
	r := Build(source(func(paraphrase bool, i int) (float64, float64) {
		switch {
		case i == 1:
			return 0.9, 0.1
		case paraphrase:
			return 0.99, 0.99
		}
		return 0.1, 0.1
	}))
	if got := r.Headline(); got.Key != metrics.ParaphraseOverIdentical {
		t.Errorf("headline = %+v", got)
	}
}

func TestOnlyAKnownTrainingFamilyTitlesTable1(t *testing.T) {
	for setting, want := range map[[2]string]bool{{"QQP", "QQP"}: true, {"", "QQP"}: false, {"QQP", ""}: false} {
		if got := NewSetting(setting[0], setting[1]).Tables()[0].Title; (got == SameKindTitle) != want {
			t.Errorf("%q: %s", setting, got)
		}
	}
}

func TestAnIntervalThatExcludesZeroIsExplained(t *testing.T) {
	side := func(wrong int) metrics.Side {
		return threshold.OwnRule().Side(source(func(paraphrase bool, i int) (float64, float64) {
			if paraphrase == (i >= wrong) {
				return 0.9, 0.9
			}
			return 0.1, 0.1
		}).Scores)
	}
	tests := metrics.InPaper().Compare(side(6), side(0))
	accuracy := tests.Differences[metrics.Accuracy]
	if *accuracy.Low <= 0 || accuracy.Verdict != metrics.NoClearDifference {
		t.Fatalf("this is no such case: %+v", accuracy)
	}
	for _, text := range []string{differenceCells(accuracy)[1], Verdict("new", "old", &tests)} {
		if !strings.Contains(text, metrics.AfterCorrection) {
			t.Errorf("got %q", text)
		}
	}
}

func TestAVerdictTellsOfAFailedTestThatTheTablesMiss(t *testing.T) {
	tests := &metrics.Comparison{Differences: map[metrics.Key]*metrics.Difference{
		metrics.Accuracy: {Verdict: metrics.NoClearDifference}, "test_negation": {Verdict: metrics.Worse},
	}}
	const want = "There is no clear difference between v2 and v1, going by the tables. " +
		"In the behavioural tests, it is worse than v1 on negation."
	if got := VerdictWithTests("v2", "v1", tests); got != want {
		t.Errorf("got %q", got)
	}
}
