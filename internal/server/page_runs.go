package server

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/fault"
	"parascope/internal/metrics"
	"parascope/internal/runs"
)

const runsPerPage = 50

// runList is what the table of runs shows, on whichever page.
type runList struct {
	Rows  []runs.Run
	Total int
}

// Live says whether any of the runs is still under way.
func (l runList) Live() bool {
	return slices.ContainsFunc(l.Rows, func(run runs.Run) bool { return run.Status.Active() })
}

// Keys lists the figures that the table has a column for.
func (runList) Keys() []metrics.Key {
	return []metrics.Key{metrics.Accuracy, metrics.F1, metrics.ReverseFlips, metrics.IdenticalRejected}
}

func (s *Server) recentRuns(ctx context.Context, filter runs.RunFilter) (list runList, err error) {
	list.Rows, list.Total, err = s.Catalog.FindRuns(ctx, filter)
	return list, err
}

func (s *Server) showRuns(c *gin.Context) error {
	filter := runs.RunFilter{VersionID: c.Query("model"), DatasetID: c.Query("dataset"), Limit: 1}
	list, err := s.recentRuns(c.Request.Context(), filter)
	if err != nil {
		return err
	}
	place := newPager(c, "page", runsPerPage, list.Total)
	filter.Offset, filter.Limit = place.First-1, runsPerPage
	if list, err = s.recentRuns(c.Request.Context(), filter); err != nil {
		return err
	}
	return s.page(c, "runs", struct {
		Runs     runList
		Pager    pager
		Filtered bool
	}{list, place, filter.VersionID != "" || filter.DatasetID != ""})
}

type runFormPage struct {
	feedback
	Versions []runs.Version
	Datasets []runs.Dataset
	Fields   url.Values
}

// Chosen says whether a checkbox was ticked, or asked for in the URL.
func (p runFormPage) Chosen(field, id string) bool { return slices.Contains(p.Fields[field], id) }

// Threshold is what the threshold's field holds.
func (p runFormPage) Threshold() string { return cmp.Or(p.Fields.Get("threshold"), "0.5") }

func (s *Server) showRunForm(c *gin.Context) error { return s.runForm(c, c.Request.URL.Query(), nil) }

func (s *Server) runForm(c *gin.Context, fields url.Values, problem error) (err error) {
	page := runFormPage{feedback: s.turnBack(problem), Fields: fields}
	if page.Versions, err = s.Catalog.FindVersions(c.Request.Context(), ""); err != nil {
		return err
	}
	page.Versions = slices.DeleteFunc(page.Versions, func(version runs.Version) bool { return version.Runner == runs.RunnerExternal })
	if page.Datasets, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	if len(page.Datasets) == 1 && problem == nil {
		fields.Add("dataset", page.Datasets[0].ID)
	}
	return s.form(c, "run_form", page, page.feedback)
}

func (s *Server) startRuns(c *gin.Context) error {
	fields, err := postedFields(c)
	if err != nil {
		return err
	}
	threshold, err := parseThreshold(fields.Get("threshold"))
	if err != nil {
		return s.runForm(c, fields, err)
	}
	started, err := s.Queue.Submit(c.Request.Context(), fields["model"], fields["dataset"], threshold)
	switch {
	case err != nil:
		return s.runForm(c, fields, err)
	case len(started) == 1:
		return redirect(c, "/runs/"+started[0].ID)
	}
	return redirect(c, "/runs")
}

func (s *Server) changeRun(change func(ctx context.Context, id string) error) func(*gin.Context) error {
	return func(c *gin.Context) error {
		// A conflict means that the run moved on while its page was open, and the page will show how.
		if err := change(c.Request.Context(), c.Param("id")); err != nil && fault.KindOf(err) != fault.Conflict {
			return err
		}
		return redirect(c, "/runs/"+c.Param("id"))
	}
}

// postedFields reads a form without files.
func postedFields(c *gin.Context) (url.Values, error) {
	if err := c.Request.ParseForm(); err != nil {
		return nil, fault.Invalid.Errorf("the form cannot be read: %w", err)
	}
	return c.Request.PostForm, nil
}
