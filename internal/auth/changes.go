package auth

import (
	"context"
	"time"

	"parascope/internal/store"
)

// Change is an entry in the log of who did what.
type Change struct {
	ID        string    `json:"id"`
	Actor     string    `json:"actor" doc:"The account's name; empty without accounts, and for dashboard user"`
	Via       string    `json:"via" doc:"The token or the command that was used, if any"`
	Action    string    `json:"action"`
	Subject   string    `json:"subject" doc:"Its name at the time"`
	Link      string    `json:"link" doc:"The path of the subject's page, from the server's root; empty once it is deleted"`
	ForAdmins bool      `json:"-"`
	CreatedAt time.Time `json:"created_at"`
}

// ChangeFilter narrows the log.
type ChangeFilter struct {
	Actor         string
	AsAdmin       bool
	Offset, Limit int
}

// Record adds to the log.
func (k *Keeper) Record(ctx context.Context, changes ...Change) error {
	for i := range changes {
		changes[i].ID = store.NewID()
	}
	return k.writer(ctx).CreateInBatches(changes, 100).Error
}

// FindChanges returns a page of the log, the newest first, and how many entries match.
func (k *Keeper) FindChanges(ctx context.Context, filter ChangeFilter) ([]Change, int, error) {
	query := k.read(ctx).Where(&Change{Actor: filter.Actor})
	if !filter.AsAdmin {
		query = query.Where("NOT for_admins")
	}
	return store.Page[Change](query, filter.Offset, filter.Limit)
}
