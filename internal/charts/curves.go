package charts

import (
	"fmt"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// Curves draws those of a run's curves that are defined, each marked where the threshold stands.
// link gives the address of the same page at another threshold.
func Curves(
	curves metrics.Curves, at metrics.Summary, threshold float64, link func(threshold float64) string,
) (all []Chart) {
	exact := link
	link = func(threshold float64) string { // to the threshold as it is shown
		shown, _ := strconv.ParseFloat(fmt.Sprintf("%.6g", threshold), 64)
		return exact(shown)
	}
	lowest := 0.0
	if len(curves.Accuracy) > 0 {
		lowest = curves.Accuracy[0].X
		all = append(all, byThreshold("Accuracy", "Labelled pairs in their original order.", curves.Accuracy, threshold,
			at.Metrics[metrics.Accuracy], link))
	}
	if len(curves.Flips) > 0 {
		all = append(all, byThreshold("Flips", "Pairs whose verdict changes when the sentences swap places.", curves.Flips,
			threshold, at.Metrics[metrics.ReverseFlips], link))
	}

	if len(curves.ROC) > 0 {
		roc := newTradeOff("False positive rate", "Recall", curves.ROC, lowest, link)
		roc.segments(guideColour, "dashed", stroke{0, 0, 100, 100})
		if recall := at.Metrics[metrics.Recall]; recall != nil {
			roc.mark(100*at.Metrics[metrics.FalseAcceptRate].Value, 100*recall.Value)
		}
		all = append(all, roc.chart("ROC", "The area under it is "+report.Value(at.Metrics[metrics.AUC])+
			". The diagonal is a coin toss.", "Threshold", "False positive rate", "Recall"))
	}
	if len(curves.PrecisionRecall) > 0 {
		pr := newTradeOff("Recall", "Precision", curves.PrecisionRecall, lowest, link)
		if recall, precision := at.Metrics[metrics.Recall], at.Metrics[metrics.Precision]; recall != nil && precision != nil {
			pr.mark(100*recall.Value, 100*precision.Value)
		}
		all = append(all, pr.chart("Precision and recall", "For the paraphrase class.", "Threshold", "Recall", "Precision"))
	}
	if len(curves.Calibration) > 0 {
		all = append(all, calibration(curves))
	}
	return all
}

// mark shows where the threshold stands.
func (p *plot) mark(x, y float64) { p.dots("", "var(--text)", 10, 1, []point{{x: x, y: y}}) }

func byThreshold(
	name, caption string, curve []metrics.Point, threshold float64, now *metrics.Figure, link func(float64) string,
) Chart {
	axis := opts.XAxis{Type: "value", Min: curve[0].X, Max: curve[len(curve)-1].X, Name: "Threshold"}
	p := newPlot(axis, scaledPercentY(), "axis", false)
	var points []point
	for _, at := range curve {
		shown, href := fmt.Sprintf("%.6g", at.X), link(at.X)
		points = append(points, point{at.X, 100 * at.Y, report.Percent(at.Y) + "% at " + shown, href})
		p.addRow(href, shown, report.Percent(at.Y))
	}
	p.line(name, "var(--accent)", points)
	if now != nil {
		p.mark(threshold, 100*now.Value)
	}
	return p.chart(name+" by threshold", caption, "Threshold", name)
}

func newTradeOff(x, y string, curve []metrics.Point, lowest float64, link func(float64) string) *plot {
	p := newPlot(percentX(x), percentY(y), "axis", false)
	var points []point
	for _, at := range curve {
		// The end of a curve may need a threshold below every score, which cannot be chosen.
		shown, href := fmt.Sprintf("%.6g", at.Threshold), ""
		if at.Threshold >= lowest {
			href = link(at.Threshold)
		}
		text := fmt.Sprintf("%s%%\n%s: %s%%\nThreshold: %s", report.Percent(at.Y), x, report.Percent(at.X), shown)
		points = append(points, point{100 * at.X, 100 * at.Y, text, href})
		p.addRow(href, shown, report.Percent(at.X), report.Percent(at.Y))
	}
	p.line(y, "var(--accent)", points)
	return p
}

func calibration(curves metrics.Curves) Chart {
	p := newPlot(unitX("Mean score"), percentY("Paraphrases"), "item", false)
	var points []point
	var intervals []stroke
	for _, bin := range curves.Calibration {
		share, scores := &bin.Share, fmt.Sprintf("%.1f to %.1f", bin.Low, bin.High)
		points = append(points, point{
			x: bin.MeanScore, y: 100 * share.Value,
			text: fmt.Sprintf("Scores of %s\n%s are paraphrases", scores, report.Cases(share)),
		})
		intervals = append(intervals, stroke{bin.MeanScore, 100 * *share.Low, bin.MeanScore, 100 * *share.High})
		p.addRow("", scores, fmt.Sprintf("%.4f", bin.MeanScore),
			report.Value(share), report.Interval(share), report.Cases(share))
	}
	p.segments(guideColour, "dashed", stroke{0, 0, 1, 100})
	p.segments("var(--accent)", "solid", intervals...)
	p.dots("", "var(--accent)", 8, 1, points)
	caption := fmt.Sprintf("On the diagonal, a score is a probability. The mean distance from it is %s points.",
		report.Percent(*curves.CalibrationError))
	return p.chart("Calibration", caption, "Scores", "Mean score", "Paraphrases", "95% interval", "Cases")
}
