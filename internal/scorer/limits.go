package scorer

import (
	"time"

	"parascope/internal/base/host"
)

// Limits bound what a model may take. A zero is no limit.
type Limits struct {
	// Memory is the most bytes that the scoring process may hold, apart from mapped files and a GPU's own memory.
	Memory int64
	// LoadTimeout bounds the loading of the graph, and ShardTimeout one call of Score.
	LoadTimeout, ShardTimeout time.Duration
	// Tries is how many processes may die on one call before it fails. Zero means one.
	Tries int
	// Nice lowers the process's priority, from 1 to 19.
	Nice int
}

// DefaultLimits stop only a model that would not have finished anyway: a shard is meant to take three seconds.
func DefaultLimits() Limits {
	return Limits{
		Memory: host.Memory() / 10 * 9, LoadTimeout: 15 * time.Minute, ShardTimeout: 10 * time.Minute, Tries: 5, Nice: 10,
	}
}
