package metrics

import (
	"slices"

	"parascope/internal/base/stats"
)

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

// The figures of ranking and of the strangers condition.
const (
	PairwiseAccuracy      Key = "pairwise_accuracy"
	MRR                   Key = "mrr"
	MAP                   Key = "map"
	NDCG                  Key = "ndcg"
	PrecisionAt1          Key = "p_at_1"
	SelfFirst             Key = "self_first"
	StrangerAccepted      Key = "stranger_accepted"
	StrangerOverIdentical Key = "stranger_over_identical"
)

var (
	// StrangerKeys lists the figures that only a run with strangers has.
	StrangerKeys = []Key{StrangerAccepted, StrangerOverIdentical}
	// RankingKeys lists the figures past the tables. They all depend on the number of strangers.
	RankingKeys = slices.Concat(QueryKeys, []Key{SelfFirst}, StrangerKeys)
	// AllKeys lists every figure of a run.
	AllKeys = slices.Concat(Keys, RankingKeys)
)

// OfRanking says whether this is one of RankingKeys.
func (k Key) OfRanking() bool { return slices.Contains(RankingKeys, k) }

// HigherIsBetter is true of Tables 1 and 2 and of ranking. The other figures measure faults.
func (k Key) HigherIsBetter() bool {
	return k == Accuracy || k == F1 || k == Precision || k == Recall || k == AUC || k == SelfFirst || slices.Contains(QueryKeys, k)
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
	// Ranking is set when Metrics has the figures of RankingKeys too.
	Ranking *QueryCounts `json:"ranking,omitempty"`
}

// copyFigure takes a figure, or its reason, from a summary that has either.
func (s Summary) copyFigure(from Summary, key Key) {
	if figure, known := from.Metrics[key]; figure != nil {
		s.Metrics[key] = new(*figure)
	} else if known {
		s.leaveUndefined(from.Undefined[key], key)
	}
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
	s.Metrics[key] = Share(count, total)
}

func newShare(count, total int) *Figure {
	return &Figure{Value: float64(count) / float64(total), Count: &count, Total: total}
}

// Share returns a plain share with Wilson's interval, or nil if there are no cases.
func Share(count, total int) *Figure { return ShareOfDependent(count, total, total) }

// ShareOfDependent is Share for cases that vary only as much as fewer independent ones would.
func ShareOfDependent(count, total, independent int) *Figure {
	if total == 0 {
		return nil
	}
	figure := newShare(count, total)
	return figure.within(stats.Wilson(figure.Value, independent), true)
}
