package metrics

import (
	"math"
	"sort"
)

const calibrationBins = 10

// CalibrationBin holds the labelled pairs that score above Low and at most High; the first also those that score 0.
type CalibrationBin struct {
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	MeanScore float64 `json:"mean_score"`
	Share     Figure  `json:"share"` // of them that are paraphrases
}

// calibrate returns the bins that hold a pair, and the expected calibration error:
// the distance between a bin's share and its mean score, averaged over pairs.
func calibrate(positives, negatives []float64) ([]CalibrationBin, *float64) {
	edge := func(bin int) float64 { return float64(bin) / calibrationBins }
	var (
		counts [calibrationBins][2]int // by label
		sums   [calibrationBins]float64
	)
	for label, class := range [2][]float64{NotParaphrase: negatives, Paraphrase: positives} {
		for _, score := range class {
			bin := sort.Search(calibrationBins-1, func(bin int) bool { return score <= edge(bin+1) })
			counts[bin][label]++
			sums[bin] += score
		}
	}
	var (
		bins     []CalibrationBin
		distance float64
	)
	for bin, count := range counts {
		if total := count[NotParaphrase] + count[Paraphrase]; total > 0 {
			share := Share(count[Paraphrase], total)
			bins = append(bins, CalibrationBin{edge(bin), edge(bin + 1), sums[bin] / float64(total), *share})
			distance += math.Abs(float64(count[Paraphrase]) - sums[bin])
		}
	}
	return bins, new(distance / float64(len(positives)+len(negatives)))
}
