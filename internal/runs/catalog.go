// Package runs keeps models, their versions, datasets and runs as stored records.
package runs

import (
	"context"
	"errors"
	"sync"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/auth"
	"parascope/internal/base/fault"
	"parascope/internal/metrics/threshold"
	"parascope/internal/store"
)

// Catalog reads and writes the records of one data directory.
type Catalog struct {
	store *store.Store
	// modelFiles is held while a model's folder is stored but its row is not, since versions share folders.
	modelFiles sync.Mutex
	// summaries are kept by run, since decoding them is most of the cost of a list. They change only when a
	// test case is struck out, under recounting.
	summaries  *otter.Cache[string, *Summary]
	recounting sync.Mutex
	// points are the thresholds that were fitted on development runs.
	points *otter.Cache[string, threshold.Point]
}

// NewCatalog returns the catalog of an open data directory.
func NewCatalog(s *store.Store) *Catalog {
	return &Catalog{
		store: s, summaries: otter.Must(&otter.Options[string, *Summary]{MaximumSize: maxSummaries}),
		points: otter.Must(&otter.Options[string, threshold.Point]{MaximumSize: maxSummaries}),
	}
}

// Store returns the data directory under the catalog.
func (c *Catalog) Store() *store.Store { return c.store }

// Tx is the database inside a transaction, which the evaluator shares with the jobs that it queues.
// In those that read and writer return, each statement stands alone.
type Tx struct{ *gorm.DB }

// Change runs work in a transaction, and commits it unless work fails.
func (c *Catalog) Change(ctx context.Context, work func(tx Tx) error) error {
	return c.writer(ctx).Transaction(func(db *gorm.DB) error { return work(Tx{db}) })
}

func (c *Catalog) read(ctx context.Context) Tx { return Tx{c.store.Reader.WithContext(ctx)} }

func (c *Catalog) writer(ctx context.Context) Tx { return Tx{c.store.Writer.WithContext(ctx)} }

// find loads the record with this id; what names its kind in the error.
func find[Record any](db *gorm.DB, what, id string) (*Record, error) {
	return store.Take[Record](db.Where("id = ?", id), NotFound(what, id))
}

// upsert stores rows in place of any with the same keys, and insertNew leaves those as they are.
func (tx Tx) upsert(rows any) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(rows).Error
}

func (tx Tx) insertNew(rows any) error {
	return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(rows).Error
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

// Author says who made a record.
type Author struct {
	CreatedBy string `json:"created_by,omitempty" doc:"The account that made it, on a server with accounts"`
}

// BeforeCreate is GORM's hook, so that no way of making a record can forget its author.
func (a *Author) BeforeCreate(tx *gorm.DB) error {
	a.CreatedBy = auth.Actor(tx.Statement.Context)
	return nil
}
