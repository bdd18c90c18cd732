// Package crowd is where pages and the API find the operations on a study. A study is designed (design) and collected
// (fieldwork), or else imported (importer); it is stored (studies), judged (judging), paid for (pay) and analysed
// (crowdstats). Service holds those parts, and has the operations that span several of them.
package crowd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

// Analyze analyses the study as it is now, or returns the analysis that it already has.
func (s *Service) Analyze(
	ctx context.Context, study *studies.Study, options crowdstats.Options,
) (*crowdstats.Report, error) {
	key := analysisKey{
		study.ID, study.Revision,
		fmt.Sprintf("%q %q %d", options.Baseline, slices.Sorted(slices.Values(options.Excluded)), options.Seed),
	}
	s.analyses.Forget(func(kept analysisKey) bool { return kept.study == key.study && kept.revision < key.revision })
	return s.analyses.Get(key, study.Paraphrases, func() (*crowdstats.Report, error) {
		// Others may wait for this load, so it outlives the request that began it.
		rows, err := s.Studies.Load(context.WithoutCancel(ctx), study.ID)
		if err != nil {
			return nil, err
		}
		result, err := crowdstats.Analyze(rows, options)
		return &crowdstats.Report{Result: result, Rows: rows}, err
	})
}

// Limits on the analyses kept in memory.
const (
	cachedAnalyses    = 32
	cachedParaphrases = 600_000
)

type analysisKey struct {
	study    string
	revision int
	options  string
}

// Forget lets go of all that is cached of a study, as erasing some of its text requires.
func (s *Service) Forget(studyID string) {
	s.analyses.Forget(func(kept analysisKey) bool { return kept.study == studyID })
}

// AnalyzeSaved leaves out the workers that the study excludes. An empty baseline stands for the study's own.
func (s *Service) AnalyzeSaved(
	ctx context.Context, study *studies.Study, baseline string,
) (*crowdstats.Report, error) {
	return s.Analyze(ctx, study,
		crowdstats.Options{Baseline: cmp.Or(baseline, study.Baseline), Excluded: study.ExcludedWorkers})
}
