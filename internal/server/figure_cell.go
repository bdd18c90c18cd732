package server

import (
	"html"
	"html/template"

	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

// A list of runs has hundreds of these cells, and a template takes several times as long to fill one.

// figureHTML shows a figure over its interval, or a dash with the reason.
func figureHTML(summary metrics.Summary, key metrics.Key) template.HTML {
	figure := summary.Metrics[key]
	if figure == nil {
		reason := html.EscapeString(summary.Undefined[key])
		return template.HTML(`<span class="muted" title="Undefined: ` + reason + `">–<span class="unseen"> undefined: ` + reason + `</span></span>`)
	}
	return template.HTML(`<span title="` + html.EscapeString(report.Cases(figure)) + `">` + html.EscapeString(report.Value(figure)) +
		`</span><span class="sub">` + html.EscapeString(report.Interval(figure)) + `</span>`)
}

// figureCell is a table cell with a figure of a finished run, which opens the pairs behind it.
func figureCell(run *runs.Run, key metrics.Key) template.HTML {
	return template.HTML(`<td class="number" data-name="`+html.EscapeString(report.RowOf(key).Name)+
		`"><a class="cell" href="`+html.EscapeString(figureLink(run.ID, key))+`">`) +
		figureHTML(run.Summary.Model, key) + `</a></td>`
}

func figureCells(run *runs.Run, keys []metrics.Key) (cells template.HTML) {
	for _, key := range keys {
		cells += figureCell(run, key)
	}
	return cells
}
