// Package charts turns results into ECharts options. Colours are CSS variables, which the page resolves for
// its theme, so a series keeps its colour everywhere.
package charts

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/metrics"
)

var seriesNames = map[metrics.SeriesKey]string{
	metrics.AllPairs:       "All pairs",
	metrics.Paraphrases:    "Paraphrases",
	metrics.NonParaphrases: "Non-paraphrases",
	metrics.UnlabelledOnes: "Unlabelled",
	metrics.IdenticalPairs: "Identical",
}

// Chart is a chart's options, with the same numbers as a table.
type Chart struct {
	Options string // JSON
	Series  []string
	Bins    []Bin // those that hold anything
}

// Bin is one row of a chart's table.
type Bin struct {
	Range  string
	Counts []int // one for each series
}

// Margins draws Figure 1a, and marks the part right of zero.
func Margins(histogram metrics.Histogram, logScale bool) (Chart, error) {
	return draw(histogram, logScale, "f(s, s′) − f(s, s)", 0, "Outscores (s, s)", "var(--chart-fault)")
}

// Scores draws Figure 1b, and marks the part above the threshold.
func Scores(histogram metrics.Histogram, threshold float64, logScale bool) (Chart, error) {
	return draw(histogram, logScale, "Score", threshold, "Called a paraphrase", "var(--chart-region)")
}

func draw(histogram metrics.Histogram, logScale bool, axis string, markFrom float64, mark, markColour string) (Chart, error) {
	edges := histogram.Edges
	bar := charts.NewBar()
	bar.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithGridOpts(opts.Grid{Left: "52", Right: "14", Top: "52", Bottom: "46"}),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(true), Top: "0", Left: "0", ItemWidth: 10, ItemHeight: 10, Icon: "roundRect"}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
		charts.WithXAxisOpts(opts.XAxis{
			Type: "value", Min: edges[0], Max: edges[len(edges)-1], Name: axis, NameLocation: "middle", NameGap: 28,
			SplitLine: &opts.SplitLine{Show: opts.Bool(false)},
		}),
		charts.WithYAxisOpts(shareAxis(histogram, logScale)),
	)

	var chart Chart
	for _, series := range histogram.Series {
		var bars []opts.BarData
		for bin, count := range series.Counts {
			var share any // an empty bin has no place on a log scale
			if count > 0 {
				share = 100 * float64(count) / float64(series.Total)
			}
			bars = append(bars, opts.BarData{Name: binRange(edges, bin), Value: []any{(edges[bin] + edges[bin+1]) / 2, share, count}})
		}
		chart.Series = append(chart.Series, seriesNames[series.Key])
		bar.AddSeries(seriesNames[series.Key], bars,
			charts.WithBarChartOpts(opts.BarChart{BarGap: "0%", BarCategoryGap: "14%"}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: "var(--series-" + strings.ReplaceAll(string(series.Key), "_", "-") + ")"}))
	}
	if len(bar.MultiSeries) > 0 {
		bar.MultiSeries[0].ConfigureSeriesOpts(
			charts.WithMarkAreaData([]opts.MarkAreaData{{Name: mark, XAxis: markFrom}, {XAxis: 1}}),
			charts.WithMarkAreaStyleOpts(opts.MarkAreaStyle{
				ItemStyle: &opts.ItemStyle{Color: markColour},
				Label:     &opts.Label{Show: opts.Bool(true), Position: "top", Color: "var(--muted)"},
			}))
	}
	chart.Bins = filledBins(histogram)

	// go-echarts' own rendering would let text in the options become script.
	bar.Validate()
	options, err := json.Marshal(bar.JSON())
	chart.Options = string(options)
	return chart, err
}

// shareAxis shows each series in percent of its own total, since the series differ in size.
func shareAxis(histogram metrics.Histogram, logScale bool) opts.YAxis {
	axis := opts.YAxis{Type: "value", AxisLabel: &opts.AxisLabel{Show: opts.Bool(true), Formatter: "{value}%"}}
	if logScale {
		largest := 1
		for _, series := range histogram.Series {
			largest = max(largest, series.Total)
		}
		// Start clearly below the share of a single case, so that it too gets a bar.
		axis.Type, axis.Min, axis.Max = "log", math.Pow10(int(math.Floor(math.Log10(50/float64(largest))))), 100
	}
	return axis
}

func filledBins(histogram metrics.Histogram) (bins []Bin) {
	for bin := range len(histogram.Edges) - 1 {
		row, total := Bin{Range: binRange(histogram.Edges, bin)}, 0
		for _, series := range histogram.Series {
			row.Counts = append(row.Counts, series.Counts[bin])
			total += series.Counts[bin]
		}
		if total > 0 {
			bins = append(bins, row)
		}
	}
	return bins
}

func binRange(edges []float64, bin int) string {
	opening := "("
	if bin == 0 {
		opening = "["
	}
	return strings.ReplaceAll(fmt.Sprintf("%s%.2f, %.2f]", opening, edges[bin], edges[bin+1]), "-", "−")
}
