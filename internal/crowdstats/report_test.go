package crowdstats

import (
	"encoding/csv"
	"net/url"
	"slices"
	"strings"
	"testing"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset/export"
	"parascope/internal/testenv"
)

const longID = "A1B2C3D4E5"

// smallReport has six paraphrases of "a b c d". The last is by an excluded worker.
func smallReport() *Report {
	const yes, no = studydata.Yes, studydata.No
	rated := func(judge string, correct studydata.Verdict) studydata.Rating {
		return studydata.Rating{Judge: judge, Judgment: studydata.Judgment{Correct: correct}}
	}
	study := &studydata.Study{
		Conditions: []studydata.Condition{{Name: "Baseline"}, {Name: "Other", Factor: "Bonus"}},
		Stints:     []studydata.Stint{{Condition: "Baseline", Worker: "ann", PayCents: new(15)}},
		Paraphrases: []studydata.Paraphrase{
			{Condition: "Other", Worker: longID, Text: "w x y " + longID, Consensus: studydata.Judgment{Correct: yes}},
			{Condition: "Baseline", Worker: "ann", Text: "a b x y", Consensus: studydata.Judgment{Correct: yes}},
			{Condition: "Baseline", Worker: "bo", Text: "A  b x y", Ratings: []studydata.Rating{
				rated("kim", yes), rated("lee", no), rated("", yes),
			}},
			{Condition: "Baseline", Worker: "bo", Text: "a b c d", Consensus: studydata.Judgment{Correct: no, Grammatical: no}},
			{Condition: "Other", Worker: longID, Text: "...", Flags: []string{"pasted"}},
			{Condition: "Other", Worker: "out", Text: "a b x y", Ratings: []studydata.Rating{rated("max", no)}},
		},
	}
	for i := range study.Paraphrases {
		p := &study.Paraphrases[i]
		p.Number, p.Original, p.Prompt = i+1, "a b c d", "a b c d"
	}
	return &Report{Result: must(Analyze(study, Options{Excluded: []string{"out"}})), Rows: study}
}

func TestFindFiltersAndSorts(t *testing.T) {
	report := smallReport()
	// PINC is 1 for the first, (2/4 + 2/3 + 1 + 1) / 4 for the next two, and 0 for the fourth. The fifth has no words.
	for query, want := range map[string][]int{
		"": {0, 1, 2, 3, 4}, "condition=Other": {0, 4}, "worker=bo": {2, 3}, "worker=out": {}, "q=Y+w": {0},
		"show=correct": {0, 1, 2}, "show=unjudged": {4}, "show=disputed": {2}, "show=duplicate": {1, 2},
		"show=ungrammatical": {3}, "show=flagged": {4}, "sort=incorrect": {3, 0, 1, 2, 4},
		"sort=pinc": {3, 1, 2, 0, 4}, "sort=-pinc": {0, 1, 2, 3, 4}, "sort=duplicate": {2, 1, 0, 3, 4},
	} {
		if _, got, err := report.Find(must(url.ParseQuery(query))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q finds %v (%v), want %v", query, got, err, want)
		}
	}
	for _, query := range []string{"condition=None", "depth=0", "show=all", "sort=best"} {
		if _, _, err := report.Find(must(url.ParseQuery(query))); fault.KindOf(err) != fault.Invalid {
			t.Errorf("%q gives %v", query, err)
		}
	}
}

func TestEntriesOfAnAnonymousReportNameNobody(t *testing.T) {
	report := smallReport()
	entries := report.Anonymous().Entries([]int{0, 2, 4})
	if e := entries[0]; e.Worker != "worker1" || e.Text != "w x y worker1" {
		t.Errorf("the first entry is %+v", e)
	}
	if e := entries[1]; e.Worker != "worker3" || e.Ratings[1].Judge != "judge2" || e.Votes() != "2 of 3" ||
		e.PINCText() != "79.2" || !e.Duplicate || !slices.Equal(e.Words(), []string{"correct"}) {
		t.Errorf("the second entry is %+v", e)
	}
	if e := entries[2]; e.PINC != nil || e.Correct != nil {
		t.Errorf("the third entry is %+v", e)
	}
	if e := report.Entries([]int{2})[0]; e.Worker != "bo" || e.Ratings[1].Judge != "lee" {
		t.Errorf("the report itself was changed: %+v", e)
	}
	if samples := report.Samples(2)["Baseline"]; len(samples) != 2 || samples[0].Number != 2 || samples[1].Number != 3 {
		t.Errorf("the samples are %+v", samples)
	}
}

// columnsOf reads CSV, and joins each column's cells with a bar.
func columnsOf(text string) map[string]string {
	rows := must(csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll())
	byName := map[string]string{}
	for i, name := range rows[0] {
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row[i])
		}
		byName[name] = strings.Join(cells, "|")
	}
	return byName
}

func TestRowsAreWrittenByConditionWithAColumnForEachJudge(t *testing.T) {
	var out strings.Builder
	testenv.Check(t, smallReport().WriteRows(&out, export.CSV))
	got := columnsOf(out.String())
	for name, want := range map[string]string{
		"condition": "Baseline|Baseline|Baseline|Other|Other", "factor": "|||Bonus|Bonus", "correct": "1|1|0|1|",
		"pay_cents": "15||||", "correct_kim": "|1|||", "correct_lee": "|0|||", "correct_unnamed3": "|1|||",
		"correct_max": "",
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
}

func TestTheTableIsWrittenWithItsGaps(t *testing.T) {
	var cells, markdown strings.Builder
	testenv.Check(t, smallReport().WriteTable(&cells, export.CSV, "Pilot"))
	if got := columnsOf(cells.String())["n"]; got != "3|1||2|2|1|||1|1" {
		t.Errorf("the counts are %s", got)
	}
	testenv.Check(t, smallReport().WriteTable(&markdown, export.Markdown, "Pilot"))
	for _, want := range []string{
		"| Baseline | 3 | 66.7 | 0.0 | – | 50.0 | 79.2 |", "| Bonus | Other | 2 | 100.0 | – | – | 100.0 | 100.0 |",
		"Grammatical is undefined for Other: no paraphrase is judged for grammar.",
		"Time is undefined: there are no submission times or durations.",
	} {
		if !strings.Contains(strings.Join(strings.Fields(markdown.String()), " "), want) {
			t.Errorf("%q is not in\n%s", want, markdown.String())
		}
	}
}

func TestAModelThatGaveNoVerdictWasNotBeaten(t *testing.T) {
	report := smallReport()
	rows := report.Rows.Paraphrases
	rows[0].Challenge, rows[1].Challenge, rows[2].Challenge = studydata.Unanswered, studydata.Beaten, studydata.Recognised
	if e := report.Entries([]int{0, 1, 2}); e[0].BeatModel != nil || !*e[1].BeatModel || *e[2].BeatModel {
		t.Errorf("the entries are %+v", e)
	}
	// The first is the only correct one of its condition, so its own score decides.
	model := Model{Threshold: new(0.5)}
	if missed := report.WithMisses(model, nil).Condition("Other").Missed; missed != nil {
		t.Errorf("without a score, the misses are %+v", missed)
	}
	if missed := report.WithMisses(model, map[int]float64{1: 0.9}).Condition("Other").Missed; missed.Value != 0 {
		t.Errorf("once it is recognised, the misses are %+v", missed)
	}
}
