package analysis

import (
	"context"

	"parascope/internal/dataset/audit"
	"parascope/internal/runs"
)

// Dataset audits a dataset, and sets it against another unless that id is empty.
func (a *Auditor) Dataset(ctx context.Context, id, againstID string) (view DatasetAudit, err error) {
	if view.Dataset, err = a.analyst.catalog.FindDataset(ctx, id); err != nil {
		return view, err
	}
	found, err := a.Audit(view.Dataset)
	if err != nil {
		return view, err
	}
	if view.Report = found.Report(); againstID == "" {
		return view, nil
	}
	other, err := a.analyst.catalog.FindDataset(ctx, againstID)
	if err != nil {
		return view, err
	}
	shared, err := a.Shared(ctx, view.Dataset, other)
	view.Against = &shared
	return view, err
}

// Select finds the pairs behind a figure of that audit.
func (a *Auditor) Select(
	ctx context.Context, id, againstID string, query audit.Query,
) (page AuditSelection, err error) {
	if page.Dataset, err = a.analyst.catalog.FindDataset(ctx, id); err != nil {
		return page, err
	}
	found, err := a.Audit(page.Dataset)
	if err != nil {
		return page, err
	}
	var match *audit.Match
	if againstID != "" {
		if page.Against, err = a.analyst.catalog.FindDataset(ctx, againstID); err != nil {
			return page, err
		}
		if match, err = a.Match(page.Dataset, page.Against); err != nil {
			return page, err
		}
	}
	page.Selection, err = found.Select(query, match)
	return page, err
}

// DatasetAudit is a dataset's audit, and its overlap with another if one was named.
type DatasetAudit struct {
	Dataset *runs.Dataset
	*audit.Report
	Against *Shared
}

// AuditSelection is the pairs behind a figure of an audit.
type AuditSelection struct {
	Dataset, Against *runs.Dataset
	audit.Selection
}
