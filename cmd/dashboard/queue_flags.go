package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/scorer/neural/ortlib"
)

// shortestLease leaves time for a heartbeat to reach the database.
const shortestLease = time.Second

// queueFlags are what the server and a worker share as processes that carry runs forward.
type queueFlags struct {
	restarts, nice bounded
	lease          period
}

func (f *queueFlags) addQueue(flags *pflag.FlagSet) {
	f.restarts = bounded{evaluator.DefaultRestarts, 1, 1000}
	f.nice = bounded{scorer.DefaultLimits().Nice, 0, 19}
	f.lease = period(evaluator.DefaultLease)
	flags.Var(&f.restarts, "max-restarts",
		"how often the server or a worker may go down on a run that makes no progress before the run fails")
	flags.Var(&f.nice, "scoring-nice", "how far scoring gives way to pages and other work, from 0 to 19")
	flags.Var(&f.lease, "lease",
		"with PostgreSQL, how long a process that scores may be silent before its shards go to others")
}

// tune applies the flags to the settings of scoring.
func (f *queueFlags) tune(scoring *scorer.Config, log *slog.Logger) {
	scoring.Limits.Nice = f.nice.value
	scoring.Notify = func(message string) { log.Info(message) }
}

func (f *queueFlags) startQueue(
	ctx context.Context, catalog *runs.Catalog, scoring scorer.Config, options evaluator.Options, log *slog.Logger,
) (*evaluator.Queue, error) {
	if options.Lease = time.Duration(f.lease); options.Lease < shortestLease {
		return nil, fmt.Errorf("--lease %s is too short: give at least %s", options.Lease, shortestLease)
	}
	options.Restarts = f.restarts.value
	queue, err := evaluator.NewQueue(catalog, scoring, log, options)
	if err != nil {
		return nil, err
	}
	return queue, queue.Start(ctx)
}

// serverGPU only looks for a driver, since a full check could keep the pages waiting while the
// GPU's runtime is fetched.
func serverGPU(scoring scorer.Config) string {
	if scoring.Device == scorer.DeviceCPU || !ortlib.HasNVIDIADriver() {
		return ""
	}
	return fmt.Sprint("GPU ", scoring.GPU)
}

// workerGPU names a GPU that is known to work. Lacking one is an error only if CUDA was asked for.
func workerGPU(ctx context.Context, scoring scorer.Config, log *slog.Logger) (string, error) {
	if scoring.Device == scorer.DeviceCPU {
		return "", nil
	}
	gpu, err := neural.FindGPU(ctx, scoring)
	switch {
	case err == nil:
		return fmt.Sprintf("GPU %d (%s)", gpu.Number, gpu.Name), nil
	case scoring.Device == scorer.DeviceCUDA:
		return "", fmt.Errorf("CUDA cannot be used: %w", err)
	}
	log.Info("this worker scores only on the CPU", "reason", err)
	return "", nil
}
