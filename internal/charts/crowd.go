package charts

import (
	"fmt"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/crowdstats"
)

// Study draws the charts of a crowd study. A chart that has nothing to show is nil.
type Study struct {
	*crowdstats.Result
	// Link leads to the paraphrases that parameters find, given as name and value in turn. It may lead nowhere.
	Link func(parameters ...string) string
}

// studySeries is some conditions that share a colour: the baseline, or those that change one factor.
type studySeries struct {
	name, colour string
	conditions   []*crowdstats.Condition
}

func (s Study) series() []studySeries {
	// A factor keeps its colour whichever condition is the baseline.
	places := map[string]int{}
	for _, c := range s.Conditions {
		if c.Factor != "" && places[c.Factor] == 0 {
			places[c.Factor] = len(places) + 1
		}
	}
	var all []studySeries
	for i, section := range s.Sections() {
		if i > 0 {
			all = append(all, studySeries{section.Factor, studyColour(places[section.Factor]), section.Conditions})
			continue
		}
		all = append(all, studySeries{"The baseline", RunColour(0), section.Conditions[:1]})
		if others := section.Conditions[1:]; len(others) > 0 {
			all = append(all, studySeries{"Other conditions", studyColour(len(places) + 1), others})
		}
	}
	return all
}

// coloured yields the conditions in the order of their series, each with its colour.
func (s Study) coloured(yield func(*crowdstats.Condition, string) bool) {
	for _, series := range s.series() {
		for _, c := range series.conditions {
			if !yield(c, series.colour) {
				return
			}
		}
	}
}

// studyColour keeps the first colour for the baseline alone.
func studyColour(place int) string { return RunColour(1 + (place-1)%7) }

func (s Study) chart(p *plot, title, caption string, header ...string) *Chart {
	if s.Simulated {
		title += " (simulated)"
	}
	return new(p.chart(title, caption, header...))
}

func axisName(key crowdstats.Key) string {
	return key.Name() +
		map[crowdstats.Key]string{crowdstats.Seconds: ", seconds", crowdstats.PINCKey: " × 100", crowdstats.Correct: ", %",
			crowdstats.Grammatical: ", %", crowdstats.Distinct: ", %"}[key]
}

func estimateCells(key crowdstats.Key, e *crowdstats.Estimate) []Cell {
	if e == nil {
		return row(prose.Dash, "", "")
	}
	return row(key.Format(e.Value), key.FormatInterval(e.Low, e.High), prose.Count(e.N))
}

func estimateText(key crowdstats.Key, e *crowdstats.Estimate) string {
	if e.Low == nil {
		return fmt.Sprintf("%s, n = %s", key.Format(e.Value), prose.Count(e.N))
	}
	return fmt.Sprintf("%s (%s), n = %s", key.Format(e.Value), key.FormatInterval(e.Low, e.High), prose.Count(e.N))
}

// strokes are like segments, but take the name of a series, so as to be hidden with it.
func (p *plot) strokes(name, colour string, width, opacity float32, strokes ...stroke) {
	var points []point
	for _, s := range strokes {
		points = append(points, point{x: s[0], y: s[1]}, point{x: s[2], y: s[3]}, point{})
	}
	p.AddSeries(name, values(points),
		charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(false), Symbol: "none"}),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: colour}),
		charts.WithLineStyleOpts(opts.LineStyle{Color: colour, Width: width, Opacity: opts.Float(opacity)}))
}

// newLadder starts a plot with a named row for each thing shown, from the top down.
func newLadder(x opts.XAxis, names []string) *plot {
	const longestName = 20
	labels, longest := make([]string, len(names)), 0
	for i, name := range names {
		if letters := []rune(name); len(letters) > longestName {
			name = string(letters[:longestName-1]) + "…"
		}
		labels[i], longest = name, max(longest, len([]rune(name)))
	}
	x.Type = "value"
	p := newPlot(x, opts.YAxis{
		Type: "category", Data: labels, Inverse: opts.Bool(true), SplitLine: &opts.SplitLine{Show: opts.Bool(false)},
	}, "item", false)
	p.XAxisList[0].SplitLine.Show, p.XAxisList[0].SplitNumber = opts.Bool(true), 5
	p.GridList[0].Left, p.GridList[0].Top = fmt.Sprint(20+7*longest), "8"
	return p
}

// ladder draws an estimate of each condition that has one, and a line at the baseline's.
func (s Study) ladder(
	title, caption, axis string, key crowdstats.Key,
	estimate func(*crowdstats.Condition) *crowdstats.Estimate, link func(name string) string,
) *Chart {
	var (
		names []string
		rows  [][]Cell
		draw  []func(*plot)
		x     = opts.XAxis{Name: axis, Scale: opts.Bool(true)}
	)
	for _, series := range s.series() {
		var points []point
		var intervals []stroke
		for _, c := range series.conditions {
			e, y := estimate(c), len(names)
			if e == nil {
				continue
			}
			names, rows = append(names, c.Name), append(rows, append([]Cell{{c.Name, link(c.Name)}}, estimateCells(key, e)...))
			points = append(points, point{key.Scale(e.Value), y, c.Name + ": " + estimateText(key, e), link(c.Name)})
			if key != crowdstats.Seconds && (e.Value > 0.95 || e.High != nil && *e.High > 0.95) {
				x.Max = 100 // which the axis would otherwise run past
			}
			if e.Low != nil {
				intervals = append(intervals, stroke{key.Scale(*e.Low), y, key.Scale(*e.High), y})
			}
		}
		draw = append(draw, func(p *plot) {
			p.strokes("", series.colour, 2, 1, intervals...)
			p.dots("", series.colour, 9, 1, points)
		})
	}
	if len(names) == 0 {
		return nil
	}
	p := newLadder(x, names)
	if base := estimate(s.Condition(s.Baseline)); base != nil && len(names) > 1 {
		p.segments(guideColour, "dashed", stroke{key.Scale(base.Value), 0, key.Scale(base.Value), len(names) - 1})
	}
	for _, series := range draw {
		series(p)
	}
	p.rows = rows
	return s.chart(p, title, caption, "Condition", axis, "95% interval", "n")
}

// Metrics draws each column of the table.
func (s Study) Metrics() []*Chart {
	var all []*Chart
	for _, key := range crowdstats.Keys {
		all = append(all, s.ladder(key.Name()+" by condition", s.Definition(key), axisName(key), key,
			func(c *crowdstats.Condition) *crowdstats.Estimate {
				if cell := c.Metrics[key]; cell != nil {
					return &cell.Estimate
				}
				return nil
			},
			func(name string) string { return s.Link(crowdstats.CellQuery(name, key)...) }))
	}
	return slices.DeleteFunc(all, func(chart *Chart) bool { return chart == nil })
}
