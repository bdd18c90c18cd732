package runs

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"parascope/internal/condition"
	"parascope/internal/metrics"
	"parascope/internal/metrics/report"
	"parascope/internal/metrics/threshold"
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
	ID         string
	VersionID  string
	Version    Version
	DatasetID  string
	Dataset    Dataset
	Threshold  float64
	Origin     threshold.Origin `gorm:"column:threshold_origin;serializer:json"`
	Conditions condition.Choice `gorm:"serializer:json"`
	Lookup     Lookup           `gorm:"serializer:json"`
	// Precision and Device are what was asked for, and Scoring what came of it. Both are empty in older runs,
	// and where no model is run: that stands for fp32, on any device.
	Precision, Device string
	Status            Status
	Error             string // why it failed

	Name, Notes string
	Tags        []string `gorm:"serializer:json"`
	Archived    bool
	Search      string // the name, notes and tags in lower case

	// Attempt rises each time the run is started, so that jobs left from an earlier start do nothing.
	Attempt    int
	Scoring    scorer.Info       `gorm:"serializer:json"`
	Truncation report.Truncation `gorm:"serializer:json"`
	// ScoringKey is equal for runs whose scores of the same pair are interchangeable.
	ScoringKey   string
	ReusedInputs int // taken from earlier runs
	// Embedding says that its shards turn sentences into vectors, which are yet to be searched.
	Embedding bool

	Meter
	LoadSeconds, ScoreSeconds float64
	Summary                   *Summary `gorm:"serializer:json"` // set when done

	Author
	CreatedAt  time.Time
	FinishedAt *time.Time
}

// Summary is the part of a report that lists and tables of many runs show.
type Summary struct {
	Model    metrics.Summary `json:"model"`
	Baseline metrics.Summary `json:"baseline"`
	Scale    metrics.Scale   `json:"scale,omitzero"`
	// Recounts rises when its figures are worked out again, so that whoever has cached its scores reads them anew.
	Recounts int `json:"recounts,omitempty"`
}

// NewSummary takes that part.
func NewSummary(result *report.Report) *Summary {
	return &Summary{Model: result.Summary, Baseline: result.Baseline, Scale: result.Scale}
}

// Title is the run's name, or else its version's, with the mark of int8 or fp16.
func (r Run) Title() string { return cmp.Or(r.Name, r.Version.Label()) + r.PrecisionNote() }

// Headline is the run's worst finding, or nothing until it is done.
func (r Run) Headline() report.Finding {
	if r.Summary == nil {
		return report.Finding{}
	}
	return (&report.Report{
		Summary: r.Summary.Model, Baseline: r.Summary.Baseline, Origin: r.Origin, IsBaseline: r.Version.Scorer().BuiltIn,
		Provenance: report.Provenance{Traits: r.Version.Traits()},
	}).Headline()
}

// Setting returns the families that the run's model was trained and tested on.
func (r Run) Setting() report.Setting {
	if r.Version.Scorer().BuiltIn { // which is trained on nothing
		return report.NewSetting("", r.Dataset.Family)
	}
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

// Column sets a finished run beside others in an export.
func (r Run) Column(name, datasetName string) report.Column {
	return report.Column{
		Name: name, Dataset: datasetName, Threshold: r.Point(), Conditions: r.Conditions, Summary: r.Summary.Model,
	}
}

// BaselineColumn does the same for bag of words on the run's cases.
func (r Run) BaselineColumn(datasetName string) report.Column {
	column := r.Column(bagOfWordsName, datasetName)
	column.Threshold, column.Summary = threshold.OwnRule(), r.Summary.Baseline
	return column
}

func (tx Tx) withOwners() *gorm.DB { return tx.Preload("Version.Model").Preload("Dataset") }

// FindRun returns the run with this id.
func (c *Catalog) FindRun(ctx context.Context, id string) (*Run, error) {
	return c.read(ctx).FindRunWithOwners(id)
}

// RunUpdate edits what a user says of a run. Nil fields stay as they are.
type RunUpdate struct {
	Name     *string   `json:"name,omitempty"`
	Notes    *string   `json:"notes,omitempty"`
	Tags     *[]string `json:"tags,omitempty"`
	Archived *bool     `json:"archived,omitempty"`
}

// UpdateRuns edits all of these runs, or none.
func (c *Catalog) UpdateRuns(ctx context.Context, update RunUpdate, ids ...string) error {
	return c.Change(ctx, func(tx Tx) error {
		for _, id := range ids {
			run, err := tx.FindRun(id)
			if err != nil {
				return err
			}
			if err := update.apply(run); err != nil {
				return err
			}
			if err := tx.SaveRun(run); err != nil {
				return err
			}
			if err := tx.Model(&figureRow{}).Where("run_id = ?", id).Update("archived", run.Archived).Error; err != nil {
				return err
			}
		}
		return nil
	})
}

func (u RunUpdate) apply(run *Run) error {
	err := cmp.Or(
		edit(&run.Name, u.Name, func(name string) (string, error) { return cleanOptional("run's name", name) }),
		edit(&run.Notes, u.Notes, cleanNotes),
		edit(&run.Tags, u.Tags, cleanTags),
	)
	run.Archived = *cmp.Or(u.Archived, &run.Archived)
	run.Search = strings.ToLower(run.Name + "\n" + run.Notes + tagMark + strings.Join(run.Tags, tagMark) + tagMark)
	return err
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

type storedComparison struct {
	BaseID     string             `gorm:"primaryKey"`
	OtherID    string             `gorm:"primaryKey"`
	Comparison metrics.Comparison `gorm:"serializer:json"`
}

func (storedComparison) TableName() string { return "comparisons" }

// Comparison returns the stored comparison of two runs. The first time, it has compare make it.
func (c *Catalog) Comparison(
	ctx context.Context, baseID, otherID string, compare func() (metrics.Comparison, error),
) (_ *metrics.Comparison, err error) {
	stored := storedComparison{BaseID: baseID, OtherID: otherID}
	if found := c.read(ctx).Limit(1).Find(&stored); found.Error != nil || found.RowsAffected > 0 {
		return &stored.Comparison, found.Error
	}
	if stored.Comparison, err = compare(); err != nil {
		return nil, err
	}
	return &stored.Comparison, c.writer(ctx).upsert(&stored)
}
