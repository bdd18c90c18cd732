package charts

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
)

// SeriesNames names the series of the histograms.
var SeriesNames = map[metrics.SeriesKey]string{
	metrics.AllPairs:       "All pairs",
	metrics.Paraphrases:    "Paraphrases",
	metrics.NonParaphrases: "Non-paraphrases",
	metrics.UnlabelledOnes: "Unlabelled",
	metrics.IdenticalPairs: "Identical",
	metrics.StrangerPairs:  "Strangers",
}

// labelSeries has a series for each label, from Paraphrase down.
var labelSeries = []metrics.SeriesKey{metrics.Paraphrases, metrics.NonParaphrases, metrics.UnlabelledOnes}

func seriesColour(key metrics.SeriesKey) string {
	return "var(--series-" + strings.ReplaceAll(string(key), "_", "-") + ")"
}

// BarLink gives the address of the pairs of a series whose value lies in (above, to]. Above is -Inf for the first bin.
type BarLink func(series metrics.SeriesKey, above, to float64) string

// Bars is a series of a histogram, as it is drawn.
type Bars struct {
	metrics.Series
	Name, Colour string
	Link         BarLink // may be nil
}

// Histogram is how to draw bars.
type Histogram struct {
	Edges    []float64
	Bars     []Bars
	LogScale bool
	from     int // the first bin that is drawn
}

// ByLabel draws each series of one run's histogram in its own colour.
func ByLabel(histogram metrics.Histogram, logScale bool, link BarLink) Histogram {
	drawn := Histogram{Edges: histogram.Edges, LogScale: logScale}
	for _, series := range histogram.Series {
		drawn.Bars = append(drawn.Bars, Bars{series, SeriesNames[series.Key], seriesColour(series.Key), link})
	}
	return drawn
}

// Separation draws how well the scores part the labels, over only the range in which they and the threshold lie.
func (h Histogram) Separation(threshold *float64) Chart {
	h.Bars = slices.DeleteFunc(slices.Clone(h.Bars), func(bars Bars) bool {
		return !slices.Contains(labelSeries, bars.Key)
	})
	for h.from < len(h.Edges)-2 && (threshold == nil || h.Edges[h.from+1] < *threshold) &&
		!slices.ContainsFunc(h.Bars, func(bars Bars) bool { return bars.Counts[h.from] > 0 }) {
		h.from++
	}
	chart := h.Scores(threshold)
	chart.Title, chart.Caption = "Scores by label", "Both orders, in percent of each label."
	return chart
}

// Pick returns one series of a histogram, which is empty if it has none such. All pairs is the sum of the labels.
func Pick(histogram metrics.Histogram, key metrics.SeriesKey) metrics.Series {
	if at := slices.IndexFunc(histogram.Series, func(series metrics.Series) bool { return series.Key == key }); at >= 0 {
		return histogram.Series[at]
	}
	picked := metrics.Series{Key: key, Counts: make([]int, len(histogram.Edges)-1)}
	if key != metrics.AllPairs {
		return picked
	}
	for _, series := range histogram.Series {
		if series.Key == metrics.StrangerPairs {
			continue
		}
		picked.Total += series.Total
		for bin, count := range series.Counts {
			picked.Counts[bin] += count
		}
	}
	return picked
}

// Margins draws Figure 1a, and marks the part right of zero.
func (h Histogram) Margins() Chart {
	chart := h.draw("f(s, s′) − f(s, s)", &region{0, "Outscores (s, s)", "var(--chart-fault)", false})
	chart.Title = "How far a pair outscores the sentence itself"
	chart.Caption = "Right of zero, s′ is rated closer to s than s itself. Both orders, in percent of each series (Figure 1a)."
	return chart
}

// Scores draws Figure 1b, and marks the part above the threshold, if there is one for all series.
func (h Histogram) Scores(threshold *float64) Chart {
	var marked *region
	if threshold != nil {
		marked = &region{*threshold, fmt.Sprintf("Threshold %.3g", *threshold), "var(--chart-region)", true}
	}
	chart := h.draw("Score", marked)
	chart.Title, chart.Caption = "Scores", "Both orders, in percent of each series (Figure 1b)."
	return chart
}

