package runs

import (
	"context"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/dataset/audit"
	"parascope/internal/metrics/report"
	"parascope/internal/store"
)

// The parameters by which a version names the dataset that it was trained on.
const (
	ParamTrainingData = "training_data"
	ParamTrainingHash = "training_data_hash"
	// ParamHeldOutHash is the hash of the part of that dataset that only chose the checkpoint.
	ParamHeldOutHash = "held_out_hash"
)

// Basis says how a version's training set is known.
type Basis string

// The bases, from the surest down.
const (
	ByChoice Basis = "chosen" // a user named it
	ByHash   Basis = "hash"
	ByName   Basis = "name"
	ByFamily Basis = "family" // any of the family's datasets may be it, or none
	NotKnown Basis = "unknown"
)

// Exact says whether the training set is one known dataset.
func (b Basis) Exact() bool { return b != ByFamily && b != NotKnown }

type trainingSet struct {
	VersionID string `gorm:"primaryKey"`
	DatasetID string
}

type datasetOverlap struct {
	DatasetID, OtherID string
	Overlap            *audit.Overlap `gorm:"serializer:json"`
}

// SetTrainingSet records the dataset that a version was trained on. An empty id forgets it.
func (c *Catalog) SetTrainingSet(ctx context.Context, versionID, datasetID string) error {
	return c.Change(ctx, func(tx Tx) error {
		version, err := tx.FindVersion(versionID)
		if err != nil {
			return err
		}
		if version.Scorer().BuiltIn {
			return fault.Invalid.Errorf("bag of words is not trained, so it has no training set")
		}
		if err := tx.Delete(&trainingSet{VersionID: versionID}).Error; err != nil || datasetID == "" {
			return err
		}
		if _, err := tx.findDataset(datasetID); err != nil {
			return err
		}
		return tx.Create(&trainingSet{versionID, datasetID}).Error
	})
}

// FindTrainingSets returns the dataset that a version was trained on or, where only its families are known,
// the newest versions of those families' datasets, the oldest first.
func (c *Catalog) FindTrainingSets(ctx context.Context, version *Version) (Basis, []Dataset, error) {
	var found []Dataset
	chosen := c.read(ctx).Model(&trainingSet{}).Select("dataset_id").Where("version_id = ?", version.ID)
	if err := c.read(ctx).Find(&found, "id IN (?)", chosen).Error; err != nil || len(found) > 0 {
		return ByChoice, found, err
	}
	// A hash that matches nothing overrules the name: a dataset of that name holds other pairs.
	name := version.Params[ParamTrainingData]
	if hash := version.Params[ParamTrainingHash]; hash != "" {
		found, err := c.FindDatasetsByHash(ctx, strings.ToLower(hash))
		if err != nil {
			return "", nil, err
		}
		if len(found) > 0 {
			at := max(0, slices.IndexFunc(found, func(d Dataset) bool { return d.Name == name }))
			return ByHash, found[at : at+1], nil
		}
	} else if name != "" {
		// It cannot have been trained on a version that came after it, unless all of them did.
		err := c.read(ctx).Where("name = ?", name).Order("number").Find(&found).Error
		if err != nil || len(found) > 0 {
			for len(found) > 1 && !found[1].CreatedAt.After(version.CreatedAt) {
				found = found[1:]
			}
			return ByName, found[:min(len(found), 1)], err
		}
	}
	if version.TrainedOn == "" {
		return NotKnown, nil, nil
	}
	err := c.read(ctx).Where("NOT superseded").Order("created_at").Find(&found).Error
	return ByFamily, slices.DeleteFunc(found, func(d Dataset) bool {
		return report.NewSetting(version.TrainedOn, d.Family).Transfer()
	}), err
}

// FindOverlap returns what was stored of a dataset's overlap with another, or nil.
func (c *Catalog) FindOverlap(ctx context.Context, id, otherID string) (*audit.Overlap, error) {
	var stored datasetOverlap
	err := c.read(ctx).Limit(1).Find(&stored, "dataset_id = ? AND other_id = ?", id, otherID).Error
	return stored.Overlap, err
}

// SaveOverlap stores it, unless that has been done or one of the two has been deleted.
func (c *Catalog) SaveOverlap(ctx context.Context, id, otherID string, overlap *audit.Overlap) error {
	return c.Change(ctx, func(tx Tx) error {
		ids := slices.Compact([]string{id, otherID})
		if present, err := store.Count(tx.Model(&Dataset{}).Where("id IN ?", ids)); err != nil || present < len(ids) {
			return err
		}
		return tx.insertNew(&datasetOverlap{id, otherID, overlap})
	})
}

// Leak is what a version's training set shared with a test set. It outlives the training set.
type Leak struct {
	VersionID   string `json:"model_id" gorm:"primaryKey"`
	DatasetHash string `json:"-" gorm:"primaryKey"`
	Finding     string `json:"finding"`
	Report      string `json:"report" gorm:"-"`
}

// FindLeak returns the finding that was kept when a run's training set was deleted, or nothing.
func (c *Catalog) FindLeak(ctx context.Context, run *Run) (string, error) {
	var leak Leak
	err := c.read(ctx).Limit(1).Find(&leak, "version_id = ? AND dataset_hash = ?", run.VersionID, run.Dataset.Hash).Error
	return leak.Finding, err
}
