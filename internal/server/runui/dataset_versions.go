package runui

import (
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/metrics"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

const changesPerPage = 25

type datasetVersionsPage struct {
	uploads.FormPage
	Dataset  *runs.Dataset
	Versions []runs.Dataset
	Earlier  *runs.Dataset // what it is set against, or nil
	Tally    dataset.Tally
	Changes  []dataset.Change
	Pager    site.Pager
	Shift    analysis.Shift
	ToMove   []runs.Run
	Active   int
	Searched *runs.Run         // the newest with a search, once there are labels to choose its threshold by
	Moved    []evaluator.Moved // those with a problem, just after a move
	// Fitting holds a version of each model whose development set is an earlier version.
	Fitting []runs.Version
}

// Figures lists the choices for the leaderboards.
func (datasetVersionsPage) Figures() []metrics.Key { return leaderboardPage{}.Keys()[0] }

// Here leads to this page, with changes.
func (p datasetVersionsPage) Here(changes ...string) string {
	return site.Link("/datasets/"+p.Dataset.ID+"/versions", p.Fields, changes...)
}

// HasStrangers says whether a run that is to be moved has any.
func (p datasetVersionsPage) HasStrangers() bool {
	return slices.ContainsFunc(p.ToMove, func(run runs.Run) bool { return run.Conditions[metrics.Strangers] > 0 })
}

// AsksToSend says whether a move waits for the user's agreement.
func (p datasetVersionsPage) AsksToSend() bool {
	return slices.ContainsFunc(p.Moved, func(moved evaluator.Moved) bool { return moved.Quotes != nil })
}

func (ui *Pages) showDatasetVersions(c *gin.Context) error { return ui.datasetVersions(c, nil) }

func (ui *Pages) datasetVersions(c *gin.Context, moved []evaluator.Moved) (err error) {
	ctx := c.Request.Context()
	page := datasetVersionsPage{FormPage: ui.Importer.FormPage(c.Request.URL.Query(), site.Feedback{}), Moved: moved}
	if page.Dataset, err = ui.Catalog.FindDataset(ctx, c.Param("id")); err != nil {
		return err
	}
	if page.Versions, err = ui.Catalog.FindDatasetVersions(ctx, page.Dataset.SeriesID); err != nil {
		return err
	}
	from, _ := strconv.Atoi(c.Query("from"))
	if page.Earlier, err = ui.Analyst.EarlierVersion(ctx, page.Dataset, from); err != nil {
		return err
	}
	if page.Earlier != nil {
		if err := ui.compareVersions(c, &page); err != nil {
			return err
		}
	}
	return ui.Page(c, "dataset_versions", page)
}

func (ui *Pages) compareVersions(c *gin.Context, page *datasetVersionsPage) error {
	ctx := c.Request.Context()
	changes, err := ui.Analyst.Diff(page.Earlier, page.Dataset)
	if err != nil {
		return err
	}
	page.Tally = dataset.TallyOf(changes)
	page.Changes, page.Pager = site.Paginate(c, "changes", changesPerPage, changes)
	own, _, err := ui.Catalog.FindRuns(ctx, runs.RunFilter{DatasetID: page.Dataset.ID})
	if err != nil {
		return err
	}
	for _, run := range slices.Backward(own) {
		if run.Status.Active() {
			page.Active++
		} else if run.Status == runs.Done && run.Conditions[metrics.Search] > 0 && run.Dataset.HasBothLabels() {
			page.Searched = &run
		}
	}
	if page.Shift, err = ui.Analyst.Shift(ctx, page.Earlier, page.Dataset, metrics.Key(c.Query("figure"))); err != nil {
		return err
	}
	if page.ToMove, err = ui.Catalog.FindRunsToMove(ctx, page.Dataset); err != nil {
		return err
	}
	newestFirst, err := ui.Catalog.FindVersions(ctx, runs.VersionFilter{})
	for _, version := range newestFirst {
		isEarlier := func(d runs.Dataset) bool {
			return version.Model.DevelopmentID != nil && *version.Model.DevelopmentID == d.ID && d.Number < page.Dataset.Number
		}
		if slices.ContainsFunc(page.Versions, isEarlier) &&
			!slices.ContainsFunc(page.Fitting, func(v runs.Version) bool { return v.ModelID == version.ModelID }) {
			page.Fitting = append(page.Fitting, version)
		}
	}
	return err
}

func (ui *Pages) moveRuns(c *gin.Context) error {
	record, err := ui.Catalog.FindDataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	moved, err := ui.Queue.MoveRuns(c.Request.Context(), record, c.PostForm("agreed") != "")
	if err != nil {
		return err
	}
	if moved = slices.DeleteFunc(moved, func(m evaluator.Moved) bool { return m.Problem == "" }); len(moved) > 0 {
		return ui.datasetVersions(c, moved)
	}
	return site.Redirect(c, versionsPath(record))
}

func (ui *Pages) restoreDataset(c *gin.Context) error {
	record, err := ui.Catalog.FindDataset(c.Request.Context(), c.Param("id"))
	if err == nil {
		record, err = ui.Catalog.RestoreDataset(c.Request.Context(), record)
	}
	if err != nil {
		return err
	}
	return site.Redirect(c, versionsPath(record))
}

func versionsPath(record *runs.Dataset) string { return "/datasets/" + record.ID + "/versions" }

func (ui *Pages) openNewest(c *gin.Context) error {
	record, err := ui.Catalog.FindDataset(c.Request.Context(), c.Param("id"))
	if err == nil {
		record, err = ui.Catalog.FindNewest(c.Request.Context(), record.SeriesID)
	}
	if err != nil {
		return err
	}
	return site.Redirect(c, versionsPath(record))
}
