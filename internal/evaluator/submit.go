package evaluator

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// maxGrid is the most runs that one request may start.
const maxGrid = 1000

// Submit queues a run of each version on each dataset: all of them, or none.
func (q *Queue) Submit(
	ctx context.Context, versionIDs, datasetIDs []string, settings runs.Settings,
) (created []*runs.Run, err error) {
	switch size := len(versionIDs) * len(datasetIDs); {
	case size == 0:
		return nil, fault.Invalid.Errorf("choose at least one model and one dataset")
	case size > maxGrid:
		return nil, fault.Invalid.Errorf("that makes %d runs: start at most %d at a time", size, maxGrid)
	}
	err = q.catalog.Change(ctx, func(tx runs.Tx) error {
		for _, versionID := range versionIDs {
			version, err := tx.FindVersion(versionID)
			if err != nil {
				return err
			}
			if version.Scorer().ScoredElsewhere {
				return fault.Invalid.Errorf("%s is scored elsewhere: upload its scores for the dataset instead", version.Label())
			}
			settings, err := settings.ResolveFor(version, q.scoring.Precision, q.scoring.Device)
			if err != nil {
				return err
			}
			if q.alone && q.options.GPU == "" && version.Scorer().HasWeights && settings.Device == scorer.DeviceCUDA {
				return fault.Invalid.Errorf("this server has no GPU to score on, " +
					"since it found no NVIDIA driver or was started with --device cpu: " +
					"choose the CPU, in fp32 or int8")
			}
			for _, datasetID := range datasetIDs {
				run, err := tx.CreateRun(version, datasetID, settings)
				if err != nil {
					return err
				}
				created = append(created, run)
			}
		}
		return q.admit(ctx, tx)
	})
	return created, err
}
