package runui

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/server/site"
	"parascope/internal/server/uploads"
)

type scoresPage struct {
	uploads.FormPage
	Dataset  *runs.Dataset
	Versions []runs.Version // those that are scored elsewhere
	Datasets []runs.Dataset // for their families
	Guarded  int            // sentences that the CSV has to change
}

func (ui *Pages) scoresForm(c *gin.Context, fields url.Values, problem error) error {
	record, data, err := ui.Analyst.Dataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	page := scoresPage{
		FormPage: ui.Importer.FormPage(fields, ui.TurnBack(problem)), Dataset: record,
		Guarded: evaluator.CountFormulaLike(data.Dataset),
	}
	if page.Versions, err = ui.Catalog.FindVersions(c.Request.Context(), runs.VersionFilter{}); err != nil {
		return err
	}
	if page.Datasets, err = ui.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	page.Versions = slices.DeleteFunc(page.Versions, func(version runs.Version) bool {
		return !version.Scorer().ScoredElsewhere
	})
	return ui.Page(c, "scores_form", page)
}

func (ui *Pages) receiveScores(c *gin.Context) error {
	form, err := ui.Importer.Receive(c)
	defer form.Remove()
	if err != nil {
		return ui.scoresForm(c, form.Fields, err)
	}
	run, err := ui.Importer.AddScores(c.Request.Context(), c.Param("id"), form)
	if err != nil {
		return ui.scoresForm(c, form.Fields, err)
	}
	return site.Redirect(c, "/runs/"+run.ID)
}
