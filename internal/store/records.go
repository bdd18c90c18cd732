package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"
)

// NewID returns 60 random bits that are safe in a URL and a file name. An id is no secret.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// NewSecret returns 130 random bits that are safe in a URL.
func NewSecret() string { return strings.ToLower(rand.Text()) }

// HashSecret returns what is stored in a secret's place. A secret is too long to guess, so a fast
// hash without salt will do.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Now is the time as it is stored: in UTC, so that SQLite's text sorts in order of time, and to the
// microsecond, which is all that PostgreSQL keeps.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Take returns the one record of a query. Where there is none it returns missing, which may be nil.
func Take[Record any](query *gorm.DB, missing error) (*Record, error) {
	var record Record
	switch err := query.Take(&record).Error; {
	case errors.Is(err, gorm.ErrRecordNotFound):
		return nil, missing
	case err != nil:
		return nil, err
	}
	return &record, nil
}

// All returns the records of a query, in a list that is never nil.
func All[Record any](query *gorm.DB) ([]Record, error) {
	records := []Record{}
	err := query.Find(&records).Error
	return records, err
}

// Count returns how many rows a query has.
func Count(query *gorm.DB) (int, error) {
	var count int64
	err := query.Count(&count).Error
	return int(count), err
}

// Page returns a part of a query's records, the newest first, and how many it has in all.
func Page[Record any](query *gorm.DB, offset, limit int) ([]Record, int, error) {
	query = query.Model(new(Record)).Session(&gorm.Session{})
	total, err := Count(query)
	if err != nil {
		return nil, 0, err
	}
	page, err := All[Record](query.Order("created_at DESC, id").Offset(offset).Limit(limit))
	return page, total, err
}
