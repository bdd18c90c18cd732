package runui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/prose"
	"parascope/internal/charts"
	"parascope/internal/crowd"
	"parascope/internal/crowd/fieldwork"
	"parascope/internal/metrics"
	"parascope/internal/ops/demo"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// How many of each the home page lists.
const (
	runningOnHome  = 5
	modelsOnHome   = 7
	datasetsOnHome = 6
	newsOnHome     = 6
	studiesOnHome  = 4
	stepsOnHome    = 4
)

// stepLifetime is how long the home page reminds of something that may have been left on purpose.
const stepLifetime = 14 * 24 * time.Hour

type homePage struct {
	Notice *demo.Notice
	runs.Stock
	crowd.Overview
	Running          []runs.Run
	Scoring, Waiting int
	News             []analysis.News
	Steps            []nextStep
	Models           []analysis.Readiness
	Pager            site.Pager
	Chart            *charts.Chart
}

// nextStep is something that the home page suggests, and why.
type nextStep struct{ Action, Reason, Link string }

// Keys lists the figures that are shown with the news.
func (homePage) Keys() []metrics.Key { return usualFigures }

// Live says whether the page will change in a moment.
func (p homePage) Live() bool {
	return p.Scoring+p.Waiting > 0 || (p.Notice != nil && p.Notice.Working) ||
		slices.ContainsFunc(p.Models, func(model analysis.Readiness) bool { return model.Checking }) ||
		slices.ContainsFunc(p.News, func(news analysis.News) bool { return news.Testing })
}

// Empty says that there is neither a run nor a study to tell of.
func (p homePage) Empty() bool {
	return p.Scoring+p.Waiting+len(p.News)+len(p.Collecting)+len(p.Studies) == 0
}

// Verdict says in a sentence which of the models on this page may ship.
func (p homePage) Verdict() string {
	var ready []string
	for _, model := range p.Models {
		if model.Gate == nil {
			return "May the newest versions ship?"
		}
		if model.Gate.Passed {
			ready = append(ready, model.Version.Label())
		}
	}
	switch {
	case len(p.Models) == 1 && len(ready) == 0:
		return p.Models[0].Version.Label() + " may not ship yet."
	case len(ready) == 0:
		return fmt.Sprintf("None of these %d models may ship its newest version.", len(p.Models))
	case len(ready) < len(p.Models):
		return fmt.Sprintf("%s may ship, and %s may not.", prose.And(ready),
			prose.Plural(len(p.Models)-len(ready), "other model"))
	}
	return prose.And(ready) + " may ship."
}

// Finding says in a sentence what is under way.
func (p homePage) Finding() string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, prose.Count(n)+" "+many)
		}
	}
	open := slices.DeleteFunc(slices.Clone(p.Collecting), func(study crowd.Standing) bool {
		return study.State != fieldwork.Open
	})
	add(p.Scoring, "run is being scored", "runs are being scored")
	add(p.Waiting, "run is queued", "runs are queued")
	add(len(open), "study is open", "studies are open")
	if len(parts) == 0 {
		return "Nothing is running."
	}
	return prose.And(parts) + "."
}

func (ui *Pages) showHome(c *gin.Context) (err error) {
	ctx := c.Request.Context()
	page := homePage{}
	if ui.Demo != nil {
		page.Notice = ui.Demo.Notice()
	}
	// Before the news, so that a run that ends in between keeps the page live.
	waiting, running := inQueue(runs.Queued, 1), inQueue(runs.Running, runningOnHome)
	waiting.ProjectID, running.ProjectID = runs.ProjectOf(ctx), runs.ProjectOf(ctx)
	if _, page.Waiting, err = ui.Catalog.FindRuns(ctx, waiting); err != nil {
		return err
	}
	if page.Running, page.Scoring, err = ui.Catalog.FindRuns(ctx, running); err != nil {
		return err
	}
	if page.News, err = ui.Newsroom.Latest(ctx, newsOnHome); err != nil {
		return err
	}
	if err := ui.fillModels(c, &page); err != nil {
		return err
	}
	if page.Stock, err = ui.Catalog.Stock(ctx); err != nil {
		return err
	}
	if page.Overview, err = ui.Crowd.Overview(ctx, studiesOnHome); err != nil {
		return err
	}
	if page.Steps, err = ui.nextSteps(ctx, page); err != nil {
		return err
	}
	return ui.Page(c, "home", page)
}

