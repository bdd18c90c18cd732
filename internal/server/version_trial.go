package server

import (
	"context"

	"parascope/internal/runs"
)

// trial is the runs that would set a new version against its predecessor.
type trial struct {
	Predecessor *runs.Version
	Datasets    []runs.Dataset
	Strangers   int // the fewest that any of the predecessor's runs had
}

// trialOf returns nil if the version has no predecessor with runs, or cannot be run here.
func (s *Server) trialOf(ctx context.Context, version *runs.Version) (*trial, error) {
	predecessor, err := s.analyst.Predecessor(ctx, *version)
	if predecessor == nil || version.Runner != runs.RunnerFiles {
		return nil, err
	}
	theirs, _, err := s.Catalog.FindRuns(ctx, runs.RunFilter{VersionID: predecessor.Version.ID, LatestDone: true, Sort: "dataset"})
	if len(theirs) == 0 {
		return nil, err
	}
	t := &trial{Predecessor: predecessor.Version, Strangers: theirs[0].Strangers}
	for _, run := range theirs {
		t.Datasets, t.Strangers = append(t.Datasets, run.Dataset), min(t.Strangers, run.Strangers)
	}
	return t, nil
}
