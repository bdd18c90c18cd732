package runs

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// Target is what a user asks to delete: some runs, a version or a dataset.
type Target struct {
	RunIDs               []string
	VersionID, DatasetID string
}

// Removal says what goes with a target.
type Removal struct {
	Version *Version `json:"version,omitempty"`
	Dataset *Dataset `json:"dataset,omitempty"`
	// FreesName says that the dataset's name, or that of a model whose last version this is, can be used again.
	FreesName bool  `json:"frees_name"`
	Runs      int   `json:"runs"` // archived ones too
	Bytes     int64 `json:"bytes"`
	Active    []Run `json:"-"`

	runs *gorm.DB
	file string // to remove once the rows are gone
}

// PlanRemoval says what Remove would delete.
func (c *Catalog) PlanRemoval(ctx context.Context, target Target) (*Removal, error) {
	return c.planRemoval(c.read(ctx), target)
}

// Remove deletes a target with its runs, scores and files. Then runs inside the same transaction.
// If the rows went but their space could not be freed, it returns the removal with the error.
func (c *Catalog) Remove(ctx context.Context, target Target, then func(Tx) error) (removal *Removal, err error) {
	c.modelFiles.Lock()
	defer c.modelFiles.Unlock()
	err = c.write(ctx, func(tx *gorm.DB) error {
		if removal, err = c.planRemoval(tx, target); err != nil {
			return err
		}
		if err := removal.deleteRows(tx); err != nil {
			return err
		}
		return then(Tx{tx})
	})
	if err != nil {
		return nil, err
	}
	if removal.file != "" {
		err = c.store.Discard(removal.file)
	}
	return removal, errors.Join(err, c.store.Shrink(context.WithoutCancel(ctx)))
}

func (r *Removal) deleteRows(tx *gorm.DB) error {
	if err := r.runs.Delete(&Run{}).Error; err != nil {
		return err
	}
	switch {
	case r.Dataset != nil:
		return tx.Delete(r.Dataset).Error
	case r.Version == nil:
		return nil
	}
	if err := tx.Delete(r.Version).Error; err != nil || !r.FreesName {
		return err
	}
	return tx.Delete(&r.Version.Model).Error
}

func (c *Catalog) planRemoval(db *gorm.DB, target Target) (r *Removal, err error) {
	switch {
	case target.VersionID != "":
		r, err = c.planVersionRemoval(db, target.VersionID)
	case target.DatasetID != "":
		r, err = c.planDatasetRemoval(db, target.DatasetID)
	default:
		r, err = planRunRemoval(db, target.RunIDs)
	}
	if err != nil {
		return nil, err
	}
	r.runs = r.runs.Model(&Run{}).Session(&gorm.Session{})
	var count, scoreBytes int64
	err = errors.Join(
		r.runs.Count(&count).Error,
		r.runs.Where("status = ?", Running).Find(&r.Active).Error,
		db.Model(&storedShard{}).Where("run_id IN (?)", r.runs.Select("id")).
			Select("COALESCE(SUM(LENGTH(inputs) + COALESCE(LENGTH(scores), 0)), 0)").Scan(&scoreBytes).Error,
	)
	r.Runs, r.Bytes = int(count), r.Bytes+scoreBytes
	return r, err
}

func planRunRemoval(db *gorm.DB, ids []string) (*Removal, error) {
	if len(ids) == 0 {
		return nil, fault.Invalid.Errorf("choose something to delete")
	}
	for _, id := range ids {
		if _, err := find[Run](db.Select("id"), "run", id); err != nil {
			return nil, err
		}
	}
	return &Removal{runs: db.Where("id IN ?", ids)}, nil
}

func (c *Catalog) planDatasetRemoval(db *gorm.DB, id string) (*Removal, error) {
	record, err := findDataset(db, id)
	if err != nil {
		return nil, err
	}
	r := &Removal{
		Dataset: record, FreesName: true, runs: db.Where("dataset_id = ?", id),
		file: c.store.Path(store.DatasetFiles, record.ID),
	}
	r.Bytes = c.store.Size(db.Statement.Context, store.DatasetFiles, record.ID)
	return r, nil
}

func (c *Catalog) planVersionRemoval(db *gorm.DB, id string) (*Removal, error) {
	version, err := findVersion(db, id)
	if err != nil {
		return nil, err
	}
	if version.Scorer().BuiltIn {
		return nil, fault.Invalid.Errorf("bag of words is the built-in baseline, so it cannot be deleted")
	}
	var siblings, sharingFiles int64
	err = errors.Join(
		db.Model(&Version{}).Where("id <> ? AND model_id = ?", id, version.ModelID).Count(&siblings).Error,
		db.Model(&Version{}).Where("id <> ? AND hash = ?", id, version.Hash).Count(&sharingFiles).Error,
	)
	r := &Removal{Version: version, FreesName: siblings == 0, runs: db.Where("version_id = ?", id)}
	if version.Scorer().HasWeights && sharingFiles == 0 {
		r.file, r.Bytes = c.VersionDir(version), version.Bytes
	}
	return r, err
}
