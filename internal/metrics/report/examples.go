package report

import (
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// examplesKept is how many of the worst cases a report holds for each kind of fault.
const examplesKept = 10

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
