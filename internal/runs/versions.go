package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/fault"
	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// BagOfWordsID is the id of the built-in baseline, as a model and as its one version.
const BagOfWordsID = "bow"

// trainingLog is kept beside a model's own files, since it holds the training curves.
const trainingLog = "trainer_state.json"

// Runner says where a version's scores come from.
type Runner string

// The runners.
const (
	RunnerBagOfWords Runner = "bow"
	RunnerFiles      Runner = "files"    // stored weights that we run
	RunnerExternal   Runner = "external" // scores that the user uploads
)

// Model is a name under which versions are numbered.
type Model struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

// Version is one set of weights, read in one way. Once it has runs, only TrainedOn may change.
type Version struct {
	ID          string            `json:"id"`
	ModelID     string            `json:"-"`
	Model       Model             `json:"model"`
	Number      int               `json:"version"`
	Runner      Runner            `json:"runner" enum:"bow,files,external"`
	Source      string            `json:"source"`
	TrainedOn   string            `json:"trained_on"` // families joined by " + ", or empty
	Hash        string            `json:"hash"`
	Bytes       int64             `json:"bytes"`
	Options     model.Options     `json:"options"     gorm:"serializer:json"`
	Description model.Description `json:"description" gorm:"serializer:json"`
	Probes      []scorer.Probe    `json:"probes"      gorm:"serializer:json"`
	CreatedAt   time.Time         `json:"created_at"`
}

// Label names the version for people: "MiniLM v2".
func (v Version) Label() string {
	if v.Runner == RunnerBagOfWords {
		return v.Model.Name
	}
	return fmt.Sprintf("%s v%d", v.Model.Name, v.Number)
}

// NewVersion is what a user says of a model that they add. A name in use gets that model's next version.
type NewVersion struct {
	Name, TrainedOn, Source string
}

// Clean tidies and checks the details, so that a mistake can be reported before a long download.
func (n NewVersion) Clean() (cleaned NewVersion, err error) {
	cleaned.Source = n.Source
	if cleaned.Name, err = CleanName("model's name", n.Name); err != nil {
		return cleaned, err
	}
	cleaned.TrainedOn, err = CleanFamilies(n.TrainedOn)
	return cleaned, err
}

// CreateVersion stores a model that has been tried on the probe pairs.
func (c *Catalog) CreateVersion(ctx context.Context, details NewVersion, opened *model.Model, probes []scorer.Probe) (*Version, error) {
	version := &Version{Runner: RunnerFiles}
	if err := version.readAs(opened, probes); err != nil {
		return nil, err
	}
	c.modelFiles.Lock()
	defer c.modelFiles.Unlock()
	if err := c.storeFiles(opened, version.Hash); err != nil {
		return nil, err
	}
	if err := c.write(ctx, func(tx *gorm.DB) error { return createVersion(tx, details, version) }); err != nil {
		return nil, errors.Join(err, c.removeUnusedFiles(context.WithoutCancel(ctx), version.Hash))
	}
	return version, nil
}

// RereadVersion records another way to read a version's weights, such as another positive label.
// A version with runs stays as they saw it, and the model gets a new version.
func (c *Catalog) RereadVersion(ctx context.Context, id string, opened *model.Model, probes []scorer.Probe) (version *Version, err error) {
	err = c.write(ctx, func(tx *gorm.DB) error {
		if version, err = find[Version](tx.Preload("Model"), "model version", id); err != nil {
			return err
		}
		version.Options, version.Description, version.Probes = opened.Options, opened.Description, probes
		var runCount int64
		if err := tx.Model(&Run{}).Where("version_id = ?", id).Count(&runCount).Error; err != nil {
			return err
		}
		if runCount > 0 {
			return createVersion(tx, NewVersion{version.Model.Name, version.TrainedOn, version.Source}, version)
		}
		return tx.Omit(clause.Associations).Save(version).Error
	})
	return version, err
}

// SetTrainedOn changes the families that a version was trained on.
func (c *Catalog) SetTrainedOn(ctx context.Context, id, trainedOn string) error {
	trainedOn, err := CleanFamilies(trainedOn)
	if err != nil {
		return err
	}
	return c.write(ctx, func(tx *gorm.DB) error {
		version, err := find[Version](tx, "model version", id)
		if err != nil {
			return err
		}
		if version.Runner == RunnerBagOfWords {
			return fault.Invalid.Errorf("bag of words is built in and is trained on nothing")
		}
		return tx.Model(version).Update("trained_on", trainedOn).Error
	})
}

// FindVersion returns the version with this id.
func (c *Catalog) FindVersion(ctx context.Context, id string) (*Version, error) {
	return find[Version](c.read(ctx).Preload("Model"), "model version", id)
}

// FindVersions returns the versions of one model, or of all for an empty id, the newest first.
func (c *Catalog) FindVersions(ctx context.Context, modelID string) ([]Version, error) {
	versions := []Version{}
	err := c.read(ctx).Preload("Model").Where(&Version{ModelID: modelID}).Order("created_at DESC").Find(&versions).Error
	return versions, err
}

// VersionDir returns the folder of a version's files.
func (c *Catalog) VersionDir(version *Version) string {
	return c.store.Path(store.ModelFiles, version.Hash)
}

func createVersion(tx *gorm.DB, details NewVersion, version *Version) error {
	details, err := details.Clean()
	if err != nil {
		return err
	}
	var owner Model
	if err := tx.Where(Model{Name: details.Name}).Attrs(Model{ID: newID()}).FirstOrCreate(&owner).Error; err != nil {
		return err
	}
	if owner.ID == BagOfWordsID {
		return fault.Conflict.Errorf("%q is the built-in baseline: choose a different name", details.Name)
	}
	err = tx.Model(&Version{}).Where("model_id = ?", owner.ID).Select("COALESCE(MAX(number), 0) + 1").Scan(&version.Number).Error
	if err != nil {
		return err
	}
	version.ID, version.ModelID, version.Model, version.CreatedAt = newID(), owner.ID, owner, store.Now()
	version.Source, version.TrainedOn = details.Source, details.TrainedOn
	return tx.Omit(clause.Associations).Create(version).Error
}

func (v *Version) readAs(opened *model.Model, probes []scorer.Probe) (err error) {
	v.Options, v.Description, v.Probes = opened.Options, opened.Description, probes
	for _, file := range opened.Files() {
		info, err := os.Stat(filepath.Join(opened.Dir, file))
		if err != nil {
			return err
		}
		v.Bytes += info.Size()
	}
	v.Hash, err = opened.Hash()
	return err
}

func (c *Catalog) storeFiles(opened *model.Model, hash string) error {
	files := opened.Files()
	if _, err := os.Stat(filepath.Join(opened.Dir, trainingLog)); err == nil && !slices.Contains(files, trainingLog) {
		files = append(slices.Clip(files), trainingLog)
	}
	if err := c.store.PutFolder(store.ModelFiles, hash, opened.Dir, files); err != nil {
		return fmt.Errorf("storing the model: %w", err)
	}
	return nil
}

func (c *Catalog) removeUnusedFiles(ctx context.Context, hash string) error {
	var users int64
	if err := c.read(ctx).Model(&Version{}).Where("hash = ?", hash).Count(&users).Error; err != nil || users > 0 {
		return err
	}
	return os.RemoveAll(c.store.Path(store.ModelFiles, hash))
}
