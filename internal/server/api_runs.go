package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"parascope/internal/base/fault"
	"parascope/internal/dataset"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// RunRequest asks for one run.
type RunRequest struct {
	Model     string   `json:"model" doc:"A model version's id, or bow"`
	Dataset   string   `json:"dataset" doc:"A dataset's id"`
	Threshold *float64 `json:"threshold,omitempty" doc:"Default: the version's own, or 0.5"`
	Strangers int      `json:"strangers,omitempty" doc:"Also score each sentence against this many unrelated ones, and add them to its candidates"`
	Precision string   `json:"precision,omitempty" doc:"fp32, int8 (on a CPU) or fp16 (on a GPU); the last two are faster, and checked against fp32 on a sample. Default: the server's"`
	Device    string   `json:"device,omitempty" doc:"auto, cpu or cuda. Default: the server's"`
}

// RunHead is what every answer says of a run.
type RunHead struct {
	ID          string        `json:"id"`
	Status      runs.Status   `json:"status" enum:"queued,running,done,failed,cancelled"`
	Error       string        `json:"error,omitempty"`
	Name        string        `json:"name"`
	Tags        []string      `json:"tags"`
	Notes       string        `json:"notes"`
	Archived    bool          `json:"archived"`
	ModelID     string        `json:"model_id"`
	ModelName   string        `json:"model_name"`
	DatasetID   string        `json:"dataset_id"`
	DatasetName string        `json:"dataset_name"`
	Strangers   int           `json:"strangers" doc:"Asked for, for each sentence"`
	Precision   string        `json:"precision,omitempty" doc:"fp32, fp16 or int8. Left out where no model is run, and in older runs, which are in fp32"`
	Progress    runs.Progress `json:"progress"`
	runs.Author
	CreatedAt  time.Time  `json:"created_at"`
	FinishedAt *time.Time `json:"finished_at"`
}

// RunAnswer is a run and, once it is done, its report as `dashboard eval --json` prints it.
type RunAnswer struct {
	RunHead
	Obstacle string `json:"obstacle,omitempty" doc:"Why no live worker can take this run, while that is so"`
	// These two are known from the start, and stand in for the report's own.
	Dataset   dataset.Counts `json:"dataset"`
	Threshold float64        `json:"threshold"`
	*report.Report
	*RunAdvice
}

// RunRow is a run in a list.
type RunRow struct {
	RunHead
	Threshold float64                         `json:"threshold"`
	Metrics   map[metrics.Key]*metrics.Figure `json:"metrics,omitempty"`
}

// RunList is a page of runs, the newest first.
type RunList struct {
	Runs  []RunRow `json:"runs"`
	Total int      `json:"total"`
}

type runQuery struct {
	Model    string `query:"model" doc:"A model version's id"`
	Dataset  string `query:"dataset" doc:"A dataset's id"`
	Query    string `query:"q" doc:"Words, tag:NAME, status:done, model:NAME, dataset:NAME, precision:int8 and comparisons such as accuracy>=80%"`
	Sort     string `query:"sort" doc:"started, name, dataset, status or a figure's key, with a leading - for descending. Default: -started"`
	Archived bool   `query:"archived" doc:"List the archived runs in place of the others"`
	Paged
}

func (s *Server) routeRunAPI(api huma.API) {
	register(s, api, call{method: http.MethodPost, path: "/runs", summary: "Start a run", creates: true}, s.createRun)
	register(s, api, get("/runs", "List runs"), s.listRuns)
	register(s, api, get("/runs/{id}", "Get a run"), s.describeRunAt)
	register(s, api, call{method: http.MethodPatch, path: "/runs/{id}", summary: "Edit, archive or restore a run"},
		func(ctx context.Context, in *withBody[runs.RunUpdate]) (*answer[RunAnswer], error) {
			if err := s.Catalog.UpdateRuns(ctx, in.Body, in.ID); err != nil {
				return nil, err
			}
			return s.describeRun(ctx, &in.ByID)
		})
	s.registerDeletion(api, "/runs/{id}", "Delete a run", func(id string) runs.Target { return runs.Target{RunIDs: []string{id}} })
	register(s, api, get("/runs/{id}/scores", "Download the scores of a run"), s.downloadScores)
	register(s, api, call{method: http.MethodPost, path: "/runs/{id}/cancel", summary: "Cancel a run"}, s.afterChange(s.Queue.Cancel))
	register(s, api, call{method: http.MethodPost, path: "/runs/{id}/retry", summary: "Retry a run"}, s.afterChange(s.Queue.Retry))
	register(s, api, call{method: http.MethodPost, path: "/datasets/{id}/scores", summary: "Upload scores as a run", creates: true, fields: map[string]string{
		"model":      "The id of a version that is scored elsewhere; leave it out to add one",
		"name":       "The model's name, for a new version",
		"trained_on": "Families, for a new version",
		"strangers":  "The number that the inputs were listed with. Default: 0",
		"threshold":  "Default: the version's own, or 0.5",
	}}, s.createScoredRun)
}

