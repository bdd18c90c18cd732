package runs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/condition"
	"parascope/internal/condition/edits"
	"parascope/internal/metrics"
	"parascope/internal/store"
)

// The most pairs in a regression suite, and the most characters in one of their sentences.
const (
	MaxPins         = 2000
	maxPinnedLength = 20_000
)

// ModelTests is a team's own tests, which every run of a model's versions gets with the built-in ones.
type ModelTests struct {
	ModelID  string `json:"-" gorm:"primaryKey"`
	Text     string `json:"yaml"`
	Revision int    `json:"revision" required:"false" doc:"When saving, the revision that the text starts from, or 0 to overwrite any"`
}

// TextPair is two sentences, with an id that is made from them.
type TextPair struct {
	ID        string `json:"id" required:"false" gorm:"primaryKey"`
	Sentence1 string `json:"sentence1"`
	Sentence2 string `json:"sentence2"`
	Author
	CreatedAt time.Time `json:"created_at" required:"false"`
}

// PairID tells pairs apart by their text.
func PairID(a, b string) string {
	first := sha256.Sum256([]byte(a))
	sum := sha256.Sum256(append(first[:], b...))
	return hex.EncodeToString(sum[:12])
}

// Pin is a pair in a model's regression suite.
type Pin struct {
	ModelID string `json:"-" gorm:"primaryKey"`
	TextPair
	Paraphrase bool `json:"paraphrase" doc:"The verdict that it must get"`
}

// StruckCase is a generated case whose label is wrong.
type StruckCase struct {
	DatasetHash string `json:"-" gorm:"primaryKey"`
	TextPair
}

// TakesOwnTests says whether the server can score new text with the version, and keep tests with its model.
func (v Version) TakesOwnTests() bool { return !v.Scorer().BuiltIn && !v.Scorer().ScoredElsewhere }

func (tx Tx) modelForTests(versionID string) (string, error) {
	version, err := tx.FindVersion(versionID)
	if err != nil {
		return "", err
	}
	if !version.TakesOwnTests() {
		return "", fault.Invalid.Errorf("%s takes only the built-in tests, since it is built in or scored elsewhere",
			version.Label())
	}
	return version.ModelID, nil
}

// FindTests returns a model's own tests, which may be empty, and its regression suite.
func (c *Catalog) FindTests(ctx context.Context, modelID string) (tests ModelTests, pins []Pin, err error) {
	pins, err = store.All[Pin](c.read(ctx).Where("model_id = ?", modelID).Order("created_at, id"))
	return tests, pins, errors.Join(err, c.read(ctx).Limit(1).Find(&tests, "model_id = ?", modelID).Error)
}

// OwnTests reads them, for a new run.
func (c *Catalog) OwnTests(ctx context.Context, modelID string) (own condition.Own, err error) {
	tests, pins, err := c.FindTests(ctx, modelID)
	for _, pin := range pins {
		own.Pinned = append(own.Pinned, edits.Case{A: pin.Sentence1, B: pin.Sentence2, Same: pin.Paraphrase})
	}
	if err == nil && tests.Text != "" {
		own.Tests, err = edits.Parse(tests.Text)
	}
	return own, err
}

// SaveTests replaces the own tests of a version's model. A revision is counted from 1, which stands for none yet.
func (c *Catalog) SaveTests(ctx context.Context, versionID string, tests ModelTests) error {
	if tests.Text = strings.ReplaceAll(tests.Text, "\r\n", "\n"); strings.TrimSpace(tests.Text) == "" {
		tests.Text = ""
	} else if _, err := edits.Parse(tests.Text); err != nil {
		return err
	}
	return c.Change(ctx, func(tx Tx) (err error) {
		if tests.ModelID, err = tx.modelForTests(versionID); err != nil {
			return err
		}
		stored := ModelTests{Revision: 1}
		if err := tx.Limit(1).Find(&stored, "model_id = ?", tests.ModelID).Error; err != nil || stored.Text == tests.Text {
			return err
		}
		if tests.Revision != 0 && tests.Revision != stored.Revision {
			return fault.Conflict.Errorf("somebody changed these tests after you opened them, so yours were not saved: " +
				"read theirs, and save yours again to replace them")
		}
		tests.Revision = stored.Revision + 1
		return tx.upsert(&tests)
	})
}

