package studies

import (
	"context"

	"gorm.io/gorm"

	"parascope/internal/crowd/studydata"
)

// Limits on the studies kept in memory.
const (
	keptStudies     = 16
	keptParaphrases = 300_000
)

// edition is a study at one revision.
type edition struct {
	id       string
	revision int
}

// Load returns all the rows of a study, those of excluded workers too. They are in order of their numbers, which may
// have gaps. The rows are shared with other callers until the study changes, so they must not be written to.
func (c *Catalog) Load(ctx context.Context, id string) (*studydata.Study, error) {
	study, err := c.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	c.loaded.Forget(func(kept edition) bool { return kept.id == id && kept.revision < study.Revision })
	return c.loaded.Get(edition{id, study.Revision}, study.Paraphrases, func() (rows *studydata.Study, err error) {
		// One transaction sees one revision: this one, or a later one.
		err = c.Reader(context.WithoutCancel(ctx)).Transaction(func(db *gorm.DB) error {
			rows, err = Tx{DB: db, StudyID: id}.Load()
			return err
		})
		return rows, err
	})
}

func (c *Catalog) forget(id string) {
	c.loaded.Forget(func(kept edition) bool { return kept.id == id })
}