type region struct {
	from         float64
	name, colour string
	ruled        bool // the name stands on a line at its edge
}

func (h Histogram) draw(axis string, marked *region) Chart {
	bar := charts.NewBar()
	x := opts.XAxis{Type: "value", Min: rounded(h.Edges[h.from]), Max: h.Edges[len(h.Edges)-1], Name: axis}
	bar.SetGlobalOptions(frame(x, h.shareAxis(), "axis", true)...)
	chart := Chart{Header: []string{"Bin"}}
	for _, series := range h.Bars {
		var points []opts.BarData
		for bin := h.from; bin < len(series.Counts); bin++ {
			count := series.Counts[bin]
			share := 100 * float64(count) / float64(series.Total)
			value := []any{
				(h.Edges[bin] + h.Edges[bin+1]) / 2, share, fmt.Sprintf("%s (%.2f%%)", prose.Count(count), share),
				h.link(series, bin),
			}
			if count == 0 {
				value[1] = nil // which has no place on a log scale
			}
			points = append(points, opts.BarData{Name: h.binRange(bin), Value: value})
		}
		chart.Header = append(chart.Header, series.Name)
		bar.AddSeries(series.Name, points,
			charts.WithBarChartOpts(opts.BarChart{BarGap: "0%", BarCategoryGap: "14%"}),
			charts.WithItemStyleOpts(opts.ItemStyle{Color: series.Colour}))
	}
	if marked != nil && len(bar.MultiSeries) > 0 {
		bar.MultiSeries[0].ConfigureSeriesOpts(
			charts.WithMarkAreaData(
				[]opts.MarkAreaData{{Name: marked.name, XAxis: marked.from}, {XAxis: h.Edges[len(h.Edges)-1]}},
			),
			charts.WithMarkAreaStyleOpts(opts.MarkAreaStyle{
				ItemStyle: &opts.ItemStyle{Color: marked.colour},
				Label:     &opts.Label{Show: opts.Bool(!marked.ruled), Position: "top", Color: "var(--muted)"},
			}),
		)
		if marked.ruled {
			bar.MultiSeries[0].ConfigureSeriesOpts(verticalLine(marked.from, marked.name)...)
		}
	}
	bar.Validate()
	chart.options, chart.Rows = bar.JSON(), h.filledBins()
	return chart
}

// shareAxis shows each series in percent of its own total, since the series differ in size.
func (h Histogram) shareAxis() opts.YAxis {
	axis := opts.YAxis{Type: "value", AxisLabel: percentLabels()}
	if h.LogScale {
		largest := 1
		for _, series := range h.Bars {
			largest = max(largest, series.Total)
		}
		// Start clearly below the share of a single case, so that it too gets a bar.
		axis.Type, axis.Min, axis.Max = "log", math.Pow10(int(math.Floor(math.Log10(50/float64(largest))))), 100
	}
	return axis
}

func (h Histogram) filledBins() (rows [][]Cell) {
	for bin := range len(h.Edges) - 1 {
		cells, total := row(h.binRange(bin)), 0
		for _, series := range h.Bars {
			cells = append(cells, Cell{prose.Count(series.Counts[bin]), h.link(series, bin)})
			total += series.Counts[bin]
		}
		if total > 0 {
			rows = append(rows, cells)
		}
	}
	return rows
}

func (h Histogram) link(series Bars, bin int) string {
	switch {
	case series.Link == nil || series.Counts[bin] == 0:
		return ""
	case bin == 0:
		return series.Link(series.Key, math.Inf(-1), h.Edges[1])
	}
	return series.Link(series.Key, h.Edges[bin], h.Edges[bin+1])
}

func (h Histogram) binRange(bin int) string {
	opening := "("
	if bin == 0 {
		opening = "["
	}
	return strings.ReplaceAll(fmt.Sprintf("%s%.2f, %.2f]", opening, h.Edges[bin], h.Edges[bin+1]), "-", "−")
}
