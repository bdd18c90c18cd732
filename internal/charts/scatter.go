package charts

import (
	"fmt"
	"math"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
)

// maxDots keeps a scatter quick to send and to draw. Its table counts every pair.
const maxDots = 2000

// Scatter draws one run's scores against another's on the same pairs, in their original order.
// Without data, its dots quote no sentences.
func Scatter(data *dataset.Dataset, xName, yName string, x, y metrics.Side) Chart {
	across, up := x.Scores.Scale(), y.Scores.Scale()
	p := newPlot(opts.XAxis{Type: "value", Min: across.Low, Max: across.High, Name: prose.Excerpt(xName)},
		opts.YAxis{Type: "value", Min: up.Low, Max: up.High, Name: prose.Excerpt(yName)}, "item", true)
	pairs := len(x.Scores.Pairs)
	shown := min(pairs, maxDots)
	byLabel := map[metrics.Label][]point{}
	for dot := range shown {
		i := dot * pairs / shown
		pair, other := x.Scores.Pairs[i], y.Scores.Pairs[i]
		text := fmt.Sprintf("%.4f → %.4f", pair.Original, other.Original)
		if data != nil {
			text += "\n" + prose.Excerpt(data.Sentences[pair.A]) + "\n" + prose.Excerpt(data.Sentences[pair.B])
		}
		byLabel[pair.Label] = append(byLabel[pair.Label],
			point{x: rounded(pair.Original), y: rounded(other.Original), text: text})
	}
	for i, key := range labelSeries {
		if points := byLabel[metrics.Paraphrase-metrics.Label(i)]; len(points) > 0 {
			p.dots(SeriesNames[key], seriesColour(key), 5, 0.6, points)
		}
	}
	caption := "Each dot is a pair."
	if x.WhyNoThreshold+y.WhyNoThreshold == "" {
		caption += " The dashes are the thresholds, so the verdicts differ at top left and bottom right."
		p.segments(guideColour, "dashed", stroke{x.Threshold, up.Low, x.Threshold, up.High},
			stroke{across.Low, y.Threshold, across.High, y.Threshold})
		p.rows = agreement(xName, yName, x, y)
	}
	if shown < pairs {
		caption += fmt.Sprintf(" %s of %s pairs are drawn.", prose.Count(shown), prose.Count(pairs))
	}
	return p.chart("Score against score", caption, "Called a paraphrase by", "Pairs")
}

func agreement(xName, yName string, x, y metrics.Side) [][]Cell {
	counts := map[[2]bool]int{}
	for i, pair := range x.Scores.Pairs {
		counts[[2]bool{pair.Original > x.Threshold, y.Scores.Pairs[i].Original > y.Threshold}]++
	}
	count := func(byX, byY bool) string { return prose.Count(counts[[2]bool{byX, byY}]) }
	return [][]Cell{
		row("Both", count(true, true)), row("Only "+xName, count(true, false)),
		row("Only "+yName, count(false, true)), row("Neither", count(false, false)),
	}
}

func rounded(score float64) float64 { return math.Round(score*1e4) / 1e4 }
