package metrics

import "parascope/internal/stats"

// Key names a figure in JSON.
type Key string

// The figures of Tables 1 to 4.
const (
	Accuracy                      Key = "accuracy"
	F1                            Key = "f1"
	Precision                     Key = "precision"
	Recall                        Key = "recall"
	AUC                           Key = "auc"
	ReverseFlips                  Key = "reverse_flips"
	IdenticalRejected             Key = "identical_rejected"
	ParaphraseOverIdentical       Key = "paraphrase_over_identical"
	ParaphraseOverIdenticalGap    Key = "paraphrase_over_identical_gap"
	NonParaphraseOverIdentical    Key = "non_paraphrase_over_identical"
	NonParaphraseOverIdenticalGap Key = "non_paraphrase_over_identical_gap"
)

// Keys lists the figures in the order of the tables.
var Keys = []Key{
	Accuracy, F1, Precision, Recall, AUC, ReverseFlips, IdenticalRejected,
	ParaphraseOverIdentical, ParaphraseOverIdenticalGap, NonParaphraseOverIdentical, NonParaphraseOverIdenticalGap,
}

// HigherIsBetter is true of Tables 1 and 2. The figures of Tables 3 and 4 measure faults.
func (k Key) HigherIsBetter() bool {
	return k == Accuracy || k == F1 || k == Precision || k == Recall || k == AUC
}

// Figure is a fraction with its 95% interval and the cases behind it.
type Figure struct {
	Value float64 `json:"value"`
	// Low and High are nil when the cases are too few to show any spread.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Count is the numerator of a share, and nil for other figures.
	Count *int `json:"count,omitempty"`
	Total int  `json:"total"`
}

func (f *Figure) within(interval stats.Interval, ok bool) *Figure {
	if ok {
		f.Low, f.High = &interval.Low, &interval.High
	}
	return f
}

// Confusion counts the labelled pairs by label and verdict, in their original order.
type Confusion struct {
	TruePositives  int `json:"true_positives"`
	FalsePositives int `json:"false_positives"`
	FalseNegatives int `json:"false_negatives"`
	TrueNegatives  int `json:"true_negatives"`
}

// Summary holds every figure of the tables. An undefined figure is nil, with its reason in Undefined.
type Summary struct {
	Metrics   map[Key]*Figure `json:"metrics"`
	Undefined map[Key]string  `json:"undefined"`
	Confusion Confusion       `json:"confusion"`
}

func (s Summary) leaveUndefined(reason string, keys ...Key) {
	for _, key := range keys {
		s.Metrics[key] = nil
		s.Undefined[key] = reason
	}
}

// setShare records a plain share with Wilson's interval, or the reason that it has no cases.
func (s Summary) setShare(key Key, count, total int, reasonIfEmpty string) {
	if total == 0 {
		s.leaveUndefined(reasonIfEmpty, key)
		return
	}
	figure := newShare(count, total)
	s.Metrics[key] = figure.within(stats.Wilson(figure.Value, total), true)
}

func newShare(count, total int) *Figure {
	return &Figure{Value: float64(count) / float64(total), Count: &count, Total: total}
}
