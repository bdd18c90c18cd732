package charts

import (
	"fmt"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
)

// Track is one figure at each place of an axis. Where it has none, Figure is nil.
type Track struct {
	Name, Colour string
	Figures      []LinkedFigure
}

// LinkedFigure is a figure, and where its run is.
type LinkedFigure struct {
	*metrics.Figure
	Link string
}

func (t Track) points() (points []point) {
	for i, f := range t.Figures {
		if points = append(points, point{x: i}); f.Figure != nil {
			text := fmt.Sprintf("%s%% (%s)", report.Value(f.Figure), report.Interval(f.Figure))
			points[i] = point{i, 100 * f.Value, text, f.Link}
		}
	}
	return points
}

func tabulate(first string, places []string, tracks []Track) (header []string, rows [][]Cell) {
	header = []string{first}
	for _, place := range places {
		rows = append(rows, row(place))
	}
	for _, track := range tracks {
		header = append(header, track.Name)
		for i, f := range track.Figures {
			rows[i] = append(rows[i], Cell{report.WithInterval(f.Figure), f.Link})
		}
	}
	return header, rows
}

// OverVersions draws a line for each dataset through a model's versions, and marks the one that is shipped, unless
// that is -1.
func OverVersions(figure *metrics.Metric, versions []string, shipped int, datasets []Track) Chart {
	p := newPlot(opts.XAxis{Type: "category"}, scaledPercentY(), "axis", true)
	p.SetXAxis(versions)
	for _, track := range datasets {
		p.AddSeries(track.Name, values(track.points()), charts.WithItemStyleOpts(opts.ItemStyle{Color: track.Colour}),
			charts.WithLineChartOpts(opts.LineChart{Symbol: "circle", SymbolSize: 8, ConnectNulls: opts.Bool(true)}))
	}
	if shipped >= 0 {
		p.MultiSeries[0].ConfigureSeriesOpts(verticalLine(shipped, "Shipped")...)
	}
	chart := p.chart(figure.Name+" by version", figure.Definition)
	chart.Header, chart.Rows = tabulate("Version", versions, datasets)
	return chart
}

// ByDataset draws a bar for each model on each dataset.
func ByDataset(figure *metrics.Metric, datasets []string, models []Track) Chart {
	bar, labels := charts.NewBar(), make([]string, len(datasets))
	bar.SetGlobalOptions(frame(opts.XAxis{Type: "category"}, percentY(""), "axis", true)...)
	for i, name := range datasets {
		labels[i] = prose.Excerpt(name)
	}
	bar.SetXAxis(labels)
	for _, track := range models {
		var data []opts.BarData
		for _, value := range values(track.points()) {
			data = append(data, opts.BarData{Value: value.Value})
		}
		bar.AddSeries(track.Name, data, charts.WithItemStyleOpts(opts.ItemStyle{Color: track.Colour}),
			charts.WithBarChartOpts(opts.BarChart{BarGap: "8%", BarCategoryGap: "30%"}))
	}
	bar.Validate()
	chart := Chart{Title: figure.Name, options: bar.JSON()}
	chart.Header, chart.Rows = tabulate("Dataset", datasets, models)
	return chart
}
