package crowd

import (
	"context"
	"errors"

	"gorm.io/gorm/clause"
)

// jobRow is scoring that was asked for and has not ended.
type jobRow struct {
	StudyID   string `gorm:"primaryKey"`
	VersionID string `gorm:"primaryKey"`
}

func (jobRow) TableName() string { return "study_estimate_jobs" }

func (e *Estimator) remember(ctx context.Context, key jobKey) error {
	return e.catalog.Store().Writer.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).
		Create(&jobRow{key.study, key.version}).Error
}

func (e *Estimator) forget(key jobKey) error {
	return e.catalog.Store().Writer.Delete(&jobRow{key.study, key.version}).Error
}

// Resume goes on with the scoring that was under way when the server last stopped.
func (e *Estimator) Resume(ctx context.Context) error {
	var unfinished []jobRow
	err := e.studies.Reader(ctx).Order("study_id, version_id").Find(&unfinished).Error
	for _, row := range unfinished {
		err = errors.Join(err, e.Start(ctx, row.StudyID, row.VersionID))
	}
	return err
}
