package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"parascope/internal/crowd/studies"
	"parascope/internal/crowdstats"
	"parascope/internal/crowdstats/crowdreport"
)

// studyAnalysis is a study's rows, excluded ones too, with their analysis. It is shared: never write to it.
type studyAnalysis = crowdreport.Report

// analyzeStudy analyses the study as it is now, or returns the analysis that it already has.
func (s *Server) analyzeStudy(ctx context.Context, study *studies.Study, options crowdstats.Options) (*studyAnalysis, error) {
	key := analysisKey{study.ID, study.Revision, fmt.Sprintf("%q %q %d", options.Baseline, slices.Sorted(slices.Values(options.Excluded)), options.Seed)}
	s.analyses.Forget(func(kept analysisKey) bool { return kept.study == key.study && kept.revision < key.revision })
	return s.analyses.Get(key, study.Paraphrases, func() (*studyAnalysis, error) {
		// Others may wait for this load, so it outlives the request that began it.
		rows, err := s.studies.Load(context.WithoutCancel(ctx), study.ID)
		if err != nil {
			return nil, err
		}
		result, err := crowdstats.Analyze(rows, options)
		return &studyAnalysis{Result: result, Rows: rows}, err
	})
}

// savedOptions are those that the study records, with another baseline if one is given.
func savedOptions(study *studies.Study, baseline string) crowdstats.Options {
	return crowdstats.Options{Baseline: cmp.Or(baseline, study.Baseline), Excluded: study.ExcludedWorkers}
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

// forgetAnalyses lets go of all that is cached of a study, as erasing some of its text requires.
func (s *Server) forgetAnalyses(studyID string) {
	s.analyses.Forget(func(kept analysisKey) bool { return kept.study == studyID })
}
