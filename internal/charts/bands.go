package charts

import (
	"fmt"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/dataset/audit"
	"parascope/internal/metrics/report"
)

// ByBand describes a chart of a share at each size of a count.
type ByBand struct {
	Title, Caption string
	Count, Share   string // the names of the axes
	Colour         string
	Link           func(band string) string
}

// Draw shows each band's share with its interval, and a line at the share of all of them.
func (b ByBand) Draw(bands []audit.Band) Chart {
	p := newPlot(opts.XAxis{Type: "category", Name: b.Count},
		opts.YAxis{Type: "value", Min: 0, Name: b.Share, AxisLabel: percentLabels()}, "item", false)
	var (
		names       []string
		points      []point
		intervals   []stroke
		hits, cases int
	)
	for i, band := range bands {
		f, link := band.Share, b.Link(band.Name)
		names, hits, cases = append(names, band.Name), hits+*f.Count, cases+f.Total
		p.rows = append(p.rows, append(row(band.Name, report.Value(f), report.Interval(f)), Cell{report.Cases(f), link}))
		points = append(points,
			point{i, 100 * f.Value, fmt.Sprintf("%s%% (%s)\n%s", report.Value(f), report.Interval(f), report.Cases(f)), link})
		intervals = append(intervals, stroke{i, 100 * *f.Low, i, 100 * *f.High})
	}
	p.SetXAxis(names)
	if len(bands) > 1 {
		overall := 100 * float64(hits) / float64(cases)
		p.segments(guideColour, "dashed", stroke{0, overall, len(bands) - 1, overall})
	}
	p.segments(b.Colour, "solid", intervals...)
	p.dots("", b.Colour, 9, 1, points)
	return p.chart(b.Title, b.Caption, b.Count, b.Share+", percent", "95% interval", "Pairs")
}
