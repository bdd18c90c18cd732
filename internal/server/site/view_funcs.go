package site

import (
	"fmt"
	"html"
	"html/template"
	"math"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"parascope/internal/base/prose"
	"parascope/internal/condition"
	"parascope/internal/condition/edits"
	"parascope/internal/metrics"
	"parascope/internal/metrics/explore"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/store"
)

var viewFuncs = template.FuncMap{
	"value":              report.Value,
	"interval":           report.Interval,
	"cases":              report.Cases,
	"percent":            report.Percent,
	"count":              prose.Count,
	"plural":             prose.Plural,
	"duration":           report.Duration,
	"time":               timeHTML,
	"score":              formatScore,
	"sentence":           AsSentence,
	"capital":            capitalize,
	"bytes":              func(n int64) string { return humanize.Bytes(uint64(n)) },
	"limit":              func(n int64) string { return humanize.IBytes(uint64(n)) },
	"millions":           func(n int64) string { return humanize.SIWithDigits(float64(n), 1, "") },
	"moment":             formatMoment,
	"iso":                isoTime,
	"progress":           func(run runs.Run) runs.Progress { return run.Progress(store.Now()) },
	"minus":              func(a, b int) int { return a - b },
	"points":             report.Points,
	"differenceInterval": report.DifferenceInterval,
	"row":                metrics.Key.Metric,
	"optionalConditions": condition.Optional,
	"qualified":          report.Qualified,
	"figure":             figureHTML,
	"fairFigure":         fairFigureHTML,
	"studyLink":          StudyLink,
	"figureLink":         FigureLink,
	"compareLink":        CompareLink,
	"link":               Link,
	"runColour":          func(place int) string { return fmt.Sprint("run-", place+1) },
	"marked": func(a, b string) [2][]explore.Span {
		inA, inB := explore.MarkWords(a, b)
		return [2][]explore.Span{inA, inB}
	},
	"threshold":    threshold.Format,
	"number":       FormatNumber,
	"perSentence":  condition.PerSentence,
	"pairID":       runs.PairID,
	"testsExample": func() string { return edits.Example },
	"testRows":     testRows,
	"heat":         heat,
	"pValue":       formatP,
	"has":          slices.Contains[[]string],
	"families":     familiesOf,
	// pair hands two values to a template, which takes only one.
	"pair": func(a, b any) [2]any { return [2]any{a, b} },
}

// testRows lists the tests that any version in a matrix has.
func testRows(columns []analysis.TestColumn) metrics.List {
	return metrics.In(metrics.TestsTable).Where(func(m *metrics.Metric) bool {
		return slices.ContainsFunc(columns, func(c analysis.TestColumn) bool {
			return c.Run.Summary.Model.Metrics[m.Key] != nil
		})
	})
}

// heat is the class that shades a cell by how bad its figure is.
func heat(figure *metrics.Figure, key metrics.Key) string {
	if figure == nil {
		return ""
	}
	bad := figure.Value
	if key.HigherIsBetter() {
		bad = 1 - bad
	}
	return fmt.Sprint("heat-", sort.SearchFloat64s([]float64{0.05, 0.25, 0.5}, bad))
}

func isoTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// formatMoment is the one way that pages write an exact time.
func formatMoment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

// timeHTML says how long ago something was, with the exact time at hand.
func timeHTML(t time.Time) template.HTML {
	ago := humanize.Time(t)
	if ago == "now" {
		ago = "just now"
	}
	return template.HTML(`<time datetime="` + isoTime(t) + `" title="` + formatMoment(t) + `">` + ago + `</time>`)
}

func familiesOf(datasets []runs.Dataset) []string {
	var all string
	for _, data := range datasets {
		all += "+" + data.Family
	}
	return report.Families(all)
}

// formatScore shows four decimals, and more where a score would otherwise pass for 0 or 1.
func formatScore(number any) string {
	score := reflect.Indirect(reflect.ValueOf(number)).Float() // a metrics.Score, or a plain one
	if math.IsNaN(score) {
		return prose.Dash
	}
	text := strconv.FormatFloat(score, 'f', 4, 64)
	if (text == "0.0000" && score > 0) || (text == "1.0000" && score < 1) {
		return strconv.FormatFloat(score, 'f', 6, 64)
	}
	return text
}

func formatP(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

// capitalize leaves alone a first word that may be a name, such as config.json.
func capitalize(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first != "" &&
		!strings.ContainsFunc(first, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLower(r) }) {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// AsSentence dresses a Go error for a page.
func AsSentence(message string) string {
	message = capitalize(message)
	if last := strings.TrimRightFunc(message, unicode.IsLetter); len(last) < len(message) &&
		strings.HasSuffix(last, " ") && !strings.Contains(message, "\n") {
		message += "."
	}
	return message
}

// figureHTML shows a figure over its interval, or a dash with the reason.
func figureHTML(summary metrics.Summary, key metrics.Key) template.HTML {
	figure := summary.Metrics[key]
	if figure == nil {
		reason := html.EscapeString(summary.Undefined[key])
		return template.HTML(`<span class="muted" title="Undefined: ` + reason + `">–<span class="unseen"> undefined: ` +
			reason + `</span></span>`)
	}
	var heldOut string
	if fair := summary.Flattered(key); fair != nil {
		heldOut = `<span class="sub">held out ` + html.EscapeString(report.Value(fair)) + `</span>`
	}
	return template.HTML(`<span title="` + html.EscapeString(report.Cases(figure)) + `">` +
		html.EscapeString(report.Value(figure)) +
		`</span><span class="sub">` + html.EscapeString(report.Interval(figure)) + `</span>` + heldOut)
}

// fairFigureHTML is for figures that stand beside other runs', where the held-out one comes first.
func fairFigureHTML(summary metrics.Summary, key metrics.Key) template.HTML {
	fair := summary.Flattered(key)
	if fair == nil {
		return figureHTML(summary, key)
	}
	return template.HTML(`<span title="` + html.EscapeString(report.Cases(fair)+"; "+report.Value(summary.Metrics[key])) +
		` at the fitted threshold">` + report.Value(fair) + `</span><span class="sub">` + report.Interval(fair) +
		`</span><span class="sub">held out</span>`)
}

// figureCells returns a table cell for each figure of a finished run, which opens the pairs behind it.
func figureCells(root string, run *runs.Run, keys ...metrics.Key) (cells template.HTML) {
	for _, key := range keys {
		cells += template.HTML(`<td class="number" data-name="`+html.EscapeString(key.Metric().Name)+
			`"><a class="cell" href="`+html.EscapeString(root+FigureLink(run.ID, key))+`">`) +
			figureHTML(run.Summary.Model, key) + `</a></td>`
	}
	return cells
}
