package crowdstats

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"parascope/internal/base/stats"
	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readCases reads what reference/crowd.py wrote.
func readCases[Case any](t *testing.T, name string) (cases []Case) {
	file := must(os.Open(filepath.Join("testdata", name)))
	defer file.Close()
	for lines := json.NewDecoder(must(gzip.NewReader(file))); lines.More(); {
		var next Case
		testenv.Check(t, lines.Decode(&next))
		cases = append(cases, next)
	}
	if len(cases) == 0 {
		t.Fatal(name, "has no cases")
	}
	return cases
}

func near(t *testing.T, what string, got, want *float64, tolerance float64) {
	t.Helper()
	if (got == nil) != (want == nil) || got != nil && !(math.Abs(*got-*want) <= tolerance) {
		t.Errorf("%s is %s, want %s", what, must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

type shuffledP struct {
	P     *float64
	Exact *bool // nil for a test that does not shuffle
}

// tolerance is four standard errors of twice a tail, for our draws and for the reference's.
func (s shuffledP) tolerance() float64 {
	if s.P == nil {
		return 0
	}
	if s.Exact == nil {
		return 1e-9 * *s.P
	}
	variance := *s.P * (2 - *s.P) / Permutations
	if !*s.Exact {
		variance *= 1.5
	}
	return 4*math.Sqrt(variance) + 6.0/Permutations
}

type referenceCell struct {
	Estimate
	shuffledP
	PHolm       *float64 `json:"p_holm"`
	FewExpected bool     `json:"few_expected"`
	Worker      shuffledP
	Percentiles []float64 `json:"worker_percentiles"`
}

type referenceStudy struct {
	Name string
	Rows []struct {
		Condition, Original, Text, Worker, Submission string
		Prompt, Answer                                string
		Depth                                         int
		At                                            *int64
		Seconds, Correct, Grammatical                 *float64
		Ratings                                       [][3]any
	}
	Conditions map[string]struct {
		Metrics     map[Key]*referenceCell
		Within      *Estimate
		Percentiles map[Key][]float64
	}
	Agreement Agreements
	Errors    [3][]int
	referenceBreakdowns
}

func (r referenceStudy) study() *studydata.Study {
	verdict := func(value *float64) studydata.Verdict {
		if value == nil {
			return studydata.Unjudged
		}
		return studydata.No + studydata.Verdict(*value)
	}
	study := &studydata.Study{}
	for i, row := range r.Rows {
		p := studydata.Paraphrase{
			Number: i + 1, Condition: row.Condition, Original: row.Original, Prompt: row.Prompt, Text: row.Text,
			Worker: row.Worker,
			Depth:  row.Depth, Answer: row.Answer,
			Submission: row.Submission, Seconds: row.Seconds,
			Consensus: studydata.Judgment{Correct: verdict(row.Correct), Grammatical: verdict(row.Grammatical)},
		}
		if row.At != nil {
			p.SubmittedAt = new(time.Unix(*row.At, 0))
		}
		for _, rating := range row.Ratings {
			judgment := studydata.Judgment{
				Correct: verdict(new(rating[1].(float64))), Grammatical: verdict(new(rating[2].(float64))),
			}
			p.Ratings = append(p.Ratings, studydata.Rating{Judge: rating[0].(string), Judgment: judgment})
		}
		study.Paraphrases = append(study.Paraphrases, p)
	}
	for _, s := range r.Stints {
		study.Stints = append(study.Stints,
			studydata.Stint{Condition: s.Condition, Worker: s.Worker, Seconds: s.Seconds, PayCents: s.Pay, BonusCents: s.Bonus})
	}
	return study
}

func sameEstimate(t *testing.T, what string, got, want Estimate) {
	t.Helper()
	near(t, what, &got.Value, &want.Value, 1e-12)
	near(t, what+" low", got.Low, want.Low, 1e-9)
	near(t, what+" high", got.High, want.High, 1e-9)
	if got.N != want.N {
		t.Errorf("%s has n = %d, want %d", what, got.N, want.N)
	}
}

func checkRow(t *testing.T, c Condition, want map[Key]*referenceCell) {
	holmTolerance := 1e-9
	if distinct := want[Distinct]; distinct != nil {
		holmTolerance += columns * distinct.tolerance()
	}
	for _, key := range Keys {
		what, got, want := c.Name+" "+string(key), c.Metrics[key], want[key]
		if (got == nil) != (want == nil) || (got == nil) != (c.Undefined[key] != "") {
			t.Errorf("%s is %+v with the reason %q, want %+v", what, got, c.Undefined[key], want)
		}
		if got == nil || want == nil {
			continue
		}
		sameEstimate(t, what, got.Estimate, want.Estimate)
		near(t, what+" p", got.P, want.P, want.tolerance())
		near(t, what+" adjusted p", got.PHolm, want.PHolm, holmTolerance)
		near(t, what+" worker-level p", got.ByWorker.P, want.Worker.P, want.Worker.tolerance())
		if got.FewExpected != want.FewExpected || (got.P == nil) != (got.Untested != "") {
			t.Errorf("%s is %+v", what, got)
		}
		const rounding = 1e-12
		if ends, level := want.Percentiles, got.ByWorker; ends != nil && ends[0] < ends[3] &&
			(*level.Low < ends[0]-rounding || *level.Low > ends[1]+rounding || *level.High < ends[2]-rounding ||
				*level.High > ends[3]+rounding) {
			t.Errorf("%s has the worker-level interval %v to %v, want ends within %v", what, *level.Low, *level.High, ends)
		}
	}
}

func TestStudiesAgreeWithPython(t *testing.T) {
	enumerated := 0
	for _, want := range readCases[referenceStudy](t, "studies.jsonl.gz") {
		t.Run(want.Name, func(t *testing.T) {
			got := must(Analyze(want.study(), Options{Baseline: "base"}))
			if len(got.Conditions) != len(want.Conditions) {
				t.Fatalf("%d conditions, want %d", len(got.Conditions), len(want.Conditions))
			}
			for _, c := range got.Conditions {
				row := want.Conditions[c.Name]
				checkRow(t, c, row.Metrics)
				if cell := row.Metrics[Distinct]; cell != nil && cell.Exact != nil && *cell.Exact && *cell.P < 1 {
					enumerated++
				}
				for key, percentiles := range row.Percentiles {
					for i, value := range percentiles {
						near(t, c.Name+" percentile", &c.Distributions[key].Percentiles[i], &value, 1e-9)
					}
				}
				var within Estimate
				for _, found := range got.Breakdowns.WithinSubmission {
					if found.Condition == c.Name {
						within = found.Estimate
					}
				}
				if row.Within == nil {
					row.Within = &Estimate{}
				}
				sameEstimate(t, c.Name+" within a submission", within, *row.Within)
			}
			for _, pair := range [][2]Agreement{
				{got.Agreement.Correct, want.Agreement.Correct}, {got.Agreement.Grammatical, want.Agreement.Grammatical},
			} {
				if near(t, "agreement", pair[0].Value, pair[1].Value, 1e-12); pair[0].Method != pair[1].Method {
					t.Errorf("agreement is by %q, want %q", pair[0].Method, pair[1].Method)
				}
			}
			for i, c := range []*Concentration{
				got.Breakdowns.Errors, got.Breakdowns.Ungrammatical, got.Breakdowns.PromptErrors,
			} {
				if (c == nil) != (want.Errors[i] == nil) || c != nil && !slices.Equal(c.Cumulative, want.Errors[i]) {
					t.Errorf("concentration %d is %+v, want %v", i, c, want.Errors[i])
				}
			}
		})
	}
	if enumerated < 5 {
		t.Errorf("only %d permutation tests were held to a full enumeration", enumerated)
	}
}

func TestDetectableDifferencesAgreeWithStatsmodels(t *testing.T) {
	type powerCase struct {
		Detectable
		Share, Effect float64
		BaseN         int `json:"base_n"`
		N, Tests      int
	}
	for _, want := range readCases[powerCase](t, "power.jsonl.gz") {
		got := DetectableShare(want.Share, want.BaseN, want.N, want.Tests)
		near(t, "rise", got.Rise, want.Rise, 1e-8)
		near(t, "fall", got.Fall, want.Fall, 1e-8)
		near(t, "effect", detectableMean(1, want.BaseN, want.N, want.Tests).Rise, &want.Effect, 1e-5)
	}
}

func TestThePapersAdjustedP(t *testing.T) {
	p, _, _ := stats.ChiSquare(stats.Share{Hits: 168, Cases: 200}, stats.Share{Hits: 148, Cases: 200})
	near(t, "p for No Examples", &stats.Holm([]float64{p, 0.5, 0.6, 0.7, 0.8})[0], new(0.0704), 5e-5)
}

func TestPINC(t *testing.T) {
	near(t, "the worked example", optional(PINC("Is the lab open today?", "Is the lab open now?")), new(0.32083), 5e-6)
	near(t, "one word", optional(PINC("Open up", "OPEN!")), new(0.0), 0)
	near(t, "another order", optional(PINC("a b", "b a")), new(0.5), 0)
	near(t, "no words", optional(PINC("Open up", " ?! ")), nil, 0)
}

func TestAPublishedCollection(t *testing.T) {
	file := must(os.Open(testenv.SharedFile(t, "crowd/ramirez2022/Jorge_bootstrap_correct_only.csv")))
	defer file.Close()
	study := &studydata.Study{}
	for _, row := range must(csv.NewReader(file).ReadAll())[1:] {
		correct := map[string]studydata.Verdict{"0": studydata.No, "1": studydata.Yes}[row[5]]
		study.Paraphrases = append(study.Paraphrases,
			studydata.Paraphrase{
				Original: row[2], Prompt: row[2], Text: row[3], Consensus: studydata.Judgment{Correct: correct},
			})
	}
	cells := must(Analyze(study, Options{})).Conditions[0].Metrics
	near(t, "correct", &cells[Correct].Value, new(584.0/790), 0)
	near(t, "PINC", &cells[PINCKey].Value, new(0.40064), 5e-6)
	near(t, "Distinct", &cells[Distinct].Value, new(0.94692), 5e-6)
}
