package runui

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

// A page of Results is this large however many runs there are.
const (
	versionsInResults = 12
	datasetsInResults = 8
	newestInResults   = 3
)

type resultsPage struct {
	analysis.HeatMap
	Query         url.Values
	Rows, Columns site.Pager
	Active        int
	Palette       runs.Palette
}

// chosenFigure reads the figure that a page is to show.
func chosenFigure(c *gin.Context) (*metrics.Metric, error) {
	key := metrics.Key(cmp.Or(c.Query("figure"), string(metrics.AveragePrecision)))
	if key.Metric() == nil {
		return nil, fault.Invalid.Errorf("%.40q is no figure: choose from %s", key, metrics.All())
	}
	return key.Metric(), nil
}

func (ui *Pages) showResults(c *gin.Context) error {
	ctx, page := c.Request.Context(), resultsPage{Query: c.Request.URL.Query()}
	figure, err := chosenFigure(c)
	if err != nil {
		return err
	}
	filter := runs.GridFilter{
		Models: c.Query("models"), Datasets: c.Query("datasets"), WithBaseline: true, ProjectID: runs.ProjectOf(ctx),
		Rows:    runs.Window{Offset: site.PageOffset(c, "page", versionsInResults), Limit: versionsInResults},
		Columns: runs.Window{Offset: site.PageOffset(c, "columns", datasetsInResults), Limit: datasetsInResults},
	}
	filter.Newest = map[string]int{"": newestInResults, "newest": 1}[c.Query("versions")]
	grid, err := ui.Catalog.FindGrid(ctx, filter)
	if err != nil {
		return err
	}
	if page.Palette, err = ui.Catalog.Palette(ctx); err != nil {
		return err
	}
	page.HeatMap = analysis.NewHeatMap(grid, figure, c.Query("sort"))
	page.Rows = site.NewPager(c, "page", versionsInResults, grid.AllVersions)
	page.Columns = site.NewPager(c, "columns", datasetsInResults, grid.AllDatasets)
	active := inQueue(runs.Queued, 1)
	active.Statuses, active.ProjectID = append(active.Statuses, runs.Running), filter.ProjectID
	if _, page.Active, err = ui.Catalog.FindRuns(ctx, active); err != nil {
		return err
	}
	return ui.Page(c, "results", page)
}

// Filtered says whether the reader has narrowed the page.
func (p resultsPage) Filtered() bool { return p.Query.Get("models")+p.Query.Get("datasets") != "" }

// Export leads to the tables in view as a file.
func (p resultsPage) Export() string {
	query := url.Values{}
	for _, version := range p.Versions {
		query.Add("model", version.ID)
	}
	for _, record := range p.Datasets {
		query.Add("dataset", record.ID)
	}
	return site.Link(site.APIRoot+"/results/tables", query) + "&"
}

// Finding names the version that leads on the most datasets.
func (p resultsPage) Finding() string {
	name := p.Figure.InSentence()
	best := slices.MaxFunc(p.Lines, func(a, b analysis.HeatLine) int { return cmp.Or(a.Clear-b.Clear, a.Leads-b.Leads) })
	switch all := prose.Plural(len(p.Datasets), "dataset"); {
	case !p.Has(p.Figure):
		return "None of these runs has a figure for " + name + "."
	case best.Clear > 0:
		return fmt.Sprintf("%s is clearly the best of these on %s, on %d of %s.", best.Version.Label(), name, best.Clear, all)
	case best.Leads > 0:
		return fmt.Sprintf("%s has the best %s on %d of %s, but the intervals overlap.", best.Version.Label(), name,
			best.Leads, all)
	}
	return "None of these versions stands out on " + name + "."
}
