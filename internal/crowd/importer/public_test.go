package importer

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"parascope/internal/crowd/studydata"
	"parascope/internal/crowdstats"
	"parascope/internal/testenv"
)

func public(t *testing.T, names ...string) (files []File) {
	for _, name := range names {
		files = append(files, File{Path: testenv.SharedFile(t, "crowd/"+name)})
	}
	return files
}

// count counts the paraphrases under each key that they give.
func count(result *Result, keys func(p studydata.Paraphrase) []string) map[string]int {
	counts := map[string]int{}
	for _, p := range result.Study.Paraphrases {
		for _, key := range keys(p) {
			counts[key]++
		}
	}
	return counts
}

func distinct(result *Result, key func(p studydata.Paraphrase) string) int {
	return len(count(result, func(p studydata.Paraphrase) []string { return []string{key(p)} }))
}

func decided(p studydata.Paraphrase) []string { return []string{letters(p.Decided())} }

func rated(p studydata.Paraphrase) (keys []string) {
	for _, rating := range p.Ratings {
		keys = append(keys, letters(rating.Judgment))
	}
	return keys
}

func TestParaQuality(t *testing.T) {
	result := mustRead(t, public(t, "paraquality/para-quality.json"), Options{})
	equal(t, fmt.Sprint(count(result, decided)), "map[--:9 n-:2310 y-:3681]")
	equal(t, fmt.Sprint(count(result, func(p studydata.Paraphrase) []string { return p.Flags })),
		"map[Answering:140 Cheating:1071 Linguistic Error:900 Misspelling:278 Semantic Error:712 Translation:24]")
	equal(t, distinct(result, func(p studydata.Paraphrase) string { return p.Submission }), 2000)
	equal(t, distinct(result, func(p studydata.Paraphrase) string { return p.Prompt }), 40)
	equal(t, distinct(result, func(p studydata.Paraphrase) string { return p.Worker }), 233)
	equal(t, fmt.Sprint(clock(result.Study.Paraphrases[0]), " ", seconds(result.Study.Paraphrases[0])),
		"2018-09-17 05:27:56 123")
	equal(t, skips(result), "")
}

func TestRamirezFilesAsConditions(t *testing.T) {
	result := mustRead(t,
		public(t, "ramirez2022/Jorge_bootstrap_correct_only.csv", "ramirez2022/Jorge_bootstrap_incorrect.csv"), Options{})
	equal(t, fmt.Sprint(count(result, func(p studydata.Paraphrase) []string {
		return []string{p.Condition[16:] + " " + letters(p.Decided())}
	})),
		"map[correct_only n-:206 correct_only y-:584 incorrect n-:158 incorrect y-:276]")
	analysis, err := crowdstats.Analyze(result.Study, crowdstats.Options{})
	testenv.Check(t, err)
	for key, want := range map[crowdstats.Key]float64{crowdstats.PINCKey: 0.40064, crowdstats.Distinct: 0.94692} {
		if got := analysis.Conditions[0].Metrics[key].Value; math.Abs(got-want) > 5e-6 {
			t.Errorf("%s = %v, want %v", key, got, want)
		}
	}
}

func TestGenieWritingAndJudging(t *testing.T) {
	files := public(t, "mturk/genie_paraphrasing-results.csv", "mturk/genie_validation-results.csv")
	writing := mustRead(t, files[:1], Options{})
	equal(t, len(writing.Study.Paraphrases), 6*4*2)
	equal(t, distinct(writing, func(p studydata.Paraphrase) string { return p.Submission }), 6)
	equal(t, distinct(writing, func(p studydata.Paraphrase) string { return p.Prompt }), 2*4)
	equal(t, clock(writing.Study.Paraphrases[0]), "2018-02-17 03:07:38")
	equal(t, writing.Study.Paraphrases[0].Worker, "") // masked
	equal(t, *writing.Study.Stints[0].PayCents, 6*160)

	alone := mustRead(t, files[1:], Options{})
	equal(t, alone.Files[0].Summary(), "4 rows of judgments from Mechanical Turk")
	equal(t, fmt.Sprint(alone.Files[0].Words), "[{correct same 110 yes} {correct different 18 no}]")
	// Of the 128, 32 are on control items, of which 12 say "different".
	equal(t, len(alone.Skipped), 0)
	equal(t, strings.Count(strings.Join(alone.Remarks, "|"), "left out: 32 control items,"), 1)
	equal(t, len(alone.Study.Paraphrases), 24)
	ratings := fmt.Sprint(count(alone, rated))
	equal(t, ratings, "map[n-:6 y-:90]")

	together := mustRead(t, files, Options{})
	later, err := ReadJudgments(writing.Study, files[1:], Options{})
	testenv.Check(t, err)
	equal(t, len(together.Study.Paraphrases), 48)
	equal(t, len(together.Judged), 24)
	equal(t, fmt.Sprint(count(together, rated)), ratings)
	equal(t, each(later, verdicts), each(together, verdicts))
	equal(t, len(count(writing, rated)), 0)
}

func TestStrapJudging(t *testing.T) {
	result := mustRead(t, public(t, "mturk/strap_Batch_4025612_batch_results.csv"), Options{})
	equal(t, result.Files[0].Summary(), "300 rows of judgments from Mechanical Turk")
	equal(t, len(result.Study.Paraphrases), 100)
	equal(t, fmt.Sprint(count(result, rated)), "map[n-:35 yn:57 yy:208]")
	equal(t, len(count(result, func(p studydata.Paraphrase) (judges []string) {
		for _, rating := range p.Ratings {
			judges = append(judges, rating.Judge)
		}
		return judges
	})), 32)
	equal(t, skips(result), "")
}
