package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/dataset"
	"parascope/internal/evaluator"
	"parascope/internal/fault"
	"parascope/internal/metrics"
	"parascope/internal/report"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// RunRequest asks for one run.
type RunRequest struct {
	Model     string   `json:"model" doc:"A model version's id, or bow"`
	Dataset   string   `json:"dataset" doc:"A dataset's id"`
	Threshold *float64 `json:"threshold,omitempty" doc:"Default 0.5"`
}

// RunHead is what every answer says of a run.
type RunHead struct {
	ID          string        `json:"id"`
	Status      runs.Status   `json:"status" enum:"queued,running,done,failed,cancelled"`
	Error       string        `json:"error,omitempty"`
	ModelID     string        `json:"model_id"`
	ModelName   string        `json:"model_name"`
	DatasetID   string        `json:"dataset_id"`
	DatasetName string        `json:"dataset_name"`
	Progress    runs.Progress `json:"progress"`
	CreatedAt   time.Time     `json:"created_at"`
	FinishedAt  *time.Time    `json:"finished_at"`
}

// RunAnswer is a run and, once it is done, its report as `dashboard eval --json` prints it.
type RunAnswer struct {
	RunHead
	// These two are known from the start, and stand in for the report's own.
	Dataset   dataset.Counts `json:"dataset"`
	Threshold float64        `json:"threshold"`
	*report.Report
}

// RunRow is a run in a list.
type RunRow struct {
	RunHead
	Metrics map[metrics.Key]*metrics.Figure `json:"metrics,omitempty"`
}

// RunList is a page of runs, the newest first.
type RunList struct {
	Runs  []RunRow `json:"runs"`
	Total int      `json:"total"`
}

type runQuery struct {
	Model   string `query:"model" doc:"A model version's id"`
	Dataset string `query:"dataset" doc:"A dataset's id"`
	Offset  int    `query:"offset" minimum:"0"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func (s *Server) routeRunAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/runs", summary: "Start a run", creates: true}, s.createRun)
	register(s, api, call{method: http.MethodGet, path: "/runs", summary: "List runs"}, s.listRuns)
	register(s, api, call{method: http.MethodGet, path: "/runs/{id}", summary: "Get a run"}, s.describeRun)
	register(s, api, call{method: http.MethodGet, path: "/runs/{id}/scores", summary: "Download the scores of a run"}, s.downloadScores)
	register(s, api, call{method: http.MethodPost, path: "/runs/{id}/cancel", summary: "Cancel a run"}, s.afterChange(s.Queue.Cancel))
	register(s, api, call{method: http.MethodPost, path: "/runs/{id}/retry", summary: "Retry a run"}, s.afterChange(s.Queue.Retry))
	register(s, api, call{method: http.MethodPost, path: "/datasets/{id}/scores", summary: "Upload scores as a run", creates: true, fields: map[string]string{
		"model":      "The id of a version that is scored elsewhere; leave it out to add one",
		"name":       "The model's name, for a new version",
		"trained_on": "Families, for a new version",
		"threshold":  "Default 0.5",
	}}, s.createScoredRun)
}

func (s *Server) createRun(ctx context.Context, in *struct{ Body RunRequest }) (*answer[RunAnswer], error) {
	threshold := metrics.DefaultThreshold
	if in.Body.Threshold != nil {
		threshold = *in.Body.Threshold
	}
	started, err := s.Queue.Submit(ctx, []string{in.Body.Model}, []string{in.Body.Dataset}, threshold)
	if err != nil {
		return nil, err
	}
	return s.describeRun(ctx, &ByID{started[0].ID})
}

func (s *Server) createScoredRun(ctx context.Context, in *struct {
	ByID
	Streamed
}) (*answer[RunAnswer], error) {
	form, err := s.receive(in.request)
	defer form.remove()
	if err != nil {
		return nil, err
	}
	run, err := s.addScores(ctx, in.ID, form)
	if err != nil {
		return nil, err
	}
	return s.describeRun(ctx, &ByID{run.ID})
}

func (s *Server) afterChange(change func(context.Context, string) error) func(context.Context, *ByID) (*answer[RunAnswer], error) {
	return func(ctx context.Context, in *ByID) (*answer[RunAnswer], error) {
		if err := change(ctx, in.ID); err != nil {
			return nil, err
		}
		return s.describeRun(ctx, in)
	}
}

func (s *Server) describeRun(ctx context.Context, in *ByID) (*answer[RunAnswer], error) {
	run, err := s.Catalog.FindRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	result, err := s.Catalog.FindReport(ctx, run)
	return respond(RunAnswer{newRunHead(run), run.Dataset.Counts, run.Threshold, result}, err)
}

func (s *Server) listRuns(ctx context.Context, in *runQuery) (*answer[RunList], error) {
	page, total, err := s.Catalog.FindRuns(ctx, runs.RunFilter{VersionID: in.Model, DatasetID: in.Dataset, Offset: in.Offset, Limit: in.Limit})
	list := RunList{Runs: make([]RunRow, len(page)), Total: total}
	for i, run := range page {
		if list.Runs[i].RunHead = newRunHead(&run); run.Summary != nil {
			list.Runs[i].Metrics = run.Summary.Model.Metrics
		}
	}
	return respond(list, err)
}

func newRunHead(run *runs.Run) RunHead {
	return RunHead{
		ID: run.ID, Status: run.Status, Error: run.Error,
		ModelID: run.VersionID, ModelName: run.Version.Label(), DatasetID: run.DatasetID, DatasetName: run.Dataset.Name,
		Progress: run.Progress(store.Now()), CreatedAt: run.CreatedAt, FinishedAt: run.FinishedAt,
	}
}

func (s *Server) downloadScores(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
	run, err := s.Catalog.FindRun(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if run.Status != runs.Done {
		return nil, fault.Conflict.Errorf("this run is %s: its scores can be downloaded once it is done", run.Status)
	}
	data, err := s.Catalog.LoadDataset(&run.Dataset)
	if err != nil {
		return nil, err
	}
	scores, err := evaluator.StoredScores(ctx, s.Catalog, run, data)
	if err != nil {
		return nil, err
	}
	return s.download(run.Version.Label()+" on "+run.Dataset.Name, in.Format, func(w io.Writer) error {
		return report.WriteScores(w, in.Format, data, scores)
	}), nil
}
