package runui

import (
	"fmt"
	"math"

	"parascope/internal/charts"
	"parascope/internal/metrics"
)

// keyFigure is one of the large figures at the top of a report.
type keyFigure struct {
	*metrics.Metric
	Figure  *metrics.Figure
	HeldOut bool
	Change  *metrics.Difference // from the version that this one would replace, or nil
}

// KeyFigures returns the first five of these that the run has. A fitted threshold's are the held-out ones.
func (p runPage) KeyFigures() (figures []keyFigure) {
	for _, key := range []metrics.Key{
		metrics.AveragePrecision, metrics.Accuracy, metrics.FalseAcceptRate, metrics.ReverseFlips, metrics.TestOrder,
		metrics.F1, metrics.IdenticalRejected,
	} {
		metric := key.Metric()
		shown := keyFigure{Metric: metric, Figure: p.Report.Fair(key), HeldOut: p.Report.Flattered(key) != nil}
		byConstruction := metric.HoldsByConstruction(p.Report.Provenance.Traits)
		if shown.Figure == nil || byConstruction && shown.Figure.Value == 0 || len(figures) == 5 {
			continue
		}
		// A stored comparison is of both runs' own figures, so it says nothing of a held-out or a moved one.
		if before := p.Predecessor; before != nil && before.Tests != nil && !shown.HeldOut &&
			before.Run.Summary.Model.Flattered(key) == nil && (!p.Moved() || !metric.NeedsThreshold) {
			shown.Change = before.Tests.Differences[key]
		}
		figures = append(figures, shown)
	}
	return figures
}

// forest is each figure's differences from the first run, on one axis.
type forest struct {
	Reach float64 // from zero to either end of the axis
	Rows  []forestRow
}

type forestRow struct {
	*metrics.Metric
	Marks []forestMark
}

type forestMark struct {
	*metrics.Difference
	Name, Colour string
}

// Forest leaves out the gaps, which are no shares, and the figures on which no run differs from the first.
func (p comparePage) Forest() (f forest) {
	const step = 0.05
	for _, metric := range metrics.InPaper() {
		row, differs := forestRow{Metric: metric}, false
		for place, compared := range p.Runs {
			if compared.Tests == nil || metric.Table == metrics.OverIdentical && metric.Check == nil {
				continue
			}
			if d := compared.Tests.Differences[metric.Key]; d != nil && d.Low != nil {
				row.Marks = append(row.Marks, forestMark{d, p.Runs.Name(place), charts.RunColour(place)})
				differs = differs || d.Value != 0
			}
		}
		if !differs {
			continue
		}
		for _, mark := range row.Marks {
			f.Reach = max(f.Reach, step*math.Ceil(max(-*mark.Low, *mark.High)/step))
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}

// At places a difference on the axis.
func (f forest) At(difference float64) string { return fmt.Sprintf("%.2f%%", 50+49*difference/f.Reach) }

// Lowest is the axis's left end.
func (f forest) Lowest() float64 { return -f.Reach }
