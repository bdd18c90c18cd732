package charts

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model/provenance"
)

// Costed is a version's value of a figure, with what its scores cost.
type Costed struct {
	Name, Link, Colour string
	Figure             *metrics.Figure
	Cost               *report.Cost
}

// AgainstCost draws a figure against time and against price. Each chart needs two versions with that cost.
func AgainstCost(figure *metrics.Metric, versions []Costed) (drawn []Chart) {
	for _, axis := range []struct {
		title, name, least string
		of                 func(*report.Cost) float64
		write              func(float64) string
	}{
		{"time", "Seconds for 1,000 inputs", "faster", (*report.Cost).Seconds, report.Rounded},
		{"price", "Dollars for 1,000 inputs", "cheaper", (*report.Cost).Price, provenance.Dollars},
	} {
		known := slices.DeleteFunc(slices.Clone(versions), func(v Costed) bool {
			return v.Cost == nil || axis.of(v.Cost) == 0
		})
		if len(known) < 2 {
			continue
		}
		p := newPlot(opts.XAxis{Type: "log", Name: axis.name}, scaledPercentY(), "item", false)
		low, high := math.Inf(1), 0.0
		for _, v := range known {
			x, f := axis.of(v.Cost), v.Figure
			low, high = min(low, x), max(high, x)
			beaten := slices.ContainsFunc(known, func(other Costed) bool {
				return axis.of(other.Cost) < x &&
					(other.Figure.Value == f.Value || other.Figure.Value > f.Value == figure.HigherIsBetter)
			})
			if f.Low != nil {
				p.segments(guideColour, "solid", stroke{x, 100 * *f.Low, x, 100 * *f.High})
			}
			p.namedDots(v.Name, v.Colour, []string{v.Name},
				[]point{{x, 100 * f.Value, fmt.Sprintf("%s%%\n%s", report.Value(f), v.Cost), v.Link}})
			if beaten {
				p.hollow()
			}
			p.addRow(v.Link, v.Name, report.Value(f), report.Interval(f), axis.write(x))
		}
		p.XAxisList[0].Min = math.Pow10(int(math.Floor(math.Log10(low / 1.2))))
		p.XAxisList[0].Max = math.Pow10(int(math.Ceil(math.Log10(high * 1.2))))
		drawn = append(drawn, p.chart(figure.Name+" against "+axis.title,
			"Left is "+axis.least+", on a logarithmic scale. A dot is hollow where a "+axis.least+
				" version does as well. The lines are 95% intervals.",
			"Version", figure.Name, "95% interval", axis.name))
	}
	return drawn
}

// Cascade draws held-out quality against the share that is passed on. A cost may be nil.
func Cascade(dearName string, steps []threshold.Step, cheap, dear *report.Cost) Chart {
	p := newPlot(percentX("Pairs passed on"), scaledPercentY(), "axis", true)
	header := []string{"Passed on", "Accuracy", "95% interval", "F1", "Scores to pass on"}
	timed := cheap != nil && dear != nil
	priced := timed && cheap.Price()+dear.Price() > 0
	if timed {
		header = append(header, "Seconds for 1,000")
	}
	if priced {
		header = append(header, "Dollars for 1,000")
	}
	var accuracy, f1 []point
	for _, step := range steps {
		x, passed := 100*step.Passed, report.Percent(step.Passed)+"%"
		accuracy = append(accuracy, point{x: x, y: 100 * step.Accuracy.Value,
			text: fmt.Sprintf("%s%% with %s passed on", report.Value(step.Accuracy), passed)})
		f1 = append(f1, point{x: x, y: 100 * step.F1, text: report.Percent(step.F1) + "%"})
		cells := []string{
			passed, report.Value(step.Accuracy), report.Interval(step.Accuracy), report.Percent(step.F1), step.Band.String(),
		}
		if timed {
			cells = append(cells, report.Rounded(cheap.Seconds()+step.Passed*dear.Seconds()))
		}
		if priced {
			cells = append(cells, provenance.Dollars(cheap.Price()+step.Passed*dear.Price()))
		}
		p.addRow("", cells...)
	}
	alone := 100 * steps[len(steps)-1].Accuracy.Value
	p.line("Accuracy", "var(--accent)", accuracy)
	p.line("F1", "var(--muted)", f1)
	p.segments(guideColour, "dashed", stroke{0, alone, 100, alone})
	return p.chart("Held-out quality against the share passed on",
		"The dashed line is the accuracy of "+dearName+" alone.", header...)
}
