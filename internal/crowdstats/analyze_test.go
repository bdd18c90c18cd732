package crowdstats

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
)

func twoConditions(change func(p *studydata.Paraphrase)) *studydata.Study {
	study := simulate(1, design{"Baseline", 20, 20, 0.7, 0.4, 0}, design{"Other", 20, 20, 0.7, 0.4, 0})
	for i := range study.Paraphrases {
		change(&study.Paraphrases[i])
	}
	return study
}

// said is all that the analysis of a study tells in words.
func said(study *studydata.Study) string {
	result := must(Analyze(study, Options{}))
	var text strings.Builder
	_ = result.WriteText(&text)
	return text.String() + string(must(json.Marshal(result)))
}

func wantSaid(t *testing.T, study *studydata.Study, texts ...string) {
	t.Helper()
	all := said(study)
	for _, text := range texts {
		if !strings.Contains(all, text) {
			t.Errorf("%q is missing from\n%s", text, all[:min(len(all), 2500)])
		}
	}
}

func verdictOf(yes bool) studydata.Verdict {
	return map[bool]studydata.Verdict{true: studydata.Yes, false: studydata.No}[yes]
}

func TestBadInputGivesDashesAndReasons(t *testing.T) {
	for want, change := range map[string]func(p *studydata.Paraphrase){
		"With one condition there is nothing to compare": func(p *studydata.Paraphrase) {
			p.Condition = "Baseline"
		},
		"Only one worker took part in Baseline and Other": func(p *studydata.Paraphrase) { p.Worker = "w" },
		"Time is undefined: the workers are not known":    func(p *studydata.Paraphrase) { p.Worker = "" },
		"Distinct and PINC are undefined: no paraphrase is correct": func(p *studydata.Paraphrase) {
			p.Consensus.Correct = studydata.No
		},
		"Distinct and PINC are taken over all paraphrases": func(p *studydata.Paraphrase) {
			p.Consensus.Correct = studydata.Unjudged
		},
		"every verdict in both conditions is the same": func(p *studydata.Paraphrase) {
			p.Consensus.Grammatical = studydata.Yes
		},
		"PINC does not vary": func(p *studydata.Paraphrase) {
			p.Text = "is the lab shut"
		},
		"PINC is undefined: the paraphrases that count have no words": func(p *studydata.Paraphrase) { p.Text = "…" },
		"Time is undefined: there are no submission times":            func(p *studydata.Paraphrase) { p.SubmittedAt = nil },
		"Time is undefined: the times are out of order": func(p *studydata.Paraphrase) {
			p.SubmittedAt, p.Seconds = nil, new(-4.0)
		},
		"Time is undefined: a worker's submissions all carry the same": func(p *studydata.Paraphrase) {
			p.SubmittedAt = new(time.Unix(9, 0))
		},
		"no time in either condition is above their common median": func(p *studydata.Paraphrase) {
			p.SubmittedAt, p.Seconds = nil, new(4.0)
		},
		"An expected count is below 5 for Grammatical of Other": func(p *studydata.Paraphrase) {
			p.Consensus.Grammatical = verdictOf(p.Number > 2)
		},
		"Time is undefined: no worker has two timed submissions, and ea": func(p *studydata.Paraphrase) {
			p.Worker = p.Submission
		},
	} {
		study := twoConditions(change)
		if wantSaid(t, study, want); strings.Contains(said(study), `"significant":true`) {
			t.Errorf("%s: there is a false mark", want)
		}
	}
	wantSaid(t, &studydata.Study{}, "There are no paraphrases yet", `"conditions":[]`)
	if _, err := Analyze(twoConditions(func(*studydata.Paraphrase) {}),
		Options{Baseline: "base"}); fault.KindOf(err) != fault.Invalid {
		t.Errorf("an unknown baseline gives %v", err)
	}
}

