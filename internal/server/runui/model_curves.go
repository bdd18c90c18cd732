package runui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/charts"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
	"parascope/internal/store"
)

const (
	// linesDrawn is as many as have a colour of their own.
	linesDrawn = 8
	// stillTraining is how long after a checkpoint the page looks out for the next.
	stillTraining = 30 * time.Minute
)

type curvesPage struct {
	Version *runs.Version
	analysis.StepCurves
	Query   url.Values
	Rows    []curveRow // the newest first
	Colours []int      // of the drawn
	Waiting int        // runs of the model that are under way
}

type curveRow struct {
	analysis.StepLine
	Best  analysis.StepPoint
	Drawn bool
	Place int // among the drawn
}

func (ui *Pages) showCurves(c *gin.Context) (err error) {
	ctx, page := c.Request.Context(), curvesPage{Query: c.Request.URL.Query()}
	if page.Version, err = ui.Catalog.FindVersion(ctx, c.Param("id")); err != nil {
		return err
	}
	modelID := page.Version.ModelID
	page.StepCurves, err = ui.Analyst.StepCurves(ctx, modelID, c.Query("dataset"), metrics.Key(c.Query("figure")))
	if err != nil {
		return err
	}
	active := runs.RunFilter{ModelID: modelID, Statuses: []runs.Status{runs.Queued, runs.Running}, Limit: 1}
	if _, page.Waiting, err = ui.Catalog.FindRuns(ctx, active); err != nil {
		return err
	}
	chosen := func(line analysis.StepLine) bool { return slices.Contains(page.Query["job"], line.Jobs[0]) }
	anyChosen, drawn := slices.ContainsFunc(page.Lines, chosen), 0
	for i, line := range page.Lines {
		row := curveRow{StepLine: line, Best: line.Best(page.Figure), Place: drawn}
		if row.Drawn = chosen(line) || !anyChosen && i >= len(page.Lines)-linesDrawn; row.Drawn {
			drawn++
		}
		page.Rows = append(page.Rows, row)
	}
	palette, err := ui.Catalog.Palette(ctx)
	if err != nil {
		return err
	}
	page.Colours = palette.Apart(slices.Repeat([]runs.Version{*page.Version}, drawn))
	slices.Reverse(page.Rows)
	return ui.Page(c, "curves", page)
}

// Live says whether more points are likely to come.
func (p curvesPage) Live() bool {
	return p.Waiting > 0 || slices.ContainsFunc(p.Rows, func(row curveRow) bool {
		return store.Now().Sub(row.Newest.CreatedAt) < stillTraining
	})
}

// Leader returns the line with the best point.
func (p curvesPage) Leader() curveRow {
	return slices.MaxFunc(p.Rows, func(a, b curveRow) int {
		return analysis.CompareValues(p.Figure, a.Best.Value, b.Best.Value)
	})
}

// Link leads to the run behind a point or, where it has several seeds, to their comparison.
func (curvesPage) Link(point analysis.StepPoint) string {
	if len(point.Runs) > 1 {
		return site.CompareLink(point.Runs[:min(len(point.Runs), linesDrawn)]...)
	}
	return runPath(point.Runs[0])
}

// RunsLink lists the runs of one job's checkpoints.
func (p curvesPage) RunsLink(job string) string {
	query := url.Values{
		"q":       {fmt.Sprintf(`%s%s="%s"`, runs.ParamPrefix, runs.ParamTrainingJob, strings.ReplaceAll(job, `"`, ""))},
		"dataset": {p.Dataset.ID}, "sort": {runs.ParamPrefix + runs.ParamStep},
	}
	return "/runs?" + query.Encode()
}

// Chart draws the chosen lines.
func (p curvesPage) Chart() charts.Chart {
	var lines []charts.StepLine
	caption := ""
	for _, row := range slices.Backward(p.Rows) {
		if !row.Drawn {
			continue
		}
		line := charts.StepLine{Name: row.Name, Colour: charts.RunColour(p.Colours[row.Place]), Band: len(row.Jobs) > 1}
		for _, at := range row.Points {
			line.Points = append(line.Points, charts.StepPoint{
				Step: at.Step, Seeds: len(at.Runs), Value: at.Value, Low: at.Low, High: at.High, Link: p.Link(at),
			})
		}
		if lines = append(lines, line); line.Band {
			caption = " A band spans the seeds, around their mean."
		}
	}
	if p.HeldOut {
		caption += " Where a threshold was fitted on these pairs, the held-out figure is drawn."
	}
	figure := p.Figure.Metric()
	return charts.ByStep(figure.Name+" on "+p.Dataset.Label(), figure.Definition+caption, figure.Name, lines)
}
