package charts

import (
	"fmt"
	"math"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/crowdstats"
)

// Distributions draws the spread of PINC or of Time: the percentiles of every condition, and their histograms.
func (s Study) Distributions(key crowdstats.Key) []*Chart {
	var (
		conditions []*crowdstats.Condition
		colours    []string
	)
	for c, colour := range s.coloured {
		if c.Distributions[key] != nil {
			conditions, colours = append(conditions, c), append(colours, colour)
		}
	}
	if len(conditions) == 0 {
		return nil
	}
	return []*Chart{s.boxes(key, conditions, colours), s.histograms(key, conditions)}
}

func (s Study) boxes(key crowdstats.Key, conditions []*crowdstats.Condition, colours []string) *Chart {
	var names []string
	for _, c := range conditions {
		names = append(names, c.Name)
	}
	p := newLadder(opts.XAxis{Name: axisName(key)}, names)
	var medians []point
	for y, c := range conditions {
		at, link := c.Distributions[key].Percentiles, s.Link(crowdstats.CellQuery(c.Name, key)...)
		texts := []string{c.Name}
		for _, value := range at {
			texts = append(texts, key.Format(value))
		}
		p.addRow(link, texts...)
		p.strokes("", colours[y], 1.5, 1, stroke{key.Scale(at[0]), y, key.Scale(at[4]), y})
		p.strokes("", colours[y], 11, 0.55, stroke{key.Scale(at[1]), y, key.Scale(at[3]), y})
		medians = append(medians, point{key.Scale(at[2]), y,
			fmt.Sprintf("%s: median %s, middle half %s", c.Name, key.Format(at[2]), key.FormatInterval(&at[1], &at[3])), link})
	}
	p.dots("", "var(--text)", 7, 1, medians)
	return s.chart(p, "Spread of "+key.Name(),
		"The dot is the median, the bar the middle half, and the line the 5th to the 95th percentile.",
		"Condition", "5th", "25th", "Median", "75th", "95th")
}

func (s Study) histograms(key crowdstats.Key, conditions []*crowdstats.Condition) *Chart {
	first := conditions[0].Distributions[key]
	width, bins := key.Scale(first.BinWidth), len(first.Counts)
	p := newPlot(opts.XAxis{Type: "value", Name: axisName(key), Min: 0, Max: width * float64(bins)},
		opts.YAxis{Type: "value", AxisLabel: percentLabels()}, "axis", len(conditions) > 1)
	header, rows := []string{axisName(key)}, make([][]Cell, bins)
	for bin := range rows {
		rows[bin] = row(fmt.Sprintf("%.0f to under %.0f", float64(bin)*width, float64(bin+1)*width))
	}
	rows[bins-1] = row(fmt.Sprintf("%.0f or more", float64(bins-1)*width))

	// More than a few lines are a tangle, so only the first and the one farthest from it are shown at the start.
	farthest := 0
	distance := func(i int) float64 {
		return math.Abs(conditions[i].Metrics[key].Value - conditions[0].Metrics[key].Value)
	}
	for i := range conditions {
		if distance(i) > distance(farthest) {
			farthest = i
		}
	}
	p.Selected = map[string]bool{}
	var shown, hidden []string
	for i, c := range conditions {
		var points []point
		for bin, n := range c.Distributions[key].Counts {
			rows[bin] = append(rows[bin], Cell{Text: prose.Count(n)})
			points = append(points, point{x: (float64(bin) + 0.5) * width, y: 100 * float64(n) / float64(c.Metrics[key].N),
				text: prose.Count(n) + " at " + rows[bin][0].Text})
		}
		colour := RunColour(0)
		if c.Name != s.Baseline {
			colour = studyColour(max(i, 1))
		}
		p.line(c.Name, colour, points)
		header, p.Selected[c.Name] = append(header, c.Name), len(conditions) <= 4 || i == 0 || i == farthest
		if p.Selected[c.Name] {
			shown = append(shown, c.Name)
		} else {
			hidden = append(hidden, c.Name)
		}
	}
	p.Legend.Data = append(shown, hidden...)
	caption := "The share of a condition in each bin. The last bin also holds all that is larger."
	if len(conditions) > 4 {
		caption += " Pick conditions in the legend."
	}
	p.rows = rows
	return s.chart(p, "Histogram of "+key.Name(), caption, header...)
}
