// Package judging has a study's paraphrases rated by judges who each work alone and blind, and then settles
// their disagreements. Ratings and consensus go into the study's own rows, so every analysis sees them.
package judging

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/base/ratelimit"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/runs"
	"parascope/internal/store"
)

// Panel keeps the judges of all the studies in a data directory.
type Panel struct {
	studies *studies.Catalog
	// requests is by judge. deadLinks is by address, and never holds up a link that works.
	requests, deadLinks *ratelimit.Limiter
}

// New returns the panel of an open data directory.
func New(catalog *studies.Catalog) *Panel {
	return &Panel{catalog, ratelimit.New(600, 20*time.Millisecond), ratelimit.New(20, 3*time.Second)}
}

// Item is all that a judge learns of a paraphrase.
type Item struct {
	Handle   string `json:"item" doc:"A random name, which says nothing of the paraphrase's place in the study"`
	Original string `json:"original"`
	Text     string `json:"paraphrase"`
}

// Judged is an item with what was said of it.
type Judged struct {
	Item
	studydata.Judgment
}

const itemColumns = "i.handle, p.original, p.text"

var errNoItem = fault.NotFound.Errorf("this paraphrase is not in the study, or no longer is: go on with the next")

// undealt selects the paraphrases that are newer than every item.
func undealt(db *gorm.DB, studyID string) *gorm.DB {
	return db.Table("paraphrases").Where(`study_id = @study AND
		number > (SELECT COALESCE(MAX(paraphrase), 0) FROM judging_items WHERE study_id = @study)`,
		map[string]any{"study": studyID})
}

// catchUp deals out the paraphrases that an open study has gained. It writes only if there are any.
func (p *Panel) catchUp(ctx context.Context, studyID string) error {
	var numbers []int
	if err := undealt(p.studies.Reader(ctx), studyID).Limit(1).Pluck("number", &numbers).Error; err != nil ||
		len(numbers) == 0 {
		return err
	}
	return p.studies.Change(ctx, studyID, func(tx studies.Tx) error { return deal(tx.DB, studyID) })
}

// deal makes an item of each new paraphrase, and adds it to every judge's list (judge_turns). All judges meet the
// originals in one order, so that agreement shows early; each has an order of their own within an original.
func deal(tx *gorm.DB, studyID string) error {
	var fresh []struct {
		Number   int
		Original string
	}
	if err := undealt(tx, studyID).Select("number, original").Order("number").Find(&fresh).Error; err != nil {
		return err
	}
	type item struct {
		StudyID, Handle   string
		Paraphrase, Batch int64
	}
	items := make([]item, len(fresh))
	for i, row := range fresh {
		hash := sha256.Sum256([]byte(studyID + row.Original))
		items[i] = item{studyID, store.NewID(), int64(row.Number), int64(binary.BigEndian.Uint64(hash[:]))}
	}
	if err := tx.Table("judging_items").CreateInBatches(items, 1000).Error; err != nil {
		return err
	}
	var judges []string
	if err := tx.Table("judges").Where("study_id = ?", studyID).Pluck("id", &judges).Error; err != nil {
		return err
	}
	for _, judge := range judges {
		if err := tx.Exec(`INSERT INTO judge_turns (judge_id, study_id, paraphrase, batch, lot)
			SELECT @judge, study_id, paraphrase, batch, random() FROM judging_items WHERE study_id = @study AND
			paraphrase > (SELECT COALESCE(MAX(paraphrase), 0) FROM judge_turns WHERE judge_id = @judge)`,
			map[string]any{"judge": judge, "study": studyID}).Error; err != nil {
			return err
		}
	}
	if len(fresh) == 0 || fresh[0].Number == 1 {
		return nil
	}
	return inherit(studies.Tx{DB: tx, StudyID: studyID}, fresh[0].Number)
}

// scope narrows a query.
type scope = func(*gorm.DB) *gorm.DB

// included returns a scope, given the column of paraphrases' numbers. It leaves out those that are held back, and those
// of excluded workers, unless their bonus turns on the verdict.
func (p *Panel) included(ctx context.Context, studyID, column string) (scope, error) {
	study, err := store.Take[studies.Study](p.studies.Reader(ctx).Select("excluded_workers").Where("id = ?", studyID),
		runs.NotFound("study", studyID))
	if err != nil {
		return nil, err
	}
	held, err := p.heldBack(ctx, studyID)
	return func(db *gorm.DB) *gorm.DB {
		if held != nil {
			db = db.Where(column+" NOT IN (?)", held)
		}
		if len(study.ExcludedWorkers) == 0 {
			return db
		}
		return db.Where(
			column+" NOT IN (SELECT number FROM paraphrases WHERE study_id = ? AND worker IN ? AND challenge < ?)", studyID,
			study.ExcludedWorkers, studydata.Beaten)
	}, err
}

// heldBack selects the numbers of the generated paraphrases that are ahead of every condition of people, or is nil.
// An LLM writes in minutes, so a judge who met all that it wrote before the study closed would know it by its timing.
func (p *Panel) heldBack(ctx context.Context, studyID string) (*gorm.DB, error) {
	var generated []string
	err := p.studies.Reader(ctx).Table("study_conditions c").Joins("JOIN fieldwork f ON f.study_id = c.study_id").
		Where("c.study_id = ? AND c.generator <> '' AND f.state <> 'closed'", studyID).Pluck("c.name", &generated).Error
	if len(generated) == 0 {
		return nil, err
	}
	return p.studies.Reader(ctx).Raw(`SELECT number FROM (
			SELECT number, ROW_NUMBER() OVER (PARTITION BY condition ORDER BY number) AS place
			FROM paraphrases WHERE study_id = ? AND condition IN ?) AS written
		WHERE place > (SELECT COALESCE(MAX(size), 0) FROM (
			SELECT COUNT(*) AS size FROM paraphrases WHERE study_id = ? AND condition NOT IN ? GROUP BY condition) AS sizes)`,
		studyID, generated, studyID, generated), err
}
