package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"gonum.org/v1/gonum/stat"
	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/metrics/threshold"
	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/scorer/neural"
	"parascope/internal/store"
)

// BagOfWordsID is the id of the built-in baseline, as a model and as its one version.
const BagOfWordsID = "bow"

// bagOfWordsName is its name.
const bagOfWordsName = "Bag of words"

// Model is a name under which versions are numbered.
type Model struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// LastNumber outlives a deleted version, so that "version 3" never comes to mean another one.
	LastNumber int     `json:"-"`
	BaselineID *string `json:"baseline_id"` // the version that the others are compared with
	// Rules are those that a gate checks when it is given none.
	Rules         []string `json:"rules,omitempty" gorm:"serializer:json"`
	RulesRevision int      `json:"rules_revision"`
	// Each version's threshold is fitted on the development set, for the target. Either may be set alone.
	DevelopmentID *string          `json:"development_id"`
	Target        threshold.Target `json:"target,omitempty"`
	CreatedAt     time.Time        `json:"created_at"`
	InProject
}

// Version is one set of weights, read in one way. Once it has runs, its Options stay.
type Version struct {
	ID          string            `json:"id"`
	ModelID     string            `json:"-"`
	Model       Model             `json:"model"`
	Number      int               `json:"version"`
	Runner      string            `json:"runner" doc:"Its kind of scorer: bow, files, external, embeddings, rerank or judge"`
	Source      string            `json:"source"`
	TrainedOn   string            `json:"trained_on"` // families joined by " + ", or empty
	Hash        string            `json:"hash"`
	Bytes       int64             `json:"bytes"`
	Options     model.Options     `json:"options"     gorm:"serializer:json"`
	Description model.Description `json:"description" gorm:"serializer:json"`
	Probes      []scorer.Probe    `json:"probes"      gorm:"serializer:json"`
	Params      map[string]string `json:"params" gorm:"serializer:json"`
	Notes       string            `json:"notes"`
	Threshold   *KeptThreshold    `json:"threshold" gorm:"serializer:json"`
	Shipped     *Shipment         `json:"shipped,omitempty" gorm:"serializer:json"`
	CreatedAt   time.Time         `json:"created_at"`
	Author
	// Existing is set by CreateVersion when this very version was there already.
	Existing bool `json:"existing,omitempty" gorm:"-"`
}

// IsBaseline says whether the model's other versions are compared with this one.
func (v Version) IsBaseline() bool { return v.Model.BaselineID != nil && *v.Model.BaselineID == v.ID }

// ProbesLookInverted says whether the probes of different pairs score higher, on average, than the others.
func (v Version) ProbesLookInverted() bool {
	scores := map[bool][]float64{}
	for _, probe := range v.Probes {
		different := probe.Expect == "different"
		scores[different] = append(scores[different], probe.Score)
	}
	return stat.Mean(scores[true], nil) > stat.Mean(scores[false], nil)
}

// Label names the version for people: "MiniLM v2".
func (v Version) Label() string {
	if v.Scorer().BuiltIn {
		return v.Model.Name
	}
	return fmt.Sprintf("%s v%d", v.Model.Name, v.Number)
}

// NewVersion is what a user says of a model that they add. A name in use gets that model's next version.
type NewVersion struct {
	Name, TrainedOn, Source, Notes string
	Params                         map[string]string
	// TrainedAsBefore takes an empty TrainedOn from the model's latest version.
	TrainedAsBefore bool
}

// Clean tidies and checks the details, so that a mistake can be reported before a long download.
func (n NewVersion) Clean() (NewVersion, error) {
	var errs [4]error
	n.Name, errs[0] = CleanName("model's name", n.Name)
	n.Notes, errs[1] = cleanNotes(n.Notes)
	n.Params, errs[2] = cleanParams(n.Params)
	n.TrainedOn, errs[3] = cleanFamilies(n.TrainedOn)
	return n, cmp.Or(errs[:]...)
}

// addsNothingTo says whether a stored version has all that these details say.
func (n NewVersion) addsNothingTo(v Version) bool {
	return n.Name == v.Model.Name && cmp.Or(n.TrainedOn, v.TrainedOn) == v.TrainedOn &&
		cmp.Or(n.Notes, v.Notes) == v.Notes &&
		(len(n.Params) == 0 || maps.Equal(n.Params, v.Params))
}

