package charts

import (
	"fmt"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/opts"

	"parascope/internal/base/prose"
	"parascope/internal/metrics/report"
)

// SearchCurve draws wrong answers against the hit rate, as the threshold falls. Link gives the address of the same
// page at another threshold. Without labels of non-paraphrases, only the upper bound is known.
func SearchCurve(search *report.Search, labelled bool, link func(threshold float64) string) Chart {
	p := newPlot(percentX("Hit rate"),
		opts.YAxis{Type: "value", Min: 0, Name: "Share of the answers", AxisLabel: percentLabels()}, "axis", true)
	shares := func(a report.Answers) (hits, wrong, atMost float64) {
		answered := float64(a.Answered)
		return answered / float64(search.Queries), float64(a.Wrong) / answered, float64(a.Wrong+a.Unlabelled) / answered
	}
	var wrongs, bounds []point
	for _, at := range search.Curve {
		hits, wrong, atMost := shares(at)
		shown, href := strconv.FormatFloat(at.Threshold, 'g', -1, 64), link(at.Threshold)
		where := fmt.Sprintf("%%\nHit rate: %s%%\nThreshold: %s", report.Percent(hits), shown)
		wrongs = append(wrongs, point{100 * hits, 100 * wrong, report.Percent(wrong) + "%", href})
		bounds = append(bounds, point{100 * hits, 100 * atMost, report.Percent(atMost) + where, href})
		cells := []string{shown, report.Percent(hits), prose.Dash, report.Percent(atMost)}
		if labelled {
			cells[2] = report.Percent(wrong)
		}
		p.addRow(href, cells...)
	}
	if labelled {
		p.line("Wrong answers", "var(--series-non-paraphrase)", wrongs)
	}
	p.line("Wrong or unlabelled", "var(--series-unlabelled)", bounds)
	if here := search.Answers; here != nil && here.Answered > 0 {
		hits, wrong, atMost := shares(*here)
		if p.mark(100*hits, 100*atMost); labelled {
			p.mark(100*hits, 100*wrong)
		}
	}
	return p.chart("Hit rate against wrong answers",
		"A lower threshold answers more queries. Click on a curve to move the threshold there.",
		"Threshold", "Hit rate", "Wrong answers", "Wrong or unlabelled")
}
