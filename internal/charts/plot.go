package charts

import (
	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

const guideColour = "var(--line-strong)"

// point is a place on a plot, with its tooltip and where a click on it leads.
type point struct {
	x, y       any
	text, link string
}

// plot is a chart of lines and dots, with the rows of its table.
type plot struct {
	*charts.Line
	rows [][]Cell
}

func newPlot(x opts.XAxis, y opts.YAxis, trigger string, legend bool) *plot {
	line := charts.NewLine()
	line.SetGlobalOptions(frame(x, y, trigger, legend)...)
	return &plot{Line: line}
}

func values(points []point) []opts.LineData {
	data := make([]opts.LineData, len(points))
	for i, p := range points {
		data[i].Value = []any{p.x, p.y, p.text, p.link}
	}
	return data
}

func (p *plot) line(name, colour string, points []point) {
	p.AddSeries(name, values(points),
		charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(len(points) == 1), Symbol: "circle"}),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: colour}))
}

func (p *plot) dots(name, colour string, size int, opacity float32, points []point) {
	p.AddSeries(name, values(points),
		charts.WithSeriesOpts(func(series *charts.SingleSeries) { series.Type, series.SymbolSize = "scatter", size }),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: colour, Opacity: opts.Float(opacity)}))
}

// hollow turns the dots that were drawn last into rings.
func (p *plot) hollow() {
	style := p.MultiSeries[len(p.MultiSeries)-1].ItemStyle
	style.Color, style.BorderColor, style.BorderWidth = "var(--surface)", style.Color, 2
}

// stroke is a straight line from x, y to x, y.
type stroke [4]any

// segments draws strokes that have no name and no tooltip.
func (p *plot) segments(colour, dashes string, strokes ...stroke) {
	var points []point
	for _, s := range strokes {
		points = append(points, point{x: s[0], y: s[1]}, point{x: s[2], y: s[3]}, point{x: s[2]})
	}
	p.AddSeries("", values(points),
		charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(false), Symbol: "none"}),
		charts.WithLineStyleOpts(opts.LineStyle{Color: colour, Type: dashes, Width: 1.5}))
}

// addRow adds to the table a row whose first cell leads to link, if there is one.
func (p *plot) addRow(link string, texts ...string) {
	cells := row(texts...)
	cells[0].Link, p.rows = link, append(p.rows, cells)
}

func (p *plot) chart(title, caption string, header ...string) Chart {
	p.Validate()
	return Chart{Title: title, Caption: caption, Header: header, Rows: p.rows, options: p.JSON()}
}

func unitX(name string) opts.XAxis { return opts.XAxis{Type: "value", Min: 0, Max: 1, Name: name} }

func percentX(name string) opts.XAxis {
	return opts.XAxis{Type: "value", Min: 0, Max: 100, Name: name, AxisLabel: percentLabels()}
}

func percentY(name string) opts.YAxis {
	return opts.YAxis{Type: "value", Min: 0, Max: 100, Name: name, AxisLabel: percentLabels()}
}

// scaledPercentY spans only the values that are drawn.
func scaledPercentY() opts.YAxis {
	return opts.YAxis{Type: "value", Scale: opts.Bool(true), AxisLabel: percentLabels()}
}