// CreateVersion stores a model that has been tried on the probe pairs. Sending a version again
// returns the first record.
func (c *Catalog) CreateVersion(
	ctx context.Context, details NewVersion, opened *model.Model, probes []scorer.Probe,
) (*Version, error) {
	details, err := details.Clean()
	if err != nil {
		return nil, err
	}
	version := &Version{Runner: neural.Kind.Name}
	if err := version.readAs(opened, probes); err != nil {
		return nil, err
	}
	c.modelFiles.Lock()
	defer c.modelFiles.Unlock()
	if err := c.store.PutFolder(store.ModelFiles, version.Hash, opened.Dir, opened.FilesToKeep()); err != nil {
		return nil, fmt.Errorf("storing the model: %w", err)
	}
	twins, err := c.FindVersions(ctx, VersionFilter{Hash: version.Hash})
	if err != nil {
		return nil, err
	}
	for _, twin := range twins {
		if details.addsNothingTo(twin) && reflect.DeepEqual(twin.Options, version.Options) && twin.readsAlike(opened) {
			twin.Existing = true
			return &twin, nil
		}
	}
	if err := c.Change(ctx, func(tx Tx) error { return tx.addVersion(details, version) }); err != nil {
		if len(twins) == 0 {
			err = errors.Join(err, c.store.Discard(store.ModelFiles, version.Hash))
		}
		return nil, err
	}
	return version, nil
}

// RereadVersion records another way to read a version's weights, such as another positive label.
// A version with runs stays as they saw it, and the model gets a new version.
func (c *Catalog) RereadVersion(
	ctx context.Context, id string, opened *model.Model, probes []scorer.Probe,
) (version *Version, err error) {
	err = c.Change(ctx, func(tx Tx) (err error) {
		if version, err = tx.FindVersion(id); err != nil || version.readsAlike(opened) {
			return err
		}
		version.Options, version.Description = opened.Options, opened.Description
		version.Probes, version.Threshold = probes, nil
		runCount, err := store.Count(tx.Model(&Run{}).Where("version_id = ?", id))
		if err != nil {
			return err
		}
		if runCount > 0 {
			details := NewVersion{
				Name: version.Model.Name, TrainedOn: version.TrainedOn, Source: version.Source, Notes: version.Notes,
				Params: version.Params,
			}
			return tx.addVersion(details, version)
		}
		return tx.Omit(clause.Associations).Save(version).Error
	})
	return version, err
}

// readsAlike says whether other options for the same files come to the same scores.
func (v Version) readsAlike(opened *model.Model) bool {
	old, now := v.Description, opened.Description
	return old.Kind == now.Kind && old.ScoreRule == now.ScoreRule && old.PositiveLabel == now.PositiveLabel &&
		old.MaxLength == now.MaxLength && old.Input == now.Input && old.Prompt == now.Prompt &&
		v.Options.PromptName == opened.Options.PromptName &&
		reflect.DeepEqual(v.Options.ScoreRange, opened.Options.ScoreRange)
}

// FindVersion returns the version with this id.
func (c *Catalog) FindVersion(ctx context.Context, id string) (*Version, error) {
	return c.read(ctx).FindVersion(id)
}

// FindModelNamed returns the model that a new version of this name would join, which is empty if there is none yet.
func (c *Catalog) FindModelNamed(ctx context.Context, name string) (model Model, err error) {
	return model, c.read(ctx).Limit(1).Find(&model, "name = ?", prose.Tidy(name)).Error
}

// VersionFilter narrows a list of versions. Zero fields match everything.
type VersionFilter struct {
	ModelID, Hash string
}

// FindVersions returns the matching versions, the newest first.
func (c *Catalog) FindVersions(ctx context.Context, filter VersionFilter) ([]Version, error) {
	return store.All[Version](c.read(ctx).Preload("Model").Where(&Version{ModelID: filter.ModelID, Hash: filter.Hash}).
		Order("created_at DESC"))
}

func (tx Tx) addVersion(details NewVersion, version *Version) error {
	details, err := details.Clean()
	if err != nil {
		return err
	}
	var owner Model
	ifNew := Model{ID: store.NewID(), InProject: Placed(tx.Statement.Context)}
	if err := tx.Where(Model{Name: details.Name}).Attrs(ifNew).FirstOrCreate(&owner).Error; err != nil {
		return err
	}
	if owner.ID == BagOfWordsID {
		return fault.Conflict.Errorf("%q is the built-in baseline: choose a different name", details.Name)
	}
	if details.TrainedAsBefore && details.TrainedOn == "" {
		latest := tx.Model(&Version{}).Where("model_id = ?", owner.ID).Order("number DESC").Limit(1)
		if err := latest.Select("trained_on").Scan(&details.TrainedOn).Error; err != nil {
			return err
		}
	}
	version.Number = owner.LastNumber + 1
	if err := tx.Model(&owner).Update("last_number", version.Number).Error; err != nil {
		return err
	}
	version.ID, version.ModelID, version.Model, version.CreatedAt = store.NewID(), owner.ID, owner, store.Now()
	version.Source, version.TrainedOn, version.Shipped = details.Source, details.TrainedOn, nil
	version.Notes, version.Params = details.Notes, details.Params
	return tx.Omit(clause.Associations).Create(version).Error
}
