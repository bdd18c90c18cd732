package auth

import (
	"context"
	"time"

	"parascope/internal/base/fault"
	"parascope/internal/store"
)

// ErrNoShare is all that the holder of a dead link learns.
var ErrNoShare = fault.NotFound.Errorf("this link has expired or was revoked, or what it showed is gone: " +
	"ask its sender for another")

// Shared says what a share link shows.
type Shared struct {
	RunIDs    []string `json:"runs,omitempty" gorm:"serializer:json" doc:"One run, or several for their comparison"`
	StudyID   string   `json:"study,omitempty" doc:"A study, in place of runs"`
	Threshold *float64 `json:"threshold,omitempty" doc:"At which one run is shown. Default: its own"`
	Sentences bool     `json:"sentences" required:"false" doc:"Whether the link shows sentences too"`
	Label     string   `json:"label" required:"false" doc:"Whom it is for. The link's holder does not see this"`
}

// Share is a read-only link that needs no account.
type Share struct {
	ID   string `json:"id"`
	Hash string `json:"-"`
	Shared
	CreatedBy string     `json:"created_by,omitempty"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at"`
}

// CreateShare returns the only copy of the link's secret. With 0 days, it works until it is revoked.
func (k *Keeper) CreateShare(ctx context.Context, shared Shared, days int) (share *Share, secret string, err error) {
	secret = store.NewSecret()
	share = &Share{ID: store.NewID(), Hash: store.HashSecret(secret), Shared: shared, CreatedBy: Actor(ctx)}
	if share.Label, err = cleanLine("label", shared.Label); err != nil {
		return nil, "", err
	}
	if share.ExpiresAt, err = k.expiry(days); err != nil {
		return nil, "", err
	}
	return share, secret, k.writer(ctx).Create(share).Error
}

// FindShare returns the working link with this secret.
func (k *Keeper) FindShare(ctx context.Context, secret string) (*Share, error) {
	return store.Take[Share](k.unexpired(k.read(ctx)).Where("hash = ?", store.HashSecret(secret)), ErrNoShare)
}

// FindShares returns a page of the links that work, the newest first, and how many do.
func (k *Keeper) FindShares(ctx context.Context, offset, limit int) ([]Share, int, error) {
	return store.Page[Share](k.unexpired(k.read(ctx)), offset, limit)
}

// RevokeShare ends a link.
func (k *Keeper) RevokeShare(ctx context.Context, id string) (*Share, error) {
	return remove[Share](ctx, k, id,
		fault.NotFound.Errorf("there is no share link with the id %q: it may have been revoked already", id))
}