func (ui *Pages) fillModels(c *gin.Context, page *homePage) error {
	window := runs.Window{Offset: site.PageOffset(c, "page", modelsOnHome), Limit: modelsOnHome}
	project := runs.InProject{ProjectID: runs.ProjectOf(c.Request.Context())}
	models, total, err := ui.Catalog.FindStandings(c.Request.Context(), runs.Model{InProject: project}, window)
	if err != nil {
		return err
	}
	page.Models, page.Pager = ui.Newsroom.Readiness(models), site.NewPager(c, "page", modelsOnHome, total)
	// The bars are for the versions of the list, and for bag of words.
	ids := []string{runs.BagOfWordsID}
	for _, model := range models {
		ids = append(ids, model.Version.ID)
	}
	grid, err := ui.Catalog.FindGrid(c.Request.Context(), runs.GridFilter{
		ProjectID: project.ProjectID, VersionIDs: ids,
		Rows: runs.Window{Limit: len(ids)}, Columns: runs.Window{Limit: datasetsOnHome},
	})
	figures := analysis.NewHeatMap(grid, metrics.AveragePrecision.Metric(), "")
	if err != nil || !figures.Has(figures.Figure) {
		return err
	}
	var names []string
	for _, record := range grid.Datasets {
		names = append(names, record.Label())
	}
	palette, err := ui.Catalog.Palette(c.Request.Context())
	if err != nil {
		return err
	}
	var versions []runs.Version
	for _, line := range figures.Lines {
		versions = append(versions, line.Version)
	}
	tracks, colours := make([]charts.Track, len(versions)), palette.Apart(versions)
	for i, line := range figures.Lines {
		tracks[i] = charts.Track{Name: line.Version.Label(), Colour: charts.RunColour(colours[i])}
		for _, cell := range line.Cells {
			tracks[i].Figures = append(tracks[i].Figures, linkedFigure(cell))
		}
	}
	page.Chart = new(charts.ByDataset(figures.Figure, names, tracks))
	return nil
}

func linkedFigure(cell analysis.HeatCell) charts.LinkedFigure {
	if cell.Run == nil {
		return charts.LinkedFigure{}
	}
	return charts.LinkedFigure{Figure: cell.Figure, Link: runPath(cell.Run.ID)}
}

// nextSteps lists what waits for somebody, the most pressing first. A viewer gets only what a viewer can do.
func (ui *Pages) nextSteps(ctx context.Context, page homePage) (steps []nextStep, err error) {
	member, since := site.VisitOf(ctx).IsMember(), time.Now().Add(-stepLifetime)
	add := func(all []analysis.Step) {
		for _, step := range all {
			if member || step.Action.OnlyReads() {
				steps = append(steps, nextStep{string(step.Action), step.Reason, stepLink(step)})
			}
		}
	}
	add(analysis.TroubleSteps(page.News, since))
	if member {
		ofStudies, err := ui.Crowd.NextSteps(ctx, page.Overview, since)
		if err != nil {
			return nil, err
		}
		for _, step := range ofStudies {
			location := site.StudyLink(step.Study.ID, step.Study.State)
			if step.Judging {
				location += "/judging"
			}
			steps = append(steps, nextStep{step.Action, step.Reason, location})
		}
	}
	add(analysis.StockSteps(page.Stock, since, page.Notice != nil && page.Notice.Working))
	add(analysis.ReadingSteps(page.News))
	return steps[:min(len(steps), stepsOnHome)], nil
}

func stepLink(step analysis.Step) string {
	switch step.Action {
	case analysis.SeeWhatGotWorse:
		return site.CompareLink(step.BaseID, step.ID)
	case analysis.ReadExamples:
		return site.FigureLink(step.ID, step.Figure)
	}
	return stepPaths[step.Action] + step.ID
}

var stepPaths = map[analysis.Action]string{
	analysis.RetryRun:     "/runs/",
	analysis.AddDataset:   "/datasets/new",
	analysis.RunVersion:   "/runs/new?model=",
	analysis.RunOnDataset: "/runs/new?dataset=",
	analysis.AddModel:     "/models/new",
	analysis.TrySentences: "/playground",
}
