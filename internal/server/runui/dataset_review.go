package runui

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics"
	"parascope/internal/review"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/server/site"
)

const suspectsPerPage = 25

func (ui *Pages) reviews() *review.Service {
	return &review.Service{Catalog: ui.Catalog, Analyst: ui.Analyst}
}

func (ui *Pages) mountReviews() {
	ui.Get(site.Viewers, "/datasets/:id/suspects", ui.showSuspects)
	ui.Get(site.Viewers, "/datasets/:id/review", site.Prefilled(ui.reviewForm))
	ui.Post(site.Members, "/datasets/:id/review", "Start a review", ui.startReview)
	ui.Get(site.Viewers, "/datasets/reviews/:id", ui.onReview(ui.showReview))
	ui.Post(site.Members, "/datasets/reviews/:id", "Settle a pair of a review", ui.onReview(ui.settlePair))
	ui.Post(site.Members, "/datasets/reviews/:id/finish", "Finish a review", ui.onReview(ui.finishReview))
	ui.Post(site.Members, "/datasets/reviews/:id/delete", "Delete a review", ui.onReview(ui.deleteReview))
	ui.Get(site.Members, "/datasets/reviews/:id/answer", ui.onReview(ui.showDesk))
	ui.Post(site.Members, "/datasets/reviews/:id/answer", site.Unlogged, ui.onReview(ui.receiveAnswer))
}

type reviewFormPage struct {
	site.Feedback
	Dataset        *runs.Dataset
	Fields         url.Values
	Reviews        []review.Listed
	Runs, Searches []runs.Run
	HasEarlierRuns bool
}

// Typed returns a field of the form of one kind, as it was sent or asked for in the URL.
func (p reviewFormPage) Typed(kind, field string, place int) string {
	if values := p.Fields[field]; p.Fields.Get("kind") == kind && place < len(values) {
		return values[place]
	}
	return ""
}

func (ui *Pages) reviewForm(c *gin.Context, fields url.Values, problem error) (err error) {
	ctx, page := c.Request.Context(), reviewFormPage{Feedback: ui.TurnBack(problem), Fields: fields}
	if page.Dataset, err = ui.Catalog.FindDataset(ctx, c.Param("id")); err != nil {
		return err
	}
	if page.Reviews, err = ui.reviews().List(ctx, page.Dataset.SeriesID); err != nil {
		return err
	}
	page.Runs, _, err = ui.Catalog.FindRuns(ctx,
		runs.RunFilter{DatasetID: page.Dataset.ID, Statuses: []runs.Status{runs.Done}})
	if err != nil {
		return err
	}
	page.Searches = slices.DeleteFunc(slices.Clone(page.Runs), func(run runs.Run) bool {
		return run.Conditions[metrics.Search] == 0
	})
	toMove, err := ui.Catalog.FindRunsToMove(ctx, page.Dataset)
	if page.HasEarlierRuns = len(toMove) > 0; err != nil {
		return err
	}
	return ui.Page(c, "review_form", page)
}

func (ui *Pages) startReview(c *gin.Context) error {
	ctx, fields := c.Request.Context(), c.Request.PostForm
	record, err := ui.Catalog.FindDataset(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	ask := review.Request{Kind: review.Kind(fields.Get("kind")), Runs: fields["run"]}
	if ask.Size, err = strconv.Atoi(fields.Get("size")); err != nil {
		return ui.reviewForm(c, fields, fault.Invalid.Errorf("give the number of pairs, such as %d", review.UsualSize))
	}
	var started *review.Review
	if ask.Score, err = site.ParseThreshold(fields.Get("score")); err == nil {
		started, err = ui.reviews().Start(ctx, record, ask)
	}
	if err != nil {
		return ui.reviewForm(c, fields, err)
	}
	return site.Redirect(c, reviewPath(started)+"/answer")
}

func (ui *Pages) showSuspects(c *gin.Context) error {
	record, err := ui.Catalog.FindDataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	found, err := ui.Analyst.Suspects(c.Request.Context(), record)
	if err != nil {
		return err
	}
	pager := site.NewPager(c, "page", suspectsPerPage, found.Total)
	return ui.Page(c, "suspects", struct {
		*analysis.Suspects
		Dataset *runs.Dataset
		Rows    []analysis.SuspectPair
		Pager   site.Pager
	}{found, record, found.Part(pager.First-1, suspectsPerPage), pager})
}