func TestFindingsSayWhatTheWorkerLevelSupports(t *testing.T) {
	everyWorker := func(p *studydata.Paraphrase) {
		p.Consensus.Correct, p.Text = verdictOf(p.Number%10 > 2), fmt.Sprint("word", p.Number)
		if p.Condition == "Other" {
			p.Consensus.Correct, p.Text = verdictOf(p.Number%10 > 0), fmt.Sprint("is word", p.Number)
		}
		if p.Number%200 == 9 {
			p.Text = "is"
		}
	}
	wantSaid(t, twoConditions(everyWorker),
		"\nOther is 20 points more correct than Baseline and 25 points less diverse.\n")
	wantSaid(t, twoConditions(func(p *studydata.Paraphrase) {
		everyWorker(p)
		p.Worker = ""
	}), "less diverse, but that could not be tested across workers: the workers are not known.")
	wantSaid(t, twoConditions(func(p *studydata.Paraphrase) { p.Consensus.Correct = verdictOf(p.Number <= 380) }),
		"Other looks 10 points less correct than Baseline, but that does not survive the worker-level test",
		"2.5% of the workers (1 of 40) made 50% of the errors, and 95% made none.",
		"Two of the 20 prompts drew 20% of the errors.")
	// statsmodels gives 0.1343 and 0.1614 for 148 of 200, at the level 0.05 / 5.
	wantSaid(t, twoConditions(func(p *studydata.Paraphrase) { p.Consensus.Correct = verdictOf(p.Number%50 >= 13) }),
		"Other shows no clear difference from Baseline.", "80% power: Correct, 13 points up or 16 down;")
}

func TestSentencesCountOnlyWhatIsJudged(t *testing.T) {
	study := twoConditions(func(p *studydata.Paraphrase) {
		p.Condition, p.Text, p.Consensus = "Baseline", fmt.Sprint("word", p.Number), studydata.Judgment{}
		if p.Number <= 40 {
			p.Consensus.Correct = verdictOf(p.Number <= 30)
		}
	})
	study.Stints = []studydata.Stint{{Condition: "Baseline", Worker: "Baseline1", PayCents: new(600)}}
	wantSaid(t, study,
		"In Baseline, 75.0% of 40 judged paraphrases are correct, the mean PINC of 30 correct ones is 100.0",
		"$0.20 for each correct, distinct paraphrase. With 360 paraphrases unjudged, the cost of a correct one may be lower.")
}

func TestErrorsThatCameWithThePromptAreToldApart(t *testing.T) {
	wrong := studydata.Judgment{Correct: studydata.No}
	wantSaid(t, &studydata.Study{Paraphrases: []studydata.Paraphrase{
		{Original: "far", Prompt: "far", Text: "near", Worker: "ann", Consensus: wrong},
		{Original: "far", Prompt: "near", Text: "close", Worker: "bo", Consensus: wrong},
	}}, "But 1 of the 2 errors came from a chain's prompt that was incorrect already.")
}

// The permutation test can mark a condition for one duplicate, if it also has far fewer correct paraphrases.
func TestOneDuplicateIsNoFinding(t *testing.T) {
	study := twoConditions(func(p *studydata.Paraphrase) {
		p.Text, p.Consensus.Correct = fmt.Sprint("word", min(p.Number, 399)),
			verdictOf(p.Condition == "Baseline" || p.Number%2 == 0 || p.Number == 399)
	})
	if cell := must(Analyze(study, Options{})).Conditions[1].Metrics[Distinct]; !cell.Significant || cell.Survives() {
		t.Errorf("Distinct is %s", must(json.Marshal(cell)))
	}
	wantSaid(t, study, "rests on fewer than 5 duplicates", "It rests on very few cases.")
}

