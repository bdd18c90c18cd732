package runs

import (
	"context"
	"time"

	"gorm.io/gorm"

	"parascope/internal/metrics"
	"parascope/internal/report"
	"parascope/internal/scorer"
)

// Status is where a run stands.
type Status string

// The statuses.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Active says whether the evaluator still has work to do.
func (s Status) Active() bool { return s == Queued || s == Running }

// Run is one version scored on one dataset.
type Run struct {
	ID        string
	VersionID string
	Version   Version
	DatasetID string
	Dataset   Dataset
	Threshold float64
	Status    Status
	Error     string // why it failed

	// Attempt rises each time the run is started, so that jobs left from an earlier start do nothing.
	Attempt    int
	Scoring    scorer.Info       `gorm:"serializer:json"`
	Truncation report.Truncation `gorm:"serializer:json"`
	// NextShard is the first shard for which this attempt has not yet queued a job.
	NextShard int

	Meter
	LoadSeconds, ScoreSeconds float64
	Summary                   *Summary `gorm:"serializer:json"` // set when done

	CreatedAt  time.Time
	FinishedAt *time.Time
}

// Summary is the part of a report that lists and tables of many runs show.
type Summary struct {
	Model    metrics.Summary `json:"model"`
	Baseline metrics.Summary `json:"baseline"`
}

// Setting returns the families that the run's model was trained and tested on.
func (r Run) Setting() report.Setting {
	return report.NewSetting(r.Version.TrainedOn, r.Dataset.Family)
}

// Progress says how far the run has come. Only a running one has a rate and a time left.
func (r Run) Progress(now time.Time) Progress {
	progress := r.Meter.Progress(now)
	if r.Status != Running {
		progress.PerSecond, progress.SecondsLeft = nil, nil
	}
	return progress
}

// RunFilter narrows a list of runs. Zero fields match everything.
type RunFilter struct {
	VersionID, DatasetID string
	IDs                  []string
	Statuses             []Status
	Offset, Limit        int
}

func withOwners(db *gorm.DB) *gorm.DB { return db.Preload("Version.Model").Preload("Dataset") }

// FindRun returns the run with this id.
func (c *Catalog) FindRun(ctx context.Context, id string) (*Run, error) {
	return find[Run](withOwners(c.read(ctx)), "run", id)
}

// FindRuns returns a page of the matching runs, the newest first, and how many match in all.
func (c *Catalog) FindRuns(ctx context.Context, filter RunFilter) (page []Run, total int, err error) {
	query := c.read(ctx).Model(&Run{}).Where(&Run{VersionID: filter.VersionID, DatasetID: filter.DatasetID})
	if len(filter.IDs) > 0 {
		query = query.Where("id IN ?", filter.IDs)
	}
	if len(filter.Statuses) > 0 {
		query = query.Where("status IN ?", filter.Statuses)
	}
	var count int64
	if err := query.Session(&gorm.Session{}).Count(&count).Error; err != nil {
		return nil, 0, err
	}
	if filter.Limit > 0 {
		query = query.Limit(filter.Limit).Offset(filter.Offset)
	}
	err = withOwners(query).Order("created_at DESC").Find(&page).Error
	return page, int(count), err
}

type storedReport struct {
	RunID  string         `gorm:"primaryKey"`
	Report *report.Report `gorm:"serializer:json"`
}

func (storedReport) TableName() string { return "reports" }

// FindReport returns the report of a run that is done, and nil for any other.
func (c *Catalog) FindReport(ctx context.Context, run *Run) (*report.Report, error) {
	if run.Status != Done {
		return nil, nil
	}
	var stored storedReport
	err := c.read(ctx).Take(&stored, "run_id = ?", run.ID).Error
	return stored.Report, err
}
