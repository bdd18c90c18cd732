package server

import (
	"context"
	"slices"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/metrics/report"
	"parascope/internal/runs"
)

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
		return "No worker is running, with " + report.Plural(active, "run") + " to score."
	}
	waiting := "none"
	if p.Waiting.Total > 0 {
		waiting = report.Count(p.Waiting.Total)
	}
	return "Scoring " + report.Plural(p.Running.Total, "run") + ", with " + waiting + " queued."
}

func (s *Server) showQueue(c *gin.Context) (err error) {
	var page queuePage
	for section, filter := range map[*queueSection]runs.RunFilter{
		&page.Running: {Statuses: []runs.Status{runs.Running}, WithArchived: true, Sort: "started"},
		&page.Waiting: {Statuses: []runs.Status{runs.Queued}, WithArchived: true, Sort: "started", Limit: waitingShown},
		&page.Failed:  {Statuses: []runs.Status{runs.Failed}, Limit: failedShown},
	} {
		if section.Runs, section.Total, err = s.Catalog.FindRuns(c.Request.Context(), filter); err != nil {
			return err
		}
	}
	workers, err := s.Queue.Workers(c.Request.Context())
	if err != nil {
		return err
	}
	page.Workers, page.Obstacles = newWorkerRows(workers, page.Running.Runs), map[string]string{}
	for _, run := range slices.Concat(page.Running.Runs, page.Waiting.Runs) {
		page.Obstacles[run.ID] = s.Queue.Obstacle(&run, workers)
	}
	return s.page(c, "queue", page)
}

// pendingPage is that of a run which is not done.
type pendingPage struct {
	Run      *runs.Run
	Obstacle string
}

func (s *Server) showPending(c *gin.Context, run *runs.Run) error {
	obstacle, err := s.obstacle(c.Request.Context(), run)
	if err != nil {
		return err
	}
	return s.page(c, "run_pending", pendingPage{run, obstacle})
}

// changeQueue leads back to the queue, also if the run had moved on since the page was drawn.
func (s *Server) changeQueue(change func(context.Context, string) error) handler {
	return func(c *gin.Context) error {
		if err := change(c.Request.Context(), c.Param("id")); err != nil && fault.KindOf(err) != fault.Conflict {
			return err
		}
		return redirect(c, "/queue")
	}
}
