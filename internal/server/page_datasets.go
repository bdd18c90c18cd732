package server

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
)

const (
	pairsPerPage = 10
	skipsPerPage = 100
)

type datasetsPage struct {
	feedback
	Datasets []runs.Dataset
	Fields   url.Values
}

// Chosen says whether a dataset was ticked for concatenation.
func (p datasetsPage) Chosen(id string) bool { return slices.Contains(p.Fields["dataset"], id) }

func (s *Server) showDatasets(c *gin.Context) error { return s.datasetList(c, nil, nil) }

func (s *Server) datasetList(c *gin.Context, fields url.Values, problem error) (err error) {
	page := datasetsPage{feedback: s.turnBack(problem), Fields: fields}
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	slices.Reverse(page.Datasets) // the order in which they would be concatenated
	return s.form(c, "datasets", page, page.feedback)
}

func (s *Server) concatenateDatasets(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	joined, err := s.Catalog.ConcatenateDatasets(c.Request.Context(), fields.Get("name"), fields["dataset"])
	if err != nil {
		return s.datasetList(c, fields, err)
	}
	return redirect(c, "/datasets/"+joined.ID)
}

// preview shows a dataset, saved or not: its counts, a page of its pairs, and a page of its skipped lines.
type preview struct {
	*dataset.Dataset
	PairPager, SkipPager pager
}

func newPreview(c *gin.Context, data *dataset.Dataset) *preview {
	return &preview{data, newPager(c, "pairs", pairsPerPage, len(data.Pairs)), newPager(c, "skipped", skipsPerPage, len(data.Skipped))}
}

// PairRows returns the page of pairs.
func (p preview) PairRows() []dataset.Pair { return pageOf(p.Pairs, p.PairPager) }

// SkipRows returns the page of skipped lines.
func (p preview) SkipRows() []dataset.Skip { return pageOf(p.Skipped, p.SkipPager) }

type datasetPage struct {
	feedback
	Dataset *runs.Dataset
	Details runs.DatasetDetails
	Preview *preview
	Runs    runList
}

func (s *Server) showDataset(c *gin.Context) error { return s.datasetPage(c, nil, nil) }

func (s *Server) datasetPage(c *gin.Context, typed *runs.DatasetDetails, problem error) error {
	record, data, err := s.loadDataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	page := datasetPage{feedback: s.turnBack(problem), Dataset: record, Preview: newPreview(c, data)}
	if page.Details = (runs.DatasetDetails{Name: record.Name, Family: record.Family}); typed != nil {
		page.Details = *typed
	}
	if page.Runs, err = s.recentRuns(c.Request.Context(), runs.RunFilter{DatasetID: record.ID, Limit: runsOnHome}); err != nil {
		return err
	}
	return s.form(c, "dataset", page, page.feedback)
}

func (s *Server) updateDataset(c *gin.Context) error {
	details := runs.DatasetDetails{Name: c.PostForm("name"), Family: c.PostForm("family")}
	if err := s.Catalog.UpdateDataset(c.Request.Context(), c.Param("id"), details); err != nil {
		return s.datasetPage(c, &details, err)
	}
	return redirect(c, "/datasets/"+c.Param("id"))
}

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
	page := scoresPage{uploadPage: s.uploadPage(fields, problem), Dataset: record, Guarded: evaluator.CountFormulaLike(data)}
	if page.Versions, err = s.Catalog.FindVersions(c.Request.Context(), ""); err != nil {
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
