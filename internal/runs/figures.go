package runs

import (
	"time"

	"parascope/internal/metrics"
)

// figureRow is a run's value of one metric, or nil. Every run has a row for every metric, with enough of the run
// beside it that a list can be sorted or bounded by a figure from one index alone.
type figureRow struct {
	RunID     string      `gorm:"primaryKey"`
	Metric    metrics.Key `gorm:"primaryKey"`
	Value     *float64
	Archived  bool
	CreatedAt time.Time
}

func (figureRow) TableName() string { return "figures" }

func (tx Tx) indexFigures(run *Run, list metrics.List) error {
	rows := make([]figureRow, len(list))
	for i, metric := range list {
		rows[i] = figureRow{RunID: run.ID, Metric: metric.Key, Archived: run.Archived, CreatedAt: run.CreatedAt}
		if run.Summary != nil && run.Summary.Model.Metrics[metric.Key] != nil {
			rows[i].Value = &run.Summary.Model.Metrics[metric.Key].Value
		}
	}
	return upsert(tx.db, &rows)
}

// figureOf is SQL for one figure of a row of runs. The key must be a registered one.
func figureOf(key metrics.Key) string {
	return "(SELECT value FROM figures WHERE run_id = runs.id AND metric = '" + string(key) + "')"
}
