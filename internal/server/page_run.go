package server

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/analysis"
	"parascope/internal/charts"
	"parascope/internal/explore"
	"parascope/internal/export"
	"parascope/internal/metrics"
	"parascope/internal/report"
	"parascope/internal/runs"
)

type runPage struct {
	runFrame
	Report   *report.Report
	Advice   *RunAdvice // nil for a run from the command line
	Outlook  outlook    // empty in a saved report
	LogScale bool
}

func (s *Server) showReport(c *gin.Context, frame runFrame) error {
	result, advice, err := s.advisedReport(c.Request.Context(), frame.View)
	if err != nil {
		return err
	}
	further, err := outlookOf(c.Request.Context(), frame.View, result.Summary)
	if err != nil {
		return err
	}
	return s.page(c, "run", runPage{frame, result, advice, further, c.Query("scale") == "log"})
}

func (s *Server) advisedReport(ctx context.Context, view analysis.View) (*report.Report, *RunAdvice, error) {
	result, err := view.Report(ctx)
	if err != nil {
		return nil, nil, err
	}
	advice, err := s.adviseOn(ctx, view.Run, result)
	return result, advice, err
}

// Charts draws Figures 1a and 1b.
func (p runPage) Charts() []charts.Chart {
	var marginLink, scoreLink charts.BarLink
	if !p.Offline {
		marginLink, scoreLink = barLink(p.Run.ID, p.kept(), "margin"), barLink(p.Run.ID, p.kept(), "score")
	}
	drawn := []charts.Chart{
		charts.ByLabel(p.Report.Histograms.Margins, p.LogScale, marginLink).Margins(),
		charts.ByLabel(p.Report.Histograms.Scores, p.LogScale, scoreLink).Scores(&p.Threshold),
	}
	for i := range drawn {
		drawn[i].Title += p.Run.PrecisionNote() // which also names the saved image
	}
	return drawn
}

// LogCharts draws them on a log scale, for a saved report, which cannot ask the server to.
func (p runPage) LogCharts() []charts.Chart {
	p.LogScale = true
	return p.Charts()
}

// RankingTable leaves out the figures for which no query qualifies, since the page says that once.
func (p runPage) RankingTable() report.Table {
	table := p.Report.RankingTable()
	if counts := p.Report.Ranking; counts != nil && counts.Qualified == 0 {
		table.Rows = table.Rows[len(metrics.QueryKeys):]
	}
	return table
}

// exampleGroup is the worst cases of one kind of fault.
type exampleGroup struct {
	Key          metrics.Key
	Title, Order string
	Rows         exampleRows
	Open         bool
}

var exampleGroups = []exampleGroup{
	{Key: metrics.ReverseFlips, Title: "The verdict flips", Order: "largest difference between the two orders"},
	{Key: metrics.IdenticalRejected, Title: "A sentence is rejected as a paraphrase of itself", Order: "lowest score"},
	{Key: metrics.ParaphraseOverIdentical, Title: "A paraphrase outscores the sentence itself", Order: "largest gap"},
	{Key: metrics.NonParaphraseOverIdentical, Title: "A non-paraphrase outscores the sentence itself", Order: "largest gap"},
	{Key: metrics.Precision, Title: "Wrongly called a paraphrase", Order: "highest score"},
	{Key: metrics.Recall, Title: "Paraphrases missed", Order: "lowest score"},
}

// Examples returns the kinds of fault that the run has.
func (p runPage) Examples() (groups []exampleGroup) {
	for _, group := range exampleGroups {
		group.Rows.Outcome = figureQuery(group.Key)[1]
		for _, example := range p.Report.Examples[group.Key] {
			group.Rows.Rows = append(group.Rows.Rows, explore.Row{Example: example})
		}
		if len(group.Rows.Rows) > 0 {
			group.Open = len(groups) == 0
			groups = append(groups, group)
		}
	}
	return groups
}

// ExamplesOf leads to the pairs behind a figure, or nowhere if it counts no faults. A saved report has only its worst ones.
func (p runPage) ExamplesOf(key metrics.Key) string {
	if key.OfRanking() {
		return p.rankedCasesOf(key)
	}
	kinds := []metrics.Key{metrics.Key(strings.TrimSuffix(string(key), "_gap"))}
	if key == metrics.Accuracy || key == metrics.F1 || key == metrics.AUC {
		kinds = []metrics.Key{metrics.Precision, metrics.Recall}
	}
	switch at := slices.IndexFunc(kinds, func(kind metrics.Key) bool { return len(p.Report.Examples[kind]) > 0 }); {
	case at < 0:
		return ""
	case p.Offline:
		return "#worst-" + string(kinds[at])
	}
	return p.Pairs(key)
}

func (p runPage) rankedCasesOf(key metrics.Key) string {
	switch {
	case !hasRankedCases(p.Report.Summary, key):
		return ""
	case !p.Offline:
		return p.Pairs(key)
	case key == metrics.StrangerAccepted && len(p.Report.ClosestStrangers) > 0:
		return "#closest-strangers"
	}
	return ""
}

// hasRankedCases says whether a ranking figure has queries or faults to show.
func hasRankedCases(summary metrics.Summary, key metrics.Key) bool {
	switch figure := summary.Metrics[key]; {
	case figure == nil:
		return false
	case figure.Count == nil:
		return true
	case key.HigherIsBetter():
		return *figure.Count < figure.Total
	default:
		return *figure.Count > 0
	}
}

// BaselineExamplesOf does the same for bag of words, whose only faults in the tables are wrong verdicts.
func (p runPage) BaselineExamplesOf(row report.Row) string {
	hasCases := row.Key.HigherIsBetter()
	if row.Key.OfRanking() {
		hasCases = hasRankedCases(p.Report.Baseline, row.Key)
	}
	if p.Offline || !hasCases {
		return ""
	}
	return figureLink(p.Run.ID, row.Key, "scores", runs.BagOfWordsID)
}

// Command repeats the run on the command line, from the dataset as the page offers it for download.
func (p runPage) Command() string {
	version := p.Run.Version
	words := []string{"dashboard", "eval", "--model"}
	switch {
	case version.Runner == runs.RunnerBagOfWords:
		words = append(words, runs.BagOfWordsID)
	case version.Runner == runs.RunnerExternal:
		words = append(words, "scores:SCORES_FILE")
	case strings.HasPrefix(version.Source, "hf:"):
		words = append(words, version.Source)
	default:
		words = append(words, "MODEL_FOLDER")
	}
	flag := func(name, value string, needed bool) {
		if needed {
			words = append(words, name, value)
		}
	}
	flag("--data", downloadName(p.Run.Dataset.Name, export.JSONLines), true)
	flag("--threshold", formatNumber(p.Threshold), p.Threshold != metrics.DefaultThreshold)
	flag("--strangers", strconv.Itoa(p.Run.Strangers), p.Run.Strangers != 0)
	flag("--device", p.Run.Scoring.Device, version.Runner == runs.RunnerFiles)
	flag("--precision", p.Run.Precision, p.Run.Reduced() != "")
	opts := version.Options
	flag("--kind", string(opts.Kind), opts.Kind != "")
	flag("--positive-label", opts.PositiveLabel, opts.PositiveLabel != "")
	flag("--max-length", strconv.Itoa(opts.MaxLength), opts.MaxLength != 0)
	if opts.ScoreRange != nil {
		flag("--score-range", fmt.Sprintf("%g,%g", opts.ScoreRange[0], opts.ScoreRange[1]), true)
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
