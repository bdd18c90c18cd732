// Package report says what a run found: as the JSON that is stored and served, as sentences and as tables.
// The command line and the pages both draw on it.
package report

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"parascope/internal/bow"
	"parascope/internal/dataset"
	"parascope/internal/drift"
	"parascope/internal/metrics"
	"parascope/internal/model"
	"parascope/internal/scorer"
)

// examplesKept is how many of the worst cases a report holds for each kind of fault.
const examplesKept = 10

// Report is the result of one model on one dataset. It is stored, so its JSON keys are fixed.
type Report struct {
	Dataset   dataset.Counts `json:"dataset"`
	Threshold float64        `json:"threshold"`
	metrics.Summary
	Baseline   metrics.Summary           `json:"baseline"`    // bag of words, at the default threshold
	IsBaseline bool                      `json:"is_baseline"` // the run is that very baseline
	Truncated  Truncation                `json:"truncated"`
	Histograms Histograms                `json:"histograms"`
	Examples   map[metrics.Key][]Example `json:"examples"`
	// ClosestStrangers are those with the highest scores.
	ClosestStrangers []Stranger `json:"closest_strangers,omitempty"`
	// Recheck is set for a run in int8 or fp16.
	Recheck    *Recheck   `json:"recheck,omitempty"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// Truncation counts what was cut to the model's length limit.
type Truncation struct {
	Pairs     int `json:"pairs"`
	Identical int `json:"identical"` // sentences that were cut when paired with themselves
}

// Histograms holds Figures 1a and 1b.
type Histograms struct {
	Margins metrics.Histogram `json:"margins"`
	Scores  metrics.Histogram `json:"scores"`
}

// Example is a pair with its four scores.
type Example struct {
	Sentence1  string  `json:"sentence1"`
	Sentence2  string  `json:"sentence2"`
	Label      *int    `json:"label"` // nil when unlabelled
	Original   float64 `json:"original"`
	Reversed   float64 `json:"reversed"`
	Identical1 float64 `json:"identical1"`
	Identical2 float64 `json:"identical2"`
}

// LabelValue returns the label, with -1 for none.
func (e Example) LabelValue() metrics.Label {
	if e.Label == nil {
		return metrics.Unlabelled
	}
	return metrics.Label(*e.Label)
}

// Gap is how far the pair outscores its first sentence with itself.
func (e Example) Gap() float64 { return e.Original - e.Identical1 }

// Provenance is what is needed to repeat a run.
type Provenance struct {
	DatasetHash string             `json:"dataset_hash"`
	ModelHash   string             `json:"model_hash,omitempty"`
	Model       *model.Description `json:"model,omitempty"`
	Options     model.Options      `json:"options"`
	scorer.Info
	Program      string  `json:"program"`
	Inputs       int     `json:"inputs"`        // distinct ordered pairs over all conditions
	ReusedInputs int     `json:"reused_inputs"` // those whose scores came from earlier runs
	Timings      Timings `json:"timings"`
}

// Timings says where a run's time went. Time in a queue or with the server stopped is not counted.
type Timings struct {
	LoadSeconds  float64 `json:"load_seconds"`  // finding the runtime and loading the model
	ScoreSeconds float64 `json:"score_seconds"` // from text to scores
	// RecheckSeconds is for loading the model in fp32 and scoring the sample, in a run in int8 or fp16.
	RecheckSeconds float64 `json:"recheck_seconds,omitempty"`
	TotalSeconds   float64 `json:"total_seconds"`
}

// Source is what a report is made from.
type Source struct {
	Data       *dataset.Dataset
	Scores     metrics.Scores
	Threshold  float64
	Truncated  Truncation
	Provenance Provenance // Build adds the dataset's hash, the program and the total time
	// BagOfWords says that the model is bag of words itself.
	BagOfWords bool
	// A run in int8 or fp16 has a Sample in fp32, or else the RecheckFailure that kept it from one.
	Sample         []drift.Rescored
	RecheckFailure error
}

// Build computes the report.
func Build(source Source) *Report {
	scores, threshold := source.Scores, source.Threshold
	r := &Report{Dataset: source.Data.Counts(), Threshold: threshold, Truncated: source.Truncated, Provenance: source.Provenance}
	r.IsBaseline = source.BagOfWords && threshold == metrics.DefaultThreshold

	var parts sync.WaitGroup
	parts.Go(func() { r.Summary = summarize(scores, threshold) })
	parts.Go(func() { r.Provenance.DatasetHash = source.Data.Hash() })
	parts.Go(func() { r.Recheck = newRecheck(scores, threshold, source.Sample) })
	if !r.IsBaseline {
		parts.Go(func() { r.Baseline = summarize(BaselineWithStrangers(source.Data, scores), metrics.DefaultThreshold) })
	}
	r.Histograms = Histograms{metrics.MarginHistogram(scores), metrics.ScoreHistogram(scores)}
	r.Examples = worstExamples(source.Data, scores, threshold)
	for _, stranger := range metrics.ClosestStrangers(scores, examplesKept) {
		r.ClosestStrangers = append(r.ClosestStrangers, NewStranger(source.Data, scores, stranger))
	}
	parts.Wait()

	if r.IsBaseline {
		r.Baseline = r.Summary
	}
	r.Provenance.Program = Program()
	timings := &r.Provenance.Timings
	timings.TotalSeconds = timings.LoadSeconds + timings.ScoreSeconds + timings.RecheckSeconds
	r.Warnings = warnings(r, source)
	return r
}

func summarize(scores metrics.Scores, threshold float64) metrics.Summary {
	ranking := make(chan metrics.Summary)
	go func() { ranking <- metrics.SummarizeRanking(scores, threshold) }()
	return metrics.Summarize(scores, threshold).WithRanking(<-ranking)
}

// AtThreshold returns the report as it would be with another threshold.
func (r *Report) AtThreshold(data *dataset.Dataset, scores metrics.Scores, threshold float64) *Report {
	moved := *r
	moved.Threshold, moved.IsBaseline = threshold, r.IsBaseline && threshold == r.Threshold
	moved.Summary, moved.Examples = r.Summary.AtThreshold(scores, threshold), worstExamples(data, scores, threshold)
	if r.Recheck != nil {
		moved.Recheck = newRecheck(scores, threshold, r.Recheck.Sample)
		others := slices.DeleteFunc(slices.Clone(r.Warnings), isPrecisionWarning)
		moved.Warnings = append(others, moved.PrecisionWarnings()...)
	}
	return &moved
}

func worstExamples(data *dataset.Dataset, scores metrics.Scores, threshold float64) map[metrics.Key][]Example {
	examples := map[metrics.Key][]Example{}
	for key, cases := range metrics.Worst(scores, threshold, examplesKept) {
		for _, worst := range cases {
			examples[key] = append(examples[key], NewExample(data, scores, worst.Pair))
		}
	}
	return examples
}

// NewExample gives a scored pair its text and its identical scores.
func NewExample(data *dataset.Dataset, scores metrics.Scores, pair metrics.Pair) Example {
	return Example{
		Sentence1: data.Sentences[pair.A], Sentence2: data.Sentences[pair.B], Label: exportedLabel(pair.Label),
		Original: pair.Original, Reversed: pair.Reversed,
		Identical1: scores.Identical[pair.A], Identical2: scores.Identical[pair.B],
	}
}

// BaselineScores gives bag of words' scores. It scores each pair once, since it is symmetric and gives equal strings 1.
func BaselineScores(data *dataset.Dataset) metrics.Scores {
	return BaselineWithStrangers(data, metrics.Scores{})
}

// BaselineWithStrangers is BaselineScores with the strangers that a model was given.
func BaselineWithStrangers(data *dataset.Dataset, model metrics.Scores) metrics.Scores {
	words := bow.New(data.Sentences)
	scores := metrics.Scores{Pairs: make([]metrics.Pair, len(data.Pairs)), Identical: make([]float64, len(data.Sentences))}
	for i, pair := range data.Pairs {
		score := words.Score(pair.A, pair.B)
		scores.Pairs[i] = metrics.Pair{A: pair.A, B: pair.B, Label: metrics.Label(pair.Label), Original: score, Reversed: score}
	}
	for i := range scores.Identical {
		scores.Identical[i] = 1
	}
	scores.Strangers, scores.StrangersEach = slices.Clone(model.Strangers), model.StrangersEach
	for i, stranger := range scores.Strangers {
		scores.Strangers[i].Score = words.Score(stranger.Query, stranger.Other)
	}
	return scores
}

// Program names this build of the program.
func Program() string {
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	return fmt.Sprintf("Parascope %s, %s, %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