func (s *Server) createRun(ctx context.Context, in *struct{ Body RunRequest }) (*answer[RunAnswer], error) {
	asked := in.Body
	started, err := s.Queue.SubmitWith(ctx, []string{asked.Model}, []string{asked.Dataset},
		runs.Settings{Threshold: asked.Threshold, Strangers: asked.Strangers, Precision: asked.Precision, Device: asked.Device})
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
	return s.describeRunAt(ctx, &AtThreshold{ByID: *in})
}

func (s *Server) describeRunAt(ctx context.Context, in *AtThreshold) (*answer[RunAnswer], error) {
	threshold, err := parseThreshold(in.Threshold)
	if err != nil {
		return nil, err
	}
	var (
		result *report.Report
		advice *RunAdvice
	)
	view, err := s.analyst.View(ctx, in.ID, threshold)
	if err == nil {
		result, advice, err = s.advisedReport(ctx, view)
	}
	if err != nil && fault.KindOf(err) != fault.Conflict { // a run that is not done has no report
		return nil, err
	}
	if result != nil {
		result.Warnings = append(result.Warnings, advice.addedWarnings()...)
	}
	obstacle, err := s.obstacle(ctx, view.Run)
	return respond(RunAnswer{newRunHead(view.Run), obstacle, view.Run.Dataset.Counts, view.Threshold, result, advice}, err)
}

func (s *Server) listRuns(ctx context.Context, in *runQuery) (*answer[RunList], error) {
	page, total, err := s.Catalog.FindRuns(ctx, runs.RunFilter{
		VersionID: in.Model, DatasetID: in.Dataset, Query: in.Query, Sort: in.Sort, Archived: in.Archived, Offset: in.Offset, Limit: in.Limit,
	})
	return respond(RunList{newRunRows(page), total}, err)
}

func newRunRows(all []runs.Run) []RunRow {
	rows := make([]RunRow, len(all))
	for i := range all {
		rows[i] = newRunRow(&all[i])
	}
	return rows
}

func newRunRow(run *runs.Run) RunRow {
	row := RunRow{RunHead: newRunHead(run), Threshold: run.Threshold}
	if run.Summary != nil {
		row.Metrics = run.Summary.Model.Metrics
	}
	return row
}

func newRunHead(run *runs.Run) RunHead {
	return RunHead{
		ID: run.ID, Status: run.Status, Error: run.Error,
		Name: run.Name, Tags: append([]string{}, run.Tags...), Notes: run.Notes, Archived: run.Archived,
		ModelID: run.VersionID, ModelName: run.Version.Label(), DatasetID: run.DatasetID, DatasetName: run.Dataset.Name,
		Strangers: run.Strangers, Precision: run.Precision,
		Author: run.Author, Progress: run.Progress(store.Now()), CreatedAt: run.CreatedAt, FinishedAt: run.FinishedAt,
	}
}

func (s *Server) downloadScores(ctx context.Context, in *Download) (*huma.StreamResponse, error) {
	view, err := s.analyst.View(ctx, in.ID, nil)
	if err != nil {
		return nil, err
	}
	data, scored, err := view.Load(ctx)
	return s.download(runFileName(view.Run), in.Format, func(w io.Writer) error {
		return report.WriteScoresIn(w, in.Format, data.Dataset, scored.Scores, view.Run.Precision)
	}), err
}
