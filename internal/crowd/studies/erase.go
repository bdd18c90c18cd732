package studies

import (
	"context"
	"database/sql"

	"gorm.io/gorm"

	"parascope/internal/crowd/studydata"
)

// Traces counts what a study holds of one worker.
type Traces struct {
	Paraphrases int `json:"paraphrases" doc:"With their judgments"`
	Prompts     int `json:"prompts" doc:"Other workers' paraphrases that had one of these as their prompt. They stay, without that prompt"`
	Ratings     int `json:"ratings" doc:"Those that the worker gave, in an imported batch of judgments"`
	Stints      int `json:"stints" doc:"Records of time and pay"`
}

// Each selects one kind of trace, given @study and @worker.
const (
	ownRows = "study_id = @study AND worker = @worker"
	// A file may give a chain's prompt with no way to link it, so the text counts too.
	promptedRows = `study_id = @study AND worker <> @worker AND (
		parent IN (SELECT number FROM paraphrases WHERE ` + ownRows + `)
		OR (parent = 0 AND prompt <> original AND prompt IN (SELECT text FROM paraphrases WHERE ` + ownRows + `)))`
	// A judge who was invited here is somebody else, even under the same name.
	ownRatings = "study_id = @study AND judge = @worker AND judge NOT IN (SELECT name FROM judges WHERE study_id = @study)"
)

// FindTraces counts what EraseWorker would remove.
func FindTraces(db *gorm.DB, id, worker string) (traces Traces, err error) {
	err = db.Raw(`SELECT (SELECT COUNT(*) FROM paraphrases WHERE `+ownRows+`) AS paraphrases,
		(SELECT COUNT(*) FROM paraphrases WHERE `+promptedRows+`) AS prompts,
		(SELECT COUNT(*) FROM ratings WHERE `+ownRatings+`) AS ratings,
		(SELECT COUNT(*) FROM stints WHERE `+ownRows+`) AS stints`,
		sql.Named("study", id), sql.Named("worker", worker)).Scan(&traces).Error
	return traces, err
}

// EraseWorker removes a worker's rows, which leaves gaps among the numbers. Models' estimates go too,
// and can be made again.
func (tx Tx) EraseWorker(worker string) error {
	for _, statement := range []string{
		"UPDATE paraphrases SET prompt = @erased, parent = 0 WHERE " + promptedRows,
		"DELETE FROM paraphrases WHERE " + ownRows,
		"DELETE FROM ratings WHERE " + ownRatings,
		"DELETE FROM stints WHERE " + ownRows,
		"DELETE FROM study_estimates WHERE study_id = @study",
	} {
		if err := tx.DB.Exec(statement, sql.Named("study", tx.StudyID), sql.Named("worker", worker),
			sql.Named("erased", studydata.ErasedPrompt)).Error; err != nil {
			return err
		}
	}
	return Exclusions{Include: []string{worker}}.apply(tx)
}

// Wipe drops what memory and the database's files still hold of a study's erased rows. It says whether the files were
// written anew.
func (c *Catalog) Wipe(ctx context.Context, id string) (bool, error) {
	c.forget(id)
	return c.store.Wipe(context.WithoutCancel(ctx))
}
