// Package runs keeps models, their versions, datasets and runs as stored records.
package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"parascope/internal/fault"
	"parascope/internal/report"
	"parascope/internal/store"
)

// MaxNameLength is the most characters in a name or a list of families.
const MaxNameLength = 200

// Catalog reads and writes the records of one data directory.
type Catalog struct {
	store *store.Store
	// modelFiles is held while a model's folder is stored but its row is not, since versions share folders.
	modelFiles sync.Mutex
}

// NewCatalog returns the catalog of an open data directory.
func NewCatalog(s *store.Store) *Catalog { return &Catalog{store: s} }

// Store returns the data directory under the catalog.
func (c *Catalog) Store() *store.Store { return c.store }

func (c *Catalog) read(ctx context.Context) *gorm.DB { return c.store.Reader.WithContext(ctx) }

func (c *Catalog) write(ctx context.Context, work func(tx *gorm.DB) error) error {
	return c.store.Writer.WithContext(ctx).Transaction(work)
}

// newID returns 60 random bits that are safe in a URL and a file name.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

// find loads the record with this id; what names its kind in the error.
func find[Record any](db *gorm.DB, what, id string) (*Record, error) {
	var record Record
	err := db.Take(&record, "id = ?", id).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, fault.NotFound.Errorf("there is no %s with the id %q", what, id)
	}
	if err != nil {
		return nil, err
	}
	return &record, nil
}

// CleanName tidies the spacing of a name that a user gave, and refuses one that cannot be shown on a line.
func CleanName(what, name string) (string, error) {
	name = strings.Join(strings.Fields(name), " ")
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return "", fault.Invalid.Errorf("the %s is empty: give it one", what)
	case length > MaxNameLength:
		return "", fault.Invalid.Errorf("the %s has %d characters: shorten it to %d", what, length, MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fault.Invalid.Errorf("the %s holds a control character or bytes that are not UTF-8: type it again", what)
	}
	return name, nil
}

// CleanFamilies tidies a list of families such as "QQP, PAWS". The list may be empty.
func CleanFamilies(list string) (string, error) {
	if list = report.JoinFamilies(list); list == "" {
		return "", nil
	}
	return CleanName("list of families", list)
}
