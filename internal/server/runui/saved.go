package runui

import (
	"io"

	"github.com/gin-gonic/gin"

	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// WriteReport writes a run's report as one HTML file that needs no server and no network. advice may be nil.
func WriteReport(w io.Writer, run *runs.Run, result *report.Report, advice *analysis.Advice) error {
	_, err := site.WriteSaved(w, "run", savedRun(run, result, advice))
	return err
}

func savedRun(run *runs.Run, result *report.Report, advice *analysis.Advice) runPage {
	shown := *run
	// Which a run from the command line lacks.
	shown.Summary = &runs.Summary{Model: result.Summary, Baseline: result.Baseline}
	return runPage{
		runFrame: runFrame{View: analysis.View{Run: &shown, Threshold: result.Threshold}, Offline: true}, Report: result,
		Advice: advice,
	}
}

// ShowShared serves a run to someone without an account. It quotes the dataset only if told to.
func (ui *Pages) ShowShared(c *gin.Context, id string, sentences bool) error {
	view, err := ui.Analyst.View(c.Request.Context(), id, nil)
	if err != nil {
		return err
	}
	result, advice, err := view.AdvisedReport(c.Request.Context())
	if err != nil {
		return err
	}
	run := *view.Run
	run.Notes, run.Version.Source = "", "" // either may name a file, or quote a sentence
	if len(advice.AddedWarnings()) == 0 {
		advice = nil // which would name datasets that have nothing to do with the run
	}
	return site.ShowSaved(c, "run", savedRun(&run, result.Shared(sentences), advice))
}

// ShowSharedComparison does the same for a comparison.
func (ui *Pages) ShowSharedComparison(c *gin.Context, ids []string, sentences bool) error {
	page := comparePage{Offline: true, Unquoted: !sentences}
	if err := ui.fillComparison(c, &page, ids); err != nil {
		return err
	}
	return site.ShowSaved(c, "compare", page)
}
