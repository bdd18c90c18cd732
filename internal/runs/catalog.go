// Package runs keeps models, their versions, datasets and runs as stored records.
package runs

import (
	"context"
	"errors"
	"sync"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// Catalog reads and writes the records of one data directory.
type Catalog struct {
	store *store.Store
	// modelFiles is held while a model's folder is stored but its row is not, since versions share folders.
	modelFiles sync.Mutex
	// summaries are kept by run, since decoding them is most of the cost of a list. They never change.
	summaries *otter.Cache[string, *Summary]
}

// NewCatalog returns the catalog of an open data directory.
func NewCatalog(s *store.Store) *Catalog {
	return &Catalog{store: s, summaries: otter.Must(&otter.Options[string, *Summary]{MaximumSize: maxSummaries})}
}

// Store returns the data directory under the catalog.
func (c *Catalog) Store() *store.Store { return c.store }

func (c *Catalog) read(ctx context.Context) *gorm.DB { return c.store.Reader.WithContext(ctx) }

func (c *Catalog) write(ctx context.Context, work func(tx *gorm.DB) error) error {
	return c.writer(ctx).Transaction(work)
}

// writer is for a change of one statement.
func (c *Catalog) writer(ctx context.Context) *gorm.DB { return c.store.Writer.WithContext(ctx) }

// find loads the record with this id; what names its kind in the error.
func find[Record any](db *gorm.DB, what, id string) (*Record, error) {
	return store.Take[Record](db.Where("id = ?", id), NotFound(what, id))
}

func findDataset(db *gorm.DB, id string) (*Dataset, error) { return find[Dataset](db, "dataset", id) }

func findVersion(db *gorm.DB, id string) (*Version, error) {
	return find[Version](db.Preload("Model"), "model version", id)
}

// upsert stores rows in place of any with the same keys, and insertNew leaves those as they are.
func upsert(db *gorm.DB, rows any) error {
	return db.Clauses(clause.OnConflict{UpdateAll: true}).Create(rows).Error
}

func insertNew(db *gorm.DB, rows any) error {
	return db.Clauses(clause.OnConflict{DoNothing: true}).Create(rows).Error
}

// NotFound is the fault for an id that no record has; what names its kind.
func NotFound(what, id string) error {
	return fault.NotFound.Errorf("there is no %s with the id %q: it may have been deleted, or this may not be its id",
		what, id)
}

// ExplainNameTaken words the database's refusal of a name in use, and returns any other error as it is.
func ExplainNameTaken(err error, what, name string) error {
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return fault.Conflict.Errorf("another %s is named %q: choose a different name", what, name)
	}
	return err
}
