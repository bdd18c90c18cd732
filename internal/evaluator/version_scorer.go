package evaluator

import (
	"context"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// StartVersion loads a stored version for scoring outside a run. The caller closes the scorer.
func StartVersion(ctx context.Context, catalog *runs.Catalog, version *runs.Version, config scorer.Config) (scorer.Scorer, error) {
	opened, err := openVersion(ctx, catalog, version)
	if err != nil {
		return nil, err
	}
	return startScorer(ctx, opened, config)
}

// ReadingKey changes when a version comes to be read in a way that changes its scores.
func ReadingKey(version *runs.Version) string { return scoringKey(version, scorer.Info{}) }
