package runui

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

type historyPage struct {
	Version *runs.Version
	analysis.History
	Query   url.Values
	Palette runs.Palette
	Matrix  []analysis.TestColumn
	// Overview has the model's latest versions on all its datasets.
	Overview analysis.HeatMap
	Newest   []analysis.Readiness // none for bag of words
}

// The overview has a colour for each of its datasets.
const versionsInOverview, datasetsInOverview = 40, 8

func (ui *Pages) showHistory(c *gin.Context) (err error) {
	page := historyPage{Query: c.Request.URL.Query()}
	if page.Version, err = ui.Catalog.FindVersion(c.Request.Context(), c.Param("id")); err != nil {
		return err
	}
	if page.History, err = ui.Analyst.History(c.Request.Context(), page.Version.ModelID, c.Query("dataset")); err != nil {
		return err
	}
	if page.Matrix, err = ui.Analyst.TestMatrix(c.Request.Context(), page.Runs); err != nil {
		return err
	}
	if page.Palette, err = ui.Catalog.Palette(c.Request.Context()); err != nil {
		return err
	}
	figure, err := chosenFigure(c)
	if err != nil {
		return err
	}
	grid, err := ui.Catalog.FindGrid(c.Request.Context(), runs.GridFilter{
		ModelID: page.Version.ModelID, Newest: versionsInOverview, WithBaseline: true,
		Rows: runs.Window{Limit: versionsInOverview + 1}, Columns: runs.Window{Limit: datasetsInOverview},
	})
	if err != nil {
		return err
	}
	model := runs.Model{ID: page.Version.ModelID}
	newest, _, err := ui.Catalog.FindStandings(c.Request.Context(), model, runs.Window{Limit: 1})
	if err != nil {
		return err
	}
	page.Overview, page.Newest = analysis.NewHeatMap(grid, figure, ""), ui.Newsroom.Readiness(newest)
	return ui.Page(c, "history", page)
}

// OverVersions draws the overview, from the oldest version to the newest.
func (p historyPage) OverVersions() charts.Chart {
	var names []string
	shipped, tracks := -1, make([]charts.Track, len(p.Overview.Datasets))
	for _, line := range slices.Backward(p.Overview.Lines) {
		if line.Version.Shipped != nil && line.Version.IsBaseline() {
			shipped = len(names)
		}
		names = append(names, fmt.Sprint("v", line.Version.Number))
		for i, cell := range line.Cells {
			tracks[i].Name, tracks[i].Colour = p.Overview.Datasets[i].Label(), charts.RunColour(i+1)
			tracks[i].Figures = append(tracks[i].Figures, linkedFigure(cell))
		}
	}
	return charts.OverVersions(p.Overview.Figure, names, shipped, tracks)
}

// Keys lists the figures that the tables have a column for.
func (historyPage) Keys() []metrics.Key { return mainFigures() }

// Baseline returns the run of the baseline version, or nil.
func (p historyPage) Baseline() *runs.Run {
	if at := slices.IndexFunc(p.Runs, func(run runs.Run) bool { return run.Version.IsBaseline() }); at >= 0 {
		return &p.Runs[at]
	}
	return nil
}

// Charts draws each figure that any version has: one that an optional condition changes only if all the runs have
// the same amount of it.
func (p historyPage) Charts() (drawn []charts.Chart) {
	for _, key := range metrics.All().Keys() {
		unlike := func(run runs.Run) bool { return run.Conditions.For(key) != p.Runs[0].Conditions.For(key) }
		if slices.ContainsFunc(p.Runs, unlike) || key.Metric().Table == metrics.TestsTable { // which have their matrix
			continue
		}
		figures, defined := make([]charts.VersionFigure, len(p.Runs)), false
		for i, run := range p.Runs {
			figure := run.Summary.Model.Fair(key)
			figures[i] = charts.VersionFigure{
				Name: fmt.Sprint("v", run.Version.Number, run.PrecisionNote()), Link: runPath(run.ID), Figure: figure,
				Baseline: run.Version.IsBaseline(),
			}
			defined = defined || figure != nil
		}
		if defined {
			drawn = append(drawn, charts.AcrossVersions(key.Metric(), charts.RunColour(p.Palette.Of(*p.Version)), figures))
		}
	}
	return drawn
}
