package runs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"parascope/internal/model"
	"parascope/internal/scorer"
	"parascope/internal/store"
)

// FetchVersion returns the folder of a version's files, having downloaded them if only the bucket has them.
func (c *Catalog) FetchVersion(ctx context.Context, version *Version) (string, error) {
	dir, err := c.store.Fetch(ctx, store.ModelFiles, version.Hash)
	if err != nil {
		return "", fmt.Errorf("fetching the model: %w", err)
	}
	return dir, nil
}

// ReadTrainingLog returns a version's trainer_state.json, with the errors of store.ReadFile.
func (c *Catalog) ReadTrainingLog(ctx context.Context, version *Version, limit int64) ([]byte, error) {
	return c.store.ReadFile(ctx, store.ModelFiles, version.Hash, model.TrainingLog, limit)
}

func (v *Version) readAs(opened *model.Model, probes []scorer.Probe) (err error) {
	v.Options, v.Description, v.Probes = opened.Options, opened.Description, probes
	for _, file := range opened.Files() {
		info, err := os.Stat(filepath.Join(opened.Dir, file))
		if err != nil {
			return err
		}
		v.Bytes += info.Size()
	}
	v.Hash, err = opened.Hash()
	return err
}
