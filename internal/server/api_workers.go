package server

import (
	"context"
	"slices"
	"strings"

	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// WorkerList is the live processes that score, by name. The server is among them unless it leaves scoring to workers.
type WorkerList struct {
	Workers []runs.Worker `json:"workers"`
}

func (s *Server) listWorkers(ctx context.Context, _ *struct{}) (*answer[WorkerList], error) {
	workers, err := s.Queue.Workers(ctx)
	return respond(WorkerList{workers}, err)
}

func (s *Server) obstacle(ctx context.Context, run *runs.Run) (string, error) {
	if !run.Status.Active() {
		return "", nil
	}
	workers, err := s.Queue.Workers(ctx)
	return s.Queue.Obstacle(run, workers), err
}

// workerRow is a worker on the Queue page, with the runs that it is scoring.
type workerRow struct {
	runs.Worker
	Runs []runs.Run
}

func newWorkerRows(workers []runs.Worker, running []runs.Run) (rows []workerRow) {
	for _, worker := range workers {
		own := slices.DeleteFunc(slices.Clone(running), func(run runs.Run) bool { return !slices.Contains(worker.Scoring, run.ID) })
		rows = append(rows, workerRow{worker, own})
	}
	return rows
}

// Hardware names what the worker scores on.
func (w workerRow) Hardware() string {
	var parts []string
	if w.GPU != "" {
		parts = append(parts, w.GPU)
	}
	if w.Has(scorer.DeviceCPU) {
		parts = append(parts, report.Plural(w.Threads, "CPU core"))
	}
	return strings.Join(parts, " and ")
}
