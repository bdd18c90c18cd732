package charts

import (
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/metrics/report"
)

// StepLine is a training job, or several seeds of one, whose range is then drawn as a band around their mean.
type StepLine struct {
	Name, Colour string
	Band         bool
	Points       []StepPoint
}

// StepPoint is a figure at a step. Low and High are a band's ends, or else the figure's interval, if it has one.
type StepPoint struct {
	Step, Seeds int
	Value       float64
	Low, High   *float64
	Link        string
}

// ByStep draws a figure over the steps of training.
func ByStep(title, caption, figure string, lines []StepLine) Chart {
	p := newPlot(opts.XAxis{Type: "value", Name: "Step", Max: "dataMax"}, scaledPercentY(), "axis", true)
	for _, line := range lines {
		var middle, upper, lower []point
		for _, at := range line.Points {
			step, value, spread := prose.Count(at.Step), report.Percent(at.Value), ""
			if at.Low != nil {
				spread = report.Percent(*at.Low) + "–" + report.Percent(*at.High)
			}
			middle = append(middle, point{at.Step, 100 * at.Value, value + "% at step " + step, at.Link})
			interval, seeds := spread, ""
			if line.Band {
				interval, seeds = "", spread+" over "+prose.Plural(at.Seeds, "seed")
				upper = append(upper, point{x: at.Step, y: 100 * *at.High})
				lower = append(lower, point{x: at.Step, y: 100 * *at.Low})
			}
			p.rows = append(p.rows, []Cell{{Text: line.Name}, {step, at.Link}, {Text: value}, {Text: interval}, {Text: seeds}})
		}
		p.AddSeries(line.Name, values(middle),
			charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(len(middle) <= 40), Symbol: "circle", SymbolSize: 5}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: line.Colour}))
		if slices.Reverse(lower); line.Band {
			// A line that goes out along the top and back along the bottom has just the band as its area.
			p.AddSeries(line.Name, values(append(upper, lower...)),
				charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(false), Symbol: "none"}),
				charts.WithItemStyleOpts(opts.ItemStyle{Color: line.Colour}),
				charts.WithLineStyleOpts(opts.LineStyle{Opacity: opts.Float(0)}),
				charts.WithAreaStyleOpts(opts.AreaStyle{Color: line.Colour, Opacity: opts.Float(0.18)}))
		}
	}
	return p.chart(title, caption, "Training job", "Step", figure, "95% interval", "Range")
}
