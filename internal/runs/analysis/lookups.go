package analysis

import (
	"context"
	"slices"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
)

// RunnableVersions lists the versions that can be run here, which those scored elsewhere cannot.
func RunnableVersions(ctx context.Context, catalog *runs.Catalog) ([]runs.Version, error) {
	versions, err := catalog.FindVersions(ctx, runs.VersionFilter{})
	return slices.DeleteFunc(versions, func(version runs.Version) bool { return version.Runner == runs.RunnerExternal }), err
}

// Obstacle says why no live worker can take a run, or nothing.
func Obstacle(ctx context.Context, queue *evaluator.Queue, run *runs.Run) (string, error) {
	if !run.Status.Active() {
		return "", nil
	}
	workers, err := queue.Workers(ctx)
	return queue.Obstacle(run, workers), err
}

// Dataset finds a dataset, and loads its pairs.
func (a *Analyst) Dataset(ctx context.Context, id string) (*runs.Dataset, *Data, error) {
	record, err := a.catalog.FindDataset(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	data, err := a.Data(record)
	return record, data, err
}
