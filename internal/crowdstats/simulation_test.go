package crowdstats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"parascope/internal/crowd/studydata"
	"parascope/internal/testenv"
)

// design is how a simulated condition is written: each worker sends two paraphrases for each of five prompts.
type design struct {
	name             string
	workers, prompts int
	correct, change  float64
	// spread is how much workers differ in care, boldness and pace.
	spread float64
}

func simulate(seed uint64, designs ...design) *studydata.Study {
	random := rand.New(rand.NewPCG(seed, 2017))
	verdict := func(chance float64) studydata.Verdict {
		if random.Float64() < chance {
			return studydata.Yes
		}
		return studydata.No
	}
	study := &studydata.Study{Simulated: true}
	for _, d := range designs {
		study.Conditions = append(study.Conditions, studydata.Condition{Name: d.name})
		for w := range d.workers {
			worker, at := fmt.Sprint(d.name, w), time.Unix(0, 0)
			care, boldness, pace := d.spread*(2*random.Float64()-1), d.spread*(2*random.Float64()-1),
				2*d.spread*random.NormFloat64()
			for turn := range 5 {
				at = at.Add(time.Duration(30 * math.Exp(pace+random.NormFloat64()/2) * float64(time.Second)))
				original := fmt.Sprint("is the lab on floor ", (5*w+turn)%d.prompts, " open to us now")
				for range 2 {
					words := strings.Fields(original)
					for i := range words {
						if random.Float64() < d.change+boldness/2 {
							words[i] += "x"
						}
					}
					study.Paraphrases = append(study.Paraphrases, studydata.Paraphrase{
						Number: len(study.Paraphrases) + 1, Condition: d.name, Original: original, Prompt: original,
						Text:   strings.Join(words, " "),
						Worker: worker, Submission: fmt.Sprint(worker, "/", turn), SubmittedAt: new(at),
						Consensus: studydata.Judgment{Correct: verdict(d.correct + care), Grammatical: verdict(0.75 + care)},
					})
				}
			}
		}
	}
	return study
}

// checkFalseMarks simulates studies whose two conditions are the same.
func checkFalseMarks(t *testing.T, studies int) {
	most := 0.05 + 3*math.Sqrt(0.05*0.95/float64(studies))
	for _, spread := range []float64{0, 0.25} {
		var marked, stated, covered float64
		for seed := range uint64(studies) {
			result := must(Analyze(simulate(seed, design{"a", 20, 20, 0.7, 0.2, spread}, design{"b", 20, 20, 0.7, 0.2, spread}),
				Options{Seed: seed}))
			if kind := result.Findings[0].Kind; kind != NoDifference {
				marked += 1 / float64(studies)
			}
			if result.Findings[0].Kind == Supported {
				stated += 1 / float64(studies)
			}
			if level := result.Conditions[1].Metrics[Correct].ByWorker; *level.Low <= 0.7 && 0.7 <= *level.High {
				covered += 1 / float64(studies)
			}
		}
		t.Logf("spread %.2f: %.3f of the rows have a mark, %.3f a supported finding; "+
			"%.3f of the worker-level intervals cover", spread, marked, stated, covered)
		// Workers who differ do give the paper's tests false marks, which is why findings need the second test.
		if stated > most || (marked > most) != (spread > 0) || covered < 0.85 {
			t.Errorf("spread %.2f: those shares are out of bounds", spread)
		}
	}
}

func TestFalseMarks(t *testing.T) { checkFalseMarks(t, 150) }

func TestFalseMarksAtLength(t *testing.T) {
	testenv.Long(t)
	checkFalseMarks(t, 1000)
}

func TestADetectableDifferenceIsDetectedFourTimesInFive(t *testing.T) {
	const studies = 150
	rise, found := *DetectableShare(0.6, 200, 200, 5).Rise, 0.0
	for seed := range uint64(studies) {
		study := simulate(seed, design{"a", 20, 20, 0.6, 0.2, 0}, design{"b", 20, 20, 0.6 + rise, 0.2, 0})
		if must(Analyze(study, Options{})).Conditions[1].Metrics[Correct].Significant {
			found++
		}
	}
	near(t, "power", new(found/studies), new(0.8), 0.1)
}

func BenchmarkAnalyze(b *testing.B) {
	for _, size := range []struct {
		name             string
		workers, prompts int
	}{{"paper", 20, 20}, {"100 times the prompts", 2000, 2000}, {"100 times the submissions", 2000, 20}} {
		b.Run(size.name, func(b *testing.B) {
			var designs []design
			for i := range 13 {
				designs = append(designs, design{fmt.Sprint("c", i, "-"), size.workers, size.prompts, 0.75, 0.35, 0.1})
			}
			study := simulate(1, designs...)
			b.ReportAllocs()
			for b.Loop() {
				must(Analyze(study, Options{}))
			}
		})
	}
}

// withStockPhrases gives each of 20 originals a phrase that writers hit upon so often that Distinct
// has the expected value.
func withStockPhrases(seed uint64, perOriginal int, distinct ...float64) *studydata.Study {
	random, study, k := rand.New(rand.NewPCG(seed, 7)), &studydata.Study{}, float64(perOriginal)
	for condition, wanted := range distinct {
		hit := 0.0
		for (k*hit-1+math.Pow(1-hit, k))/k < 1-wanted {
			hit += 0.001
		}
		for i := range 20 * perOriginal {
			original, text := fmt.Sprint("original ", i%20), fmt.Sprint("own words ", condition, " ", i)
			if random.Float64() < hit {
				text = "stock phrase"
			}
			study.Paraphrases = append(study.Paraphrases, studydata.Paraphrase{
				Number: len(study.Paraphrases) + 1, Condition: fmt.Sprint(condition), Original: original, Prompt: original,
				Text:       text,
				Submission: fmt.Sprint(condition, "/", i),
			})
		}
	}
	return study
}

func TestADetectableFallOfDistinctIsRoughlyRight(t *testing.T) {
	const studies = 150
	for _, size := range []struct {
		perOriginal int
		base        float64
	}{{3, 1}, {6, 1}, {6, 0.96}} {
		fall, found := *detectableDistinct(size.base, 20*size.perOriginal, 20*size.perOriginal, 5).Fall, 0.0
		for seed := range uint64(studies) {
			result := must(Analyze(withStockPhrases(seed, size.perOriginal, size.base, size.base-fall), Options{Seed: seed}))
			if *result.Conditions[1].Metrics[Distinct].P < level(5) {
				found += 1.0 / studies
			}
		}
		if found < 0.6 || found > 0.95 { // it is an approximation, and the pages say so
			t.Errorf("%+v: a fall of %.3f is found in %.2f of the studies", size, fall, found)
		}
	}
}
