package evaluator

import (
	"strings"

	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// deviceKind drops the number from cuda:N.
func deviceKind(device string) string {
	kind, _, _ := strings.Cut(device, ":")
	return kind
}

// configFor returns how this process scores a run.
func (q *Queue) configFor(run *runs.Run) scorer.Config {
	config := q.scoring
	config.Precision = run.Precision
	if run.Device != "" && run.Device != scorer.DeviceAuto && run.Device != deviceKind(config.Device) {
		config.Device = run.Device
	}
	return config
}
