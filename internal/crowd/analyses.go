package crowd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
)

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
