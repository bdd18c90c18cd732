package charts

import (
	"fmt"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// VersionFigure is one version's value of a figure.
type VersionFigure struct {
	Name, Link string
	Figure     *metrics.Figure
	Baseline   bool
}

// AcrossVersions draws a figure with its interval for each version, and a line at the baseline's value.
func AcrossVersions(figure *metrics.Metric, colour string, versions []VersionFigure) Chart {
	p := newPlot(opts.XAxis{Type: "category"}, scaledPercentY(), "item", false)
	var (
		names     []string
		points    []point
		intervals []stroke
	)
	for i, version := range versions {
		f := version.Figure
		names = append(names, version.Name)
		p.addRow(version.Link, version.Name, report.Value(f), report.Interval(f), report.Cases(f))
		if f == nil {
			continue
		}
		points = append(points, point{
			i, 100 * f.Value, fmt.Sprintf("%s: %s%%\n%s", version.Name, report.Value(f), report.Interval(f)), version.Link,
		})
		if f.Low != nil {
			intervals = append(intervals, stroke{i, 100 * *f.Low, i, 100 * *f.High})
		}
		if version.Baseline {
			p.segments(guideColour, "dashed", stroke{0, 100 * f.Value, len(versions) - 1, 100 * f.Value})
		}
	}
	p.SetXAxis(names)
	p.segments(colour, "solid", intervals...)
	p.dots("", colour, 9, 1, points)
	return p.chart(figure.Name, figure.Definition, "Version", figure.Name, "95% interval", "Cases")
}

// Training draws a quantity that was logged in training, given as steps and values.
func Training(name string, logged [][2]float64) Chart {
	p := newPlot(opts.XAxis{Type: "value", Name: "Step", Max: "dataMax"},
		opts.YAxis{Type: "value", Scale: opts.Bool(true)}, "axis", false)
	var points []point
	for _, at := range logged {
		step, value := prose.Count(int(at[0])), fmt.Sprintf("%.4g", at[1])
		points = append(points, point{x: at[0], y: at[1], text: value + " at step " + step})
		p.addRow("", step, value)
	}
	p.line(name, "var(--accent)", points)
	return p.chart(name, "", "Step", name)
}
