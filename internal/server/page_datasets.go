package server

import (
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/dataset"
	"parascope/internal/metrics/explore"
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
	Profile explore.Profile
	Origin  *runs.Origin
	Retrain *retraining
	Audit   auditView
	Runs    runList
}

func (s *Server) showDataset(c *gin.Context) error { return s.datasetPage(c, nil, nil) }

func (s *Server) datasetPage(c *gin.Context, typed *runs.DatasetDetails, problem error) error {
	record, data, err := s.loadDataset(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	audited, err := s.auditor.Audit(record)
	if err != nil {
		return err
	}
	go audited.Report() // beside the profile, since each takes a moment the first time
	page := datasetPage{feedback: s.turnBack(problem), Dataset: record, Preview: newPreview(c, data.Dataset), Profile: data.Index.Profile()}
	if page.Details = (runs.DatasetDetails{Name: record.Name, Family: record.Family}); typed != nil {
		page.Details = *typed
	}
	if page.Runs, err = s.recentRuns(c.Request.Context(), runs.RunFilter{DatasetID: record.ID, Limit: ownRunsShown}); err != nil {
		return err
	}
	if page.Origin, err = s.Catalog.FindOrigin(c.Request.Context(), record, data.Parts); err != nil {
		return err
	}
	if page.Retrain, err = s.planRetraining(c, record, page.Origin); err != nil {
		return err
	}
	page.Audit = auditView{Dataset: record, Report: audited.Report()}
	return s.form(c, "dataset", page, page.feedback)
}

func (s *Server) updateDataset(c *gin.Context) error {
	details := runs.DatasetDetails{Name: c.PostForm("name"), Family: c.PostForm("family")}
	if err := s.Catalog.UpdateDataset(c.Request.Context(), c.Param("id"), details); err != nil {
		return s.datasetPage(c, &details, err)
	}
	return redirect(c, "/datasets/"+c.Param("id"))
}
