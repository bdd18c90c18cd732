package analysis

import (
	"context"

	"parascope/internal/base/lru"
	"parascope/internal/dataset/audit"
	"parascope/internal/runs"
)

// Auditor keeps the audits that were last asked about in memory.
type Auditor struct {
	analyst *Analyst
	audits  *lru.Cache[string, *audit.Audit]
	matches *lru.Cache[string, *audit.Match]
}

// NewAuditor returns an auditor that shares the analyst's datasets.
func NewAuditor(analyst *Analyst) *Auditor {
	return &Auditor{analyst: analyst, audits: newCache[*audit.Audit](), matches: newCache[*audit.Match]()}
}

// Audit returns the audit of a stored dataset.
func (a *Auditor) Audit(record *runs.Dataset) (*audit.Audit, error) {
	return a.audits.Get(record.ID, record.Pairs, func() (*audit.Audit, error) {
		data, err := a.analyst.Data(record)
		if err != nil {
			return nil, err
		}
		return audit.New(data.Dataset), nil
	})
}

// Match lines one stored dataset up with another.
func (a *Auditor) Match(record, other *runs.Dataset) (*audit.Match, error) {
	return a.matches.Get(record.ID+" "+other.ID, record.Pairs+other.Pairs, func() (*audit.Match, error) {
		own, err := a.Audit(record)
		if err != nil {
			return nil, err
		}
		theirs, err := a.Audit(other)
		if err != nil {
			return nil, err
		}
		return own.Against(theirs), nil
	})
}

// Shared is what a dataset shares with the one named here.
type Shared struct {
	DatasetID   string `json:"dataset_id"`
	DatasetName string `json:"dataset_name"`
	audit.Overlap
}

// Shared reads the two datasets only the first time that it is asked about them.
func (a *Auditor) Shared(ctx context.Context, record, other *runs.Dataset) (Shared, error) {
	shared := Shared{DatasetID: other.ID, DatasetName: other.Name}
	stored, err := a.analyst.catalog.FindOverlap(ctx, record.ID, other.ID)
	if err != nil {
		return shared, err
	}
	if stored != nil {
		shared.Overlap = *stored
		return shared, nil
	}
	match, err := a.Match(record, other)
	if err != nil {
		return shared, err
	}
	shared.Overlap = match.Overlap
	// A page must open on a full disk too, and the overlap can always be found again.
	_ = a.analyst.catalog.SaveOverlap(ctx, record.ID, other.ID, match.Overlap)
	return shared, nil
}
