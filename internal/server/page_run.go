package server

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/export"
	"parascope/internal/metrics"
	"parascope/internal/report"
	"parascope/internal/runs"
)

type runPage struct {
	Run             runs.Run
	Report          *report.Report
	Margins, Scores charts.Chart
	LogScale        bool
}

func (s *Server) showRun(c *gin.Context) error {
	run, err := s.Catalog.FindRun(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	page := runPage{Run: *run, LogScale: c.Query("scale") == "log"}
	if run.Status != runs.Done {
		return s.page(c, "run_pending", page)
	}
	if page.Report, err = s.Catalog.FindReport(c.Request.Context(), run); err != nil {
		return err
	}
	if page.Margins, err = charts.Margins(page.Report.Histograms.Margins, page.LogScale); err != nil {
		return err
	}
	if page.Scores, err = charts.Scores(page.Report.Histograms.Scores, run.Threshold, page.LogScale); err != nil {
		return err
	}
	return s.page(c, "run", page)
}

// exampleGroup is the worst cases of one kind of fault.
type exampleGroup struct {
	Key          metrics.Key
	Title, Order string
	Examples     []report.Example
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
		if group.Examples = p.Report.Examples[group.Key]; len(group.Examples) > 0 {
			group.Open = len(groups) == 0
			groups = append(groups, group)
		}
	}
	return groups
}

// ExamplesOf returns the link to the worst cases behind a figure, or nothing if it has none.
func (p runPage) ExamplesOf(key metrics.Key) string {
	candidates := []metrics.Key{metrics.Key(strings.TrimSuffix(string(key), "_gap"))}
	if key == metrics.Accuracy || key == metrics.F1 || key == metrics.AUC {
		candidates = []metrics.Key{metrics.Precision, metrics.Recall}
	}
	for _, candidate := range candidates {
		if len(p.Report.Examples[candidate]) > 0 {
			return "#worst-" + string(candidate)
		}
	}
	return ""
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
	flag("--threshold", strconv.FormatFloat(p.Run.Threshold, 'g', -1, 64), p.Run.Threshold != metrics.DefaultThreshold)
	flag("--device", p.Run.Scoring.Device, version.Runner == runs.RunnerFiles)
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
