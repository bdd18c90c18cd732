// Package auth keeps accounts, sessions, tokens and share links.
package auth

import (
	"context"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/store"
)

const (
	maxNameLength = 100 // characters in a name or a label
	// maxDays is the longest life that a token or a link can be given, short of for ever.
	maxDays = 3650
	day     = 24 * time.Hour
)

// Keeper holds the accounts of one data directory. It caches none, so another process may change them at any time.
type Keeper struct {
	store    *store.Store
	now      func() time.Time
	attempts attempts
	// populated never turns false again, since the last admin cannot go.
	populated atomic.Bool
}

// NewKeeper returns the keeper of an open data directory.
func NewKeeper(s *store.Store) *Keeper {
	return &Keeper{store: s, now: store.Now, attempts: newAttempts()}
}

func (k *Keeper) read(ctx context.Context) *gorm.DB { return k.store.Reader.WithContext(ctx) }

func (k *Keeper) write(ctx context.Context, work func(tx *gorm.DB) error) error {
	return k.writer(ctx).Transaction(work)
}

// writer is for a change of one statement.
func (k *Keeper) writer(ctx context.Context) *gorm.DB { return k.store.Writer.WithContext(ctx) }

// unexpired narrows a query to the records that still work.
func (k *Keeper) unexpired(db *gorm.DB) *gorm.DB {
	return db.Where("expires_at IS NULL OR expires_at > ?", k.now())
}

// expiry turns a number of days into a time, and 0 into never.
func (k *Keeper) expiry(days int) (*time.Time, error) {
	if days < 0 || days > maxDays {
		return nil, fault.Invalid.Errorf("it cannot last %d days: give from 1 to %d, or 0 for no end", days, maxDays)
	}
	if days == 0 {
		return nil, nil
	}
	return new(k.now().Add(time.Duration(days) * day)), nil
}

// cleanLine tidies the spacing of a name or a label, which may be empty.
func cleanLine(what, text string) (string, error) {
	text = prose.Tidy(text)
	if length := utf8.RuneCountInString(text); length > maxNameLength {
		return "", fault.Invalid.Errorf("the %s has %d characters: shorten it to %d", what, length, maxNameLength)
	}
	if !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		return "", fault.Invalid.Errorf("the %s holds a control character or bytes that are not UTF-8: type it again", what)
	}
	return text, nil
}

// remove deletes a record and returns it.
func remove[Record any](ctx context.Context, k *Keeper, id string, missing error) (record *Record, err error) {
	err = k.write(ctx, func(tx *gorm.DB) (err error) {
		if record, err = store.Take[Record](tx.Where("id = ?", id), missing); err != nil {
			return err
		}
		return tx.Delete(record).Error
	})
	return record, err
}

type actorKey struct{}

// WithActor notes who is asking, for the records that the request makes.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, name)
}

// Actor returns the name of the account that is asking. It is empty on a server without accounts.
func Actor(ctx context.Context) string {
	name, _ := ctx.Value(actorKey{}).(string)
	return name
}