func TestExcludingAWorkerIsLikeNeverHavingThem(t *testing.T) {
	study := twoConditions(func(*studydata.Paraphrase) {})
	study.Stints = []studydata.Stint{{Condition: "Other", Worker: "Other3", PayCents: new(50)}}
	got := must(Analyze(study, Options{Excluded: []string{"Other3", "nobody", ""}}))
	study.Stints, study.Paraphrases = nil,
		slices.DeleteFunc(study.Paraphrases, func(p studydata.Paraphrase) bool { return p.Worker == "Other3" })
	want := must(Analyze(study, Options{}))
	figures := func(r *Result) string { return string(must(json.Marshal([]any{r.Conditions, r.Breakdowns}))) }
	if figures(got) != figures(want) || !slices.Contains(got.Warnings, "Left out: 10 paraphrases by 1 excluded worker.") {
		t.Errorf("got %s with %q, want %s", figures(got), got.Warnings, figures(want))
	}
}

func TestDepthAnswersAndCost(t *testing.T) {
	study := &studydata.Study{Stints: []studydata.Stint{
		{Condition: "Chain", Worker: "u", Seconds: new(360.0), PayCents: new(50), BonusCents: new(10)},
		{Condition: "Chain", Worker: "v", Seconds: new(120.0), PayCents: new(60)},
		{Condition: "Chain", Worker: "w", PayCents: new(30)},
	}}
	for i, text := range []string{
		"who runs EECS 280", "WHO runs  EECS 280", "does Lee run EECS 280", "does Ann Lee teach", "name its teacher",
	} {
		study.Paraphrases = append(study.Paraphrases, studydata.Paraphrase{
			Condition: "Chain", Original: "Who teaches EECS 280?", Text: text, Answer: "Ann Lee (EECS)", Depth: 1 + i/2,
			Consensus: studydata.Judgment{Correct: verdictOf(i < 3)},
		})
	}
	wantSaid(t, study, "20% of the paraphrases use it (1 of 5)",
		"$1.50, $0.10 of it bonuses: $0.75 for each correct, distinct paraphrase and $9.00 an hour")
	found := must(Analyze(study, Options{})).Breakdowns
	near(t, "the median wage", found.TotalCost.MedianWage, new(12.0), 1e-9)
	near(t, "PINC at depth 1", &found.Depths[0].PINC.Value, new((1.0/4+2.0/3+1+1)/4), 1e-12)
	near(t, "Correct at depth 2", &found.Depths[1].Correct.Value, new(0.5), 0)
	if last := found.Depths[2]; last.Depth != 3 || last.PINC != nil {
		t.Errorf("the last step is %+v", last)
	}
}

func TestAgreementPicksItsMeasure(t *testing.T) {
	for want, items := range map[string][]string{
		Cohen: {"a+ b+", "b- a+", "", "a- b-"}, Fleiss: {"a+ b+", "a+ c-"}, Krippendorff: {"a+ b-", "a+"}, "": {"a+", "b-"},
	} {
		ratings := make([][]studydata.Rating, len(items))
		for i, item := range items {
			for rating := range strings.FieldsSeq(item) {
				ratings[i] = append(ratings[i], studydata.Rating{
					Judge: rating[:1], Judgment: studydata.Judgment{Correct: verdictOf(rating[1] == '+'), Grammatical: studydata.Yes},
				})
			}
		}
		if got := Agree(ratings); got.Correct.Method != want || got.Grammatical.Value != nil ||
			got.Grammatical.Reason == "" {
			t.Errorf("%q: %+v", items, got)
		}
	}
}

func TestPNeverRoundsAcrossALevel(t *testing.T) {
	for p, want := range map[float64]string{
		0.04996: "0.0499", 0.05: "0.050", 0.00999: "0.0099", 0.0704: "0.070", 1e-9: "<0.001",
	} {
		if got := FormatP(&p); got != want {
			t.Errorf("%g is shown as %s", p, got)
		}
	}
}

func TestDefinitionsSpeakOfCorrectParaphrasesOnlyWhereSomeAreJudged(t *testing.T) {
	for _, key := range []Key{Distinct, PINCKey} {
		judged, unjudged := (&Result{Judged: 1}).Definition(key), (&Result{}).Definition(key)
		if !strings.Contains(judged, "correct") || strings.Contains(unjudged, "correct") {
			t.Errorf("%s is %q, and without judgments %q", key, judged, unjudged)
		}
	}
}