// AddPin puts a pair in the regression suite of a version's model, or changes its verdict there.
func (c *Catalog) AddPin(ctx context.Context, versionID string, pin Pin) (_ *Pin, err error) {
	for _, sentence := range []string{pin.Sentence1, pin.Sentence2} {
		if strings.TrimSpace(sentence) == "" {
			return nil, fault.Invalid.Errorf("a pinned pair needs both sentences")
		}
		if err := checkText("sentence", strings.ReplaceAll(sentence, "\r", ""), maxPinnedLength); err != nil {
			return nil, err
		}
	}
	pin.ID, pin.CreatedAt = PairID(pin.Sentence1, pin.Sentence2), store.Now()
	return &pin, c.Change(ctx, func(tx Tx) error {
		if pin.ModelID, err = tx.modelForTests(versionID); err != nil {
			return err
		}
		others, err := store.Count(tx.Model(&Pin{}).Where("model_id = ? AND id <> ?", pin.ModelID, pin.ID))
		if err != nil {
			return err
		}
		if others >= MaxPins {
			return fault.Invalid.Errorf("a regression suite holds at most %d pairs: remove some, or make them a dataset",
				MaxPins)
		}
		return tx.upsert(&pin)
	})
}

// RemovePin takes a pair out of the regression suite of a version's model.
func (c *Catalog) RemovePin(ctx context.Context, versionID, id string) error {
	return c.Change(ctx, func(tx Tx) error {
		modelID, err := tx.modelForTests(versionID)
		if err != nil {
			return err
		}
		return tx.Delete(&Pin{}, "model_id = ? AND id = ?", modelID, id).Error
	})
}

// FindStruck lists the cases that were struck out on the pairs with this hash.
func (c *Catalog) FindStruck(ctx context.Context, hash string) ([]StruckCase, error) {
	return store.All[StruckCase](c.read(ctx).Where("dataset_hash = ?", hash).Order("created_at, id"))
}

// Strike takes a generated case out of every run on a dataset's pairs, in all its versions, earlier runs included.
func (c *Catalog) Strike(ctx context.Context, record *Dataset, a, b string) error {
	return c.changeStruck(ctx, record, func(hash string) error {
		return c.writer(ctx).insertNew(&StruckCase{hash, TextPair{ID: PairID(a, b), Sentence1: a, Sentence2: b}})
	})
}

// Unstrike puts it back.
func (c *Catalog) Unstrike(ctx context.Context, record *Dataset, id string) error {
	return c.changeStruck(ctx, record, func(hash string) error {
		return c.writer(ctx).Delete(&StruckCase{}, "dataset_hash = ? AND id = ?", hash, id).Error
	})
}

func (c *Catalog) changeStruck(ctx context.Context, record *Dataset, change func(hash string) error) error {
	all, err := c.FindDatasetVersions(ctx, record.SeriesID)
	for _, version := range all {
		err = errors.Join(err, change(version.Hash), c.recountTests(ctx, version.Hash))
	}
	return err
}

func (c *Catalog) recountTests(ctx context.Context, hash string) error {
	c.recounting.Lock() // so that the last count is of the last change
	defer c.recounting.Unlock()
	all, _, err := c.FindRuns(ctx, RunFilter{DatasetHash: hash, Statuses: []Status{Done}, WithArchived: true})
	for _, listed := range all {
		if listed.Conditions[metrics.Tests] > 0 {
			err = errors.Join(err, c.refigure(context.WithoutCancel(ctx), listed.ID, metrics.In(metrics.TestsTable)))
		}
	}
	return err
}
