// Package fieldwork runs a designed study: it admits workers, hands out prompts and takes their answers.
// Each step is one transaction and nothing is kept in memory, so a killed server loses nothing that it acknowledged.
package fieldwork

import (
	"context"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/store"
)

// Field runs the collected studies of one data directory. Set its fields before the first use.
type Field struct {
	// Now is the only clock that counts.
	Now func() time.Time
	// Pick draws a number below n.
	Pick func(n int) int

	store   *store.Store
	catalog *studies.Catalog
}

// New returns the field of an open data directory.
func New(s *store.Store, catalog *studies.Catalog) *Field {
	return &Field{Now: store.Now, Pick: rand.IntN, store: s, catalog: catalog}
}

func (f *Field) read(ctx context.Context) *gorm.DB { return f.store.Reader.WithContext(ctx) }

func (f *Field) write(ctx context.Context, work func(tx *gorm.DB) error) error {
	return f.store.Writer.WithContext(ctx).Transaction(work)
}

// Find returns the collected study with this id.
func (f *Field) Find(ctx context.Context, id string) (*Study, error) {
	return FindStudy(f.read(ctx), id)
}

// FindByCode returns the study that a workers' link leads to.
func (f *Field) FindByCode(ctx context.Context, code string) (*Study, error) {
	return store.Take[Study](f.read(ctx).Where("code = ?", code), UnknownLink)
}

// FindStudy is Find for a caller that has a transaction.
func FindStudy(db *gorm.DB, id string) (*Study, error) {
	return store.Take[Study](db.Where("study_id = ?", id),
		fault.NotFound.Errorf("there is no study with the id %q that was designed here", id))
}

// FindParticipants returns a study's workers in the order that they accepted.
func FindParticipants(db *gorm.DB, id string) (all []Participant, err error) {
	err = db.Where("study_id = ?", id).Order("accepted_at, worker").Find(&all).Error
	return all, err
}
