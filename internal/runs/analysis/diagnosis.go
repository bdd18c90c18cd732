package analysis

import (
	"context"

	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
)

// readAtOnceBelow is the number of pairs from which a report leaves to other tabs all that needs the scores.
const readAtOnceBelow = 20_000

// blindUpTo is the highest AUC that a blind model's interval may allow. A wider one says only that the pairs are few.
const blindUpTo = 0.65

// fewestTied pairs with one and the same score, which give the AUC no interval, show a blind model too.
const fewestTied = 20

// Diagnosis is what a run's scores say about why its verdicts are wrong.
type Diagnosis struct {
	// Mistakes and Worst are empty for a large run.
	Mistakes []explore.Mistake
	Worst    []explore.Weakness
	// Blind says that the scores are no better than a coin toss, so that no threshold would help.
	Blind bool
	AUC   *metrics.Figure
	// Better is a threshold and its accuracy, where that lies above the interval of the accuracy in view.
	Better *metrics.Point
}

// Diagnose takes the figures at the threshold in view. It returns nil if no verdict is wrong.
func (v View) Diagnose(ctx context.Context, figures metrics.Summary) (*Diagnosis, error) {
	accuracy, auc := figures.Metrics[metrics.Accuracy], figures.Metrics[metrics.AUC]
	if accuracy == nil || accuracy.Value == 1 {
		return nil, nil
	}
	d := &Diagnosis{AUC: auc, Blind: isBlind(auc)}
	if v.Run.Dataset.Pairs >= readAtOnceBelow {
		return d, nil
	}
	data, scored, err := v.Load(ctx)
	if err != nil {
		return nil, err
	}
	side := metrics.Side{Scores: scored.Scores, Threshold: v.Threshold}
	d.Mistakes, d.Worst = data.Index.Mistakes(side), data.Index.Slices(side).Worst
	if best := scored.curves().BestAccuracy; best != nil && !d.Blind && best.Y > *accuracy.High &&
		best.Y > figures.Confusion.Majority() {
		d.Better = best
	}
	return d, nil
}

func isBlind(auc *metrics.Figure) bool {
	if auc == nil || auc.Low == nil {
		return auc != nil && auc.Value == 0.5 && auc.Total >= fewestTied
	}
	return *auc.Low <= 0.5 && *auc.High < blindUpTo
}

// Mistakes describes the run's wrong verdicts, at any size.
func (v View) Mistakes(ctx context.Context) ([]explore.Mistake, error) {
	data, scored, err := v.Load(ctx)
	if err != nil {
		return nil, err
	}
	return data.Index.Mistakes(metrics.Side{Scores: scored.Scores, Threshold: v.Threshold}), nil
}
