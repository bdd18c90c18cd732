package server

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
)

type scoresPage struct {
	uploadPage
	Dataset  *runs.Dataset
	Versions []runs.Version // those that are scored elsewhere
	Datasets []runs.Dataset // for their families
	Guarded  int            // sentences that the CSV has to change
}

func (s *Server) showScoresForm(c *gin.Context) error {
	return s.scoresForm(c, c.Request.URL.Query(), nil)
}

func (s *Server) scoresForm(c *gin.Context, fields url.Values, problem error) error {
	record, data, err := s.loadDataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	page := scoresPage{uploadPage: s.uploadPage(fields, problem), Dataset: record, Guarded: evaluator.CountFormulaLike(data.Dataset)}
	if page.Versions, err = s.Catalog.FindVersions(c.Request.Context(), runs.VersionFilter{}); err != nil {
		return err
	}
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	page.Versions = slices.DeleteFunc(page.Versions, func(version runs.Version) bool { return version.Runner != runs.RunnerExternal })
	return s.form(c, "scores_form", page, page.feedback)
}

func (s *Server) receiveScores(c *gin.Context) error {
	form, err := s.receive(c)
	defer form.remove()
	if err != nil {
		return s.scoresForm(c, form.Fields, err)
	}
	run, err := s.addScores(c.Request.Context(), c.Param("id"), form)
	if err != nil {
		return s.scoresForm(c, form.Fields, err)
	}
	return redirect(c, "/runs/"+run.ID)
}
