package client

// These are kept for programs written against an earlier release.

import (
	"context"

	"parascope/internal/model/provenance"
	"parascope/internal/runs"
)

// StartRun queues a run at the version's own threshold.
func (c *Client) StartRun(ctx context.Context, version runs.Version, dataset runs.Dataset) (Run, error) {
	return c.StartRunWith(ctx, version, dataset, runs.Settings{})
}

// StartRunWithStrangers is StartRun with so many strangers for each sentence.
func (c *Client) StartRunWithStrangers(ctx context.Context, version runs.Version, dataset runs.Dataset, strangers int) (Run, error) {
	return c.StartRunWith(ctx, version, dataset, runs.Settings{Strangers: strangers})
}

// FindNewestRun is FindNewestRunIn for fp32.
func (c *Client) FindNewestRun(ctx context.Context, version runs.Version, dataset runs.Dataset) (Run, error) {
	return c.FindNewestRunIn(ctx, version, dataset, provenance.PrecisionFP32)
}
