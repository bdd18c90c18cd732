package crowdstats

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

func init() { testenv.SeedProperties() }

func drawStudy(t *rapid.T) *studydata.Study {
	pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "text") }
	number := func(most int) int { return rapid.IntRange(0, most).Draw(t, "number") }
	judgment := func() studydata.Judgment {
		return studydata.Judgment{Correct: studydata.Verdict(number(2)), Grammatical: studydata.Verdict(number(2))}
	}
	study := &studydata.Study{Conditions: []studydata.Condition{{Name: "a"}, {Name: "b"}}}
	for i := range number(60) {
		p := studydata.Paraphrase{
			Number: i + 1, Condition: pick("a", "b", "a", "b", "c"), Original: pick("is it on", "who is it", ""),
			Prompt: pick("p", "q"),
			Text:   pick("is it on", "Is  it ON", "it is on now", "?", "who", "\xff", "on it is"), Answer: pick("", "now"),
			Worker: pick("", "u", "v", "w", "x"), Submission: pick("", "1", "2", "3"), Depth: number(2), Consensus: judgment(),
		}
		if number(3) > 0 {
			p.SubmittedAt = new(time.Unix(int64(number(4)), 0))
		}
		if number(1) > 0 {
			p.Seconds = new(rapid.SampledFrom([]float64{-1, 0, 2.5, 7, 1e300}).Draw(t, "seconds"))
		}
		for range number(2) {
			p.Ratings = append(p.Ratings, studydata.Rating{Judge: pick("", "j", "k"), Judgment: judgment()})
		}
		study.Paraphrases = append(study.Paraphrases, p)
	}
	for range number(3) {
		study.Stints = append(study.Stints, studydata.Stint{
			Condition: pick("a", "b"), Worker: pick("u", "v"), Seconds: new(float64(number(9))), PayCents: new(number(9)),
		})
	}
	return study
}

func TestAnyStudyGivesFiguresOrReasons(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		result := must(Analyze(drawStudy(t), Options{}))
		var text strings.Builder
		if _, err := json.Marshal(result); err != nil { // which refuses NaN and infinity
			t.Fatal(err)
		}
		if err := result.WriteText(&text); err != nil || strings.Contains(text.String(), "NaN") ||
			strings.Contains(text.String(), "%!") {
			t.Fatal(err, text.String())
		}
		for _, c := range result.Conditions {
			for _, key := range Keys {
				switch cell := c.Metrics[key]; {
				case cell == nil:
					if c.Undefined[key] == "" {
						t.Fatalf("%s of %s has no reason", key, c.Name)
					}
				case cell.Value < 0 || cell.Low != nil && (*cell.Low > cell.Value || *cell.High < cell.Value),
					cell.P == nil && (cell.Untested == "" || cell.Significant),
					cell.P != nil && (*cell.P < 0 || *cell.PHolm < *cell.P || *cell.PHolm > 1):
					t.Fatalf("%s of %s is %s", key, c.Name, must(json.Marshal(cell)))
				}
			}
		}
	})
}

func TestNeitherRowOrderNorWorkerNamesMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study := drawStudy(t)
		rename := func(worker string) string {
			if worker == "" {
				return ""
			}
			return fmt.Sprint("worker", 'z'-worker[0])
		}
		want := must(json.Marshal(must(Analyze(study, Options{})).renameWorkers(rename)))
		study.Paraphrases = rapid.Permutation(study.Paraphrases).Draw(t, "order")
		for i := range study.Paraphrases {
			study.Paraphrases[i].Worker = rename(study.Paraphrases[i].Worker)
		}
		slices.Reverse(study.Stints)
		if got := must(json.Marshal(must(Analyze(study, Options{})))); string(got) != string(want) {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}
