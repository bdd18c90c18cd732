package metrics

import (
	"math"

	"parascope/internal/base/stats"
)

const (
	noPairs              = "the dataset has no pairs"
	noLabels             = "no pair is labelled"
	noParaphrases        = "no pair is labelled a paraphrase"
	noNonParaphrases     = "no pair is labelled a non-paraphrase"
	noneCalled           = "no labelled pair is called a paraphrase"
	noneLabelledOrCalled = "no pair is labelled or called a paraphrase"
	noViolations         = "there are no violations"
)

// Summarize computes Tables 1 to 4. A pair is called a paraphrase when its score is strictly above the threshold.
func Summarize(scores Scores, threshold float64) Summary {
	summary := Summary{Metrics: map[Key]*Figure{}, Undefined: map[Key]string{}}
	summary.classify(scores, threshold)
	summary.setAUC(scores)
	summary.checkConsistency(scores, threshold)
	summary.compareWithIdentical(scores, Paraphrase, ParaphraseOverIdentical, ParaphraseOverIdenticalGap, noParaphrases)
	summary.compareWithIdentical(scores, NotParaphrase, NonParaphraseOverIdentical, NonParaphraseOverIdenticalGap, noNonParaphrases)
	return summary
}

// AtThreshold returns what Summarize would at another threshold, given the scores that s was made from.
// It is quick, since it copies the figures that no threshold changes.
func (s Summary) AtThreshold(scores Scores, threshold float64) Summary {
	moved := Summary{Metrics: map[Key]*Figure{}, Undefined: map[Key]string{}, Ranking: s.Ranking}
	moved.classify(scores, threshold)
	moved.checkConsistency(scores, threshold)
	if s.Ranking != nil {
		moved.setStrangerShare(StrangerAccepted, Side{scores, threshold})
	}
	for _, key := range AllKeys {
		if _, computed := moved.Metrics[key]; !computed {
			moved.copyFigure(s, key)
		}
	}
	return moved
}

// classify fills Tables 1 and 2, but for AUC.
func (s *Summary) classify(scores Scores, threshold float64) {
	var counts [3][2]int // by label, from Unlabelled up, and by verdict
	for _, pair := range scores.Pairs {
		counts[pair.Label-Unlabelled][one(pair.Original > threshold)]++
	}
	negatives, positives := counts[NotParaphrase-Unlabelled], counts[Paraphrase-Unlabelled]
	hits, misses, falseAlarms, rejections := positives[1], positives[0], negatives[1], negatives[0]
	labelled := hits + misses + falseAlarms + rejections
	if labelled == 0 {
		s.leaveUndefined(noLabels, Accuracy, F1, Precision, Recall)
		return
	}
	s.Confusion = Confusion{hits, falseAlarms, misses, rejections}
	s.setShare(Accuracy, hits+rejections, labelled, noLabels)
	s.setShare(Precision, hits, hits+falseAlarms, noneCalled)
	s.setShare(Recall, hits, hits+misses, noParaphrases)
	s.setF1()
}

func (s *Summary) setAUC(scores Scores) {
	positives, negatives := scores.byLabel()
	if reason := missingClass(positives, negatives); reason != "" {
		s.leaveUndefined(reason, AUC)
		return
	}
	auc, interval, ok := stats.AUC(positives, negatives)
	s.Metrics[AUC] = (&Figure{Value: auc, Total: len(positives) + len(negatives)}).within(interval, ok)
}

// missingClass says why AUC is undefined, if it is.
func missingClass(positives, negatives []float64) string {
	switch {
	case len(positives)+len(negatives) == 0:
		return noLabels
	case len(positives) == 0:
		return noParaphrases
	case len(negatives) == 0:
		return noNonParaphrases
	}
	return ""
}

func (s *Summary) setF1() {
	hits, errors := s.Confusion.TruePositives, s.Confusion.FalsePositives+s.Confusion.FalseNegatives
	if hits+errors == 0 {
		s.leaveUndefined(noneLabelledOrCalled, F1)
		return
	}
	f1 := func(counts []int) float64 { return float64(2*counts[0]) / float64(2*counts[0]+counts[1]) }
	counts := []int{hits, errors, s.Confusion.TrueNegatives}
	figure := &Figure{Value: f1(counts), Total: hits + errors + s.Confusion.TrueNegatives}
	if hits > 0 && errors > 0 {
		s.Metrics[F1] = figure.within(stats.BootstrapCounts(counts, f1))
		return
	}
	// Every resample would give 0, or 1. F1 is 2j / (1 + j) for the share j of hits among hits and errors,
	// so Wilson's interval for that share carries over.
	j := stats.Wilson(figure.Value, hits+errors)
	s.Metrics[F1] = figure.within(stats.Interval{Low: 2 * j.Low / (1 + j.Low), High: 2 * j.High / (1 + j.High)}, true)
}

// checkConsistency fills Table 3.
func (s *Summary) checkConsistency(scores Scores, threshold float64) {
	flips := 0
	for _, pair := range scores.Pairs {
		flips += one(pair.Flips(threshold))
	}
	sentences := len(scores.Identical)
	s.setShare(ReverseFlips, flips, len(scores.Pairs), noPairs)
	s.setShare(IdenticalRejected, sentences-countAbove(scores.Identical, threshold), sentences, noPairs)
}

// compareWithIdentical fills one half of Table 4.
func (s *Summary) compareWithIdentical(scores Scores, label Label, rate, gap Key, reasonIfEmpty string) {
	var (
		pairs        int
		byViolations [3]int // pairs with none, one and both of their orders in violation
		violating    []stats.Cluster
		all          stats.Cluster
	)
	for _, pair := range scores.Pairs {
		if pair.Label != label {
			continue
		}
		own := scores.violations(pair)
		pairs++
		byViolations[own.Count]++
		if own.Count > 0 {
			violating = append(violating, own)
			all.Sum += own.Sum
			all.Count += own.Count
		}
	}
	if pairs == 0 {
		s.leaveUndefined(reasonIfEmpty, rate, gap)
		return
	}

	share := newShare(all.Count, 2*pairs)
	if max(byViolations[0], byViolations[1], byViolations[2]) == pairs {
		// All pairs are alike, so resampling them would claim certainty.
		s.Metrics[rate] = share.within(stats.Wilson(share.Value, pairs), true)
	} else {
		s.Metrics[rate] = share.within(stats.BootstrapCounts(byViolations[:], func(counts []int) float64 {
			return float64(counts[1]+2*counts[2]) / float64(2*pairs)
		}))
	}

	if all.Count == 0 {
		s.leaveUndefined(noViolations, gap)
		return
	}
	s.Metrics[gap] = &Figure{Value: all.Sum / float64(all.Count), Total: all.Count}
	if len(violating) > 1 {
		s.Metrics[gap].within(stats.BootstrapMean(violating, pairs))
	}
}

func countAbove(scores []float64, threshold float64) int {
	count := 0
	for _, score := range scores {
		count += one(score > threshold)
	}
	return count
}

// WithinTolerance counts the violations of Tables 3 and 4 that a scoring error of this size could explain.
func WithinTolerance(scores Scores, threshold, tolerance float64) int {
	count := 0
	for _, pair := range scores.Pairs {
		if pair.Flips(threshold) && math.Abs(pair.Original-pair.Reversed) <= tolerance {
			count++
		}
		for _, margin := range scores.margins(pair) {
			if pair.Label != Unlabelled && margin > 0 && margin <= tolerance {
				count++
			}
		}
	}
	for _, score := range scores.Identical {
		if score <= threshold && threshold-score < tolerance {
			count++
		}
	}
	return count
}
