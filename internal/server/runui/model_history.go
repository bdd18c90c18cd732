package runui

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

type historyPage struct {
	Version *runs.Version
	analysis.History
	Query url.Values
}

func (ui *Pages) showHistory(c *gin.Context) (err error) {
	page := historyPage{Query: c.Request.URL.Query()}
	if page.Version, err = ui.Catalog.FindVersion(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	if page.History, err = ui.Analyst.History(c.Request.Context(), page.Version.ModelID, c.Query("dataset")); err != nil {
		return err
	}
	return ui.Page(c, "history", page)
}

// Keys lists the figures that the tables have a column for.
func (historyPage) Keys() []metrics.Key { return mainFigures }

// Baseline returns the run of the baseline version, or nil.
func (p historyPage) Baseline() *runs.Run {
	if at := slices.IndexFunc(p.Runs, func(run runs.Run) bool { return run.Version.IsBaseline() }); at >= 0 {
		return &p.Runs[at]
	}
	return nil
}

// Charts draws each figure that any version has: those of ranking only if all the runs have the same strangers.
func (p historyPage) Charts() (drawn []charts.Chart) {
	keys := metrics.AllKeys
	if slices.ContainsFunc(p.Runs, func(run runs.Run) bool { return run.Strangers != p.Runs[0].Strangers }) {
		keys = metrics.Keys
	}
	for _, key := range keys {
		figures, defined := make([]charts.VersionFigure, len(p.Runs)), false
		for i, run := range p.Runs {
			figure := run.Summary.Model.Metrics[key]
			figures[i] = charts.VersionFigure{Name: fmt.Sprint("v", run.Version.Number, run.PrecisionNote()), Link: "/runs/" + run.ID, Figure: figure, Baseline: run.Version.IsBaseline()}
			defined = defined || figure != nil
		}
		if defined {
			drawn = append(drawn, charts.AcrossVersions(report.RowOf(key), figures))
		}
	}
	return drawn
}
