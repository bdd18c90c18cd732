// Package crowd is where pages and the API find the operations on a study. A study is designed (design) and collected
// (fieldwork), or else imported (importer); it is stored (studies), judged (judging), paid for (pay) and analysed
// (crowdstats). Service holds those parts, and has the operations that span several of them.
package crowd

import (
	"context"

	"parascope/internal/base/lru"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/fieldwork"
	"parascope/internal/crowd/judging"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/scorer"
)

// Service holds the parts of the crowd side, which share one catalog of studies.
type Service struct {
	Studies   *studies.Catalog
	Field     *fieldwork.Field
	Panel     *judging.Panel
	Estimator *Estimator
	analyst   *analysis.Analyst
	analyses  *lru.Cache[analysisKey, *crowdstats.Report]
}

// New returns the service for the studies in a catalog's store. It starts no work.
func New(catalog *runs.Catalog, analyst *analysis.Analyst, scoring scorer.Config) *Service {
	all := studies.NewCatalog(catalog.Store())
	return &Service{
		Studies: all, Field: fieldwork.New(all), Panel: judging.New(all),
		Estimator: newEstimator(catalog, all, scoring), analyst: analyst,
		analyses: lru.New[analysisKey, *crowdstats.Report](cachedAnalyses, cachedParaphrases),
	}
}

// DatasetPrompts returns the sentences of a stored dataset, and its name.
func (s *Service) DatasetPrompts(ctx context.Context, id string) ([]design.Prompt, string, error) {
	record, data, err := s.analyst.Dataset(ctx, id)
	if err != nil {
		return nil, "", err
	}
	corpus := make([]design.Prompt, len(data.Sentences))
	for i, sentence := range data.Sentences {
		corpus[i].Text = sentence
	}
	return corpus, record.Name, nil
}

// Delete stops any scoring of a study, and deletes it.
func (s *Service) Delete(ctx context.Context, id string) error {
	defer s.Forget(id)
	s.Estimator.Stop(id, "")
	return s.Studies.Delete(ctx, id)
}

// Erase removes a worker's data from a study, and from what is cached of it.
func (s *Service) Erase(ctx context.Context, id, worker string) (*fieldwork.Erasure, error) {
	defer s.Forget(id)
	return s.Field.Erase(ctx, id, worker)
}
