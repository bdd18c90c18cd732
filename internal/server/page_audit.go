package server

import (
	"context"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/charts"
	"parascope/internal/dataset/audit"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
)

const auditExamplesPerPage = 50

// auditView is a dataset's audit, and its overlap with another if one was named.
type auditView struct {
	Dataset *runs.Dataset
	*audit.Report
	Against *analysis.Shared
}

func (s *Server) auditDataset(ctx context.Context, id, againstID string) (view auditView, err error) {
	if view.Dataset, err = s.Catalog.FindDataset(ctx, id); err != nil {
		return view, err
	}
	found, err := s.auditor.Audit(view.Dataset)
	if err != nil {
		return view, err
	}
	if view.Report = found.Report(); againstID == "" {
		return view, nil
	}
	other, err := s.Catalog.FindDataset(ctx, againstID)
	if err != nil {
		return view, err
	}
	shared, err := s.auditor.Shared(ctx, view.Dataset, other)
	view.Against = &shared
	return view, err
}

func auditExamplesLink(datasetID, kind string, changes ...string) string {
	return link("/datasets/"+datasetID+"/audit/examples", nil, append([]string{"kind", kind}, changes...)...)
}

// Examples leads to the pairs of one kind.
func (v auditView) Examples(kind string, changes ...string) string {
	return auditExamplesLink(v.Dataset.ID, kind, changes...)
}

// ExamplesOf leads to the pairs behind a finding, or nowhere if there are none.
func (v auditView) ExamplesOf(finding audit.Finding) string {
	switch q := finding.Examples; {
	case q.Kind == "":
		return ""
	case q.Position > 0:
		return v.Examples(q.Kind, "position", strconv.Itoa(q.Position))
	default:
		return v.Examples(q.Kind)
	}
}

type auditPage struct {
	auditView
	Others []runs.Dataset
}

func (s *Server) showAudit(c *gin.Context) (err error) {
	var page auditPage
	if page.auditView, err = s.auditDataset(c.Request.Context(), c.Param("id"), c.Query("against")); err != nil {
		return err
	}
	if page.Others, err = s.Catalog.FindDatasets(c.Request.Context()); err != nil {
		return err
	}
	page.Others = slices.DeleteFunc(page.Others, func(d runs.Dataset) bool { return d.ID == page.Dataset.ID })
	return s.page(c, "audit", page)
}

// Charts draws the share of paraphrases against the most telling frequency, and against shared partners.
func (p auditPage) Charts() (drawn []charts.Chart) {
	for _, signal := range p.Bias.Shown() {
		drawn = append(drawn, charts.ByBand{
			Title: signal.Name, Caption: "Without bias, every point would lie near the dashed line, the share among all pairs.",
			Count: signal.Name, Share: "Paraphrases", Colour: "var(--series-paraphrase)",
			Link: func(band string) string { return p.Examples(signal.Key, "band", band) },
		}.Draw(signal.Paraphrases))
	}
	return drawn
}

type auditExamplesPage struct {
	Dataset, Against *runs.Dataset
	audit.Selection
	Examples []audit.Example
	Pager    pager
}

func (s *Server) selectAuditExamples(ctx context.Context, id, againstID string, query audit.Query) (page auditExamplesPage, err error) {
	if page.Dataset, err = s.Catalog.FindDataset(ctx, id); err != nil {
		return page, err
	}
	found, err := s.auditor.Audit(page.Dataset)
	if err != nil {
		return page, err
	}
	var match *audit.Match
	if againstID != "" {
		if page.Against, err = s.Catalog.FindDataset(ctx, againstID); err != nil {
			return page, err
		}
		if match, err = s.auditor.Match(page.Dataset, page.Against); err != nil {
			return page, err
		}
	}
	page.Selection, err = found.Select(query, match)
	return page, err
}

func (s *Server) showAuditExamples(c *gin.Context) (err error) {
	query := audit.Query{Kind: c.Query("kind"), Band: c.Query("band")}
	for name, number := range map[string]*int{"position": &query.Position, "sentence": &query.Sentence} {
		if *number, err = strconv.Atoi(c.DefaultQuery(name, "0")); err != nil {
			return fault.Invalid.Errorf("the %s must be a whole number, and %.60q is not", name, c.Query(name))
		}
	}
	page, err := s.selectAuditExamples(c.Request.Context(), c.Param("id"), c.Query("against"), query)
	if err != nil {
		return err
	}
	page.Pager = newPager(c, "page", auditExamplesPerPage, len(page.Rows))
	page.Examples = page.Page(page.Pager.First-1, auditExamplesPerPage)
	return s.page(c, "audit_examples", page)
}
