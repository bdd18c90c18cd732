package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"parascope/internal/base/prose"
	"parascope/internal/store"
)

func checkDatabase(ctx context.Context, dir string, storage store.Options) (Status, string) {
	found, err := store.InspectInstallation(ctx, dir, storage)
	switch {
	case errors.Is(err, store.ErrNoDatabase):
		return Warning, err.Error() + " yet. The server will make one, unless you meant another --data-dir"
	case errors.Is(err, store.ErrNoTables):
		return Warning, err.Error() + " yet. The server will make them, or 'dashboard move' will"
	case errors.Is(err, store.ErrUnreachable):
		return Warning, fmt.Sprintf("at schema %d, but its files could not be looked for", found.Schema.Stored)
	case err != nil:
		return Failed, err.Error()
	}
	state, upgrade, keeper := "sound", "back it up and upgrade it", "the data directory"
	if storage.Database != "" {
		state, upgrade = "PostgreSQL answers", "upgrade it"
	}
	if storage.Blobs != "" {
		keeper = "the bucket"
	}
	if n := len(found.Missing); n > 0 {
		return Failed, fmt.Sprintf("it needs %s that %s has lost (%s): restore a backup, or delete those datasets and models",
			prose.Plural(n, "file"), keeper, strings.Join(found.Missing[:min(n, 5)], ", "))
	}
	detail := fmt.Sprintf("%s, at schema %d, with every file that it names", state, found.Schema.Stored)
	if !found.Schema.Current() {
		detail += fmt.Sprintf("; the next start will %s to schema %d", upgrade, found.Schema.Known)
	}
	if store.InUse(dir) { // and so may be about to add the row of what looks like an orphan
		return OK, detail + "; a server is using it"
	}
	if n := len(found.Orphans); n > 0 {
		detail += "; the next start will set aside " + prose.Plural(n, "file") + " that it does not name"
	}
	return OK, detail
}

func checkBucket(ctx context.Context, address string) (Status, string) {
	name, err := store.CheckBucket(ctx, address)
	if errors.Is(err, store.ErrNoBucketYet) {
		return Warning, err.Error()
	}
	if err != nil {
		return Failed, err.Error()
	}
	return OK, name + " can be listed"
}
