package runui

import (
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/prose"
	"parascope/internal/runs"
	"parascope/internal/scorer"
)

// workerRow is a worker on the Queue page, with the runs that it is scoring.
type workerRow struct {
	runs.Worker
	Runs []runs.Run
}

func newWorkerRows(workers []runs.Worker, running []runs.Run) (rows []workerRow) {
	for _, worker := range workers {
		own := slices.DeleteFunc(slices.Clone(running), func(run runs.Run) bool {
			return !slices.Contains(worker.Scoring, run.ID)
		})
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
		parts = append(parts, prose.Plural(w.Threads, "CPU core"))
	}
	return strings.Join(parts, " and ")
}

const (
	waitingShown = 50
	failedShown  = 10
)

type queuePage struct {
	Running, Waiting, Failed queueSection
	Workers                  []workerRow
	// Obstacles says, by the id of a run, why no live worker can take it.
	Obstacles map[string]string
}

type queueSection struct {
	Runs  []runs.Run
	Total int
}

// Finding says in a sentence what the evaluator is doing.
func (p queuePage) Finding() string {
	switch active := p.Running.Total + p.Waiting.Total; {
	case active == 0:
		return "Nothing is being scored."
	case len(p.Workers) == 0:
		return "No worker is running, with " + prose.Plural(active, "run") + " to score."
	}
	waiting := "none"
	if p.Waiting.Total > 0 {
		waiting = prose.Count(p.Waiting.Total)
	}
	return "Scoring " + prose.Plural(p.Running.Total, "run") + ", with " + waiting + " queued."
}

// inQueue asks for the runs with a status, the oldest first. Archiving does not stop a run.
func inQueue(status runs.Status, limit int) runs.RunFilter {
	return runs.RunFilter{Statuses: []runs.Status{status}, WithArchived: true, Sort: "started", Limit: limit}
}

func (ui *Pages) showQueue(c *gin.Context) (err error) {
	var page queuePage
	for section, filter := range map[*queueSection]runs.RunFilter{
		&page.Running: inQueue(runs.Running, 0),
		&page.Waiting: inQueue(runs.Queued, waitingShown),
		&page.Failed:  {Statuses: []runs.Status{runs.Failed}, Limit: failedShown},
	} {
		if section.Runs, section.Total, err = ui.Catalog.FindRuns(c.Request.Context(), filter); err != nil {
			return err
		}
	}
	workers, err := ui.Queue.Workers(c.Request.Context())
	if err != nil {
		return err
	}
	page.Workers, page.Obstacles = newWorkerRows(workers, page.Running.Runs), map[string]string{}
	for _, run := range slices.Concat(page.Running.Runs, page.Waiting.Runs) {
		page.Obstacles[run.ID] = ui.Queue.Obstacle(&run, workers)
	}
	return ui.Page(c, "queue", page)
}

// pendingPage is that of a run which is not done.
type pendingPage struct {
	Run      *runs.Run
	Obstacle string
}

func (ui *Pages) showPending(c *gin.Context, run *runs.Run) error {
	obstacle, err := ui.Queue.FindObstacle(c.Request.Context(), run)
	if err != nil {
		return err
	}
	return ui.Page(c, "run_pending", pendingPage{run, obstacle})
}
