package charts

import (
	"fmt"
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// Rival is a run in a comparison.
type Rival struct {
	Name, Colour string
	Tests        *metrics.Comparison // nil for the reference
	Curves       metrics.Curves
	Figures      metrics.Summary
	Link         func(metrics.Key) string
}

// Forest draws each run's differences from the reference, with their intervals. It leaves out the figures on which no
// run differs, and is nil if that leaves none.
func Forest(reference string, list metrics.List, rivals []Rival) *Chart {
	var (
		labels       []string
		rows         [][]Cell
		reach        float64
		intervals    = make([][]stroke, len(rivals))
		sure, unsure = make([][]point, len(rivals)), make([][]point, len(rivals))
	)
	for _, metric := range list.Where(func(m *metrics.Metric) bool { return anyDiffers(rivals, m.Key) }) {
		top := len(labels)
		labels = append(labels, make([]string, len(rivals)+1)...) // a line for each run, and a gap
		if labels[top+(len(rivals)-1)/2] = metric.Name; !metric.HigherIsBetter {
			labels[top+(len(rivals)-1)/2] += "\u00a0↓"
		}
		for i, rival := range rivals {
			d := rival.Tests.Differences[metric.Key]
			if d == nil || d.Low == nil {
				continue
			}
			value, interval, link := report.Points(d.Value), report.DifferenceInterval(d), rival.Link(metric.Key)
			dots := unsure
			if d.Verdict != metrics.NoClearDifference {
				dots = sure
			}
			text := fmt.Sprintf("%s %s (%s)\n%s", metric.Name, value, interval, d.Reading())
			dots[i] = append(dots[i], point{100 * d.Value, top + i, text, link})
			intervals[i] = append(intervals[i], stroke{100 * *d.Low, top + i, 100 * *d.High, top + i})
			rows = append(rows, append([]Cell{{metric.Name, link}}, row(rival.Name, value, interval, d.Reading())...))
			reach = max(reach, -100**d.Low, 100**d.High)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	step := 5 * math.Pow10(int(math.Floor(math.Log10(reach/2.5))))
	reach = step * math.Ceil(reach/step)
	p := newPlot(opts.XAxis{Type: "value", Min: -reach, Max: reach, Name: "Difference, in points"}, opts.YAxis{
		Type: "category", Data: labels[:len(labels)-1], Inverse: opts.Bool(true),
		AxisLabel: &opts.AxisLabel{Show: opts.Bool(true), Interval: "0", Width: 120, Overflow: "break"},
	}, "item", true)
	p.GridList[0].Left, p.GridList[0].Top, p.rows = "132", "36", rows
	for i, rival := range rivals {
		p.strokes(rival.Name, rival.Colour, 2, 1, intervals[i]...)
		p.dots(rival.Name, rival.Colour, 9, 1, sure[i])
		p.dots(rival.Name, rival.Colour, 8, 1, unsure[i])
		p.hollow()
	}
	p.MultiSeries[0].ConfigureSeriesOpts(verticalLine(0, "")...)
	chart := p.chart("Differences from "+reference,
		"With paired 95% intervals. A filled dot is a clear difference, and ↓ means that lower is better.",
		"Figure", "Run", "Difference", "95% interval", "Verdict")
	chart.Height = max(220, 90+len(labels)*max(10, 19-2*len(rivals)))
	return &chart
}

func anyDiffers(rivals []Rival, key metrics.Key) bool {
	for _, rival := range rivals {
		if d := rival.Tests.Differences[key]; d != nil && d.Low != nil && d.Value != 0 {
			return true
		}
	}
	return false
}

// verticalLine crosses a whole plot at x, under a name.
func verticalLine(x any, name string) []charts.SeriesOpts {
	return []charts.SeriesOpts{
		charts.WithMarkLineNameXAxisItemOpts(opts.MarkLineNameXAxisItem{Name: name, XAxis: x}),
		charts.WithMarkLineStyleOpts(opts.MarkLineStyle{
			Symbol:    []string{"none", "none"},
			Label:     &opts.Label{Show: opts.Bool(name != ""), Formatter: "{b}", Color: "var(--muted)"},
			LineStyle: &opts.LineStyle{Color: "var(--muted)", Type: "dashed", Width: 1},
		}),
	}
}

// PrecisionRecall overlays the runs' curves, each with a dot at its threshold. It is nil without paraphrases.
func PrecisionRecall(rivals []Rival) *Chart {
	p := newPlot(percentX("Recall"), percentY("Precision"), "item", true)
	for _, rival := range rivals {
		var points []point
		next := 0.1
		for _, at := range rival.Curves.PrecisionRecall {
			points = append(points, point{x: rounded(100 * at.X), y: rounded(100 * at.Y)})
			if at.X >= next-1e-9 { // the table has a row for each tenth of recall
				p.addRow("", rival.Name, report.Percent(at.X), report.Percent(at.Y), fmt.Sprintf("%.6g", at.Threshold))
				next = math.Floor(10*at.X+1e-9)/10 + 0.1
			}
		}
		p.line(rival.Name, rival.Colour, points)
		if x, y := rival.Figures.Metrics[metrics.Recall], rival.Figures.Metrics[metrics.Precision]; x != nil && y != nil {
			text := fmt.Sprintf("precision %s%% at recall %s%%", report.Value(y), report.Value(x))
			p.dots(rival.Name, rival.Colour, 10, 1, []point{{x: 100 * x.Value, y: 100 * y.Value, text: text}})
		}
	}
	if len(p.rows) == 0 {
		return nil
	}
	return new(p.chart("Precision and recall", "A higher curve is better at any threshold. A dot is the run’s own.",
		"Run", "Recall", "Precision", "Threshold"))
}
