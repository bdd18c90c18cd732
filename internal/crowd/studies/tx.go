package studies

import (
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studydata"
)

// rowsPerInsert keeps a statement far below any database's limit on parameters.
const rowsPerInsert = 500

// Tx changes one study inside a transaction.
type Tx struct {
	// DB is the transaction itself, for the tables of packages that build on studies.
	DB      *gorm.DB
	StudyID string
}

type conditionRow struct {
	StudyID  string
	Position int
	studydata.Condition
}

type paraphraseRow struct {
	StudyID string
	studydata.Paraphrase
}

type ratingRow struct {
	StudyID           string
	Paraphrase, Place int
	studydata.Rating
}

type stintRow struct {
	StudyID string
	studydata.Stint
}

// Study returns the record as it stands in this transaction.
func (tx Tx) Study() (*Study, error) { return find(tx.DB, tx.StudyID) }

// SetConditions replaces the study's conditions. If the baseline is not among them, the first takes its place.
func (tx Tx) SetConditions(conditions []studydata.Condition) error {
	err := tx.DB.Exec("DELETE FROM study_conditions WHERE study_id = ?", tx.StudyID).Error
	if err != nil || len(conditions) == 0 {
		return err
	}
	rows := make([]conditionRow, len(conditions))
	for i, condition := range conditions {
		rows[i] = conditionRow{tx.StudyID, i, condition}
	}
	if err := tx.insert("study_conditions", rows); errors.Is(err, gorm.ErrDuplicatedKey) {
		return fault.Invalid.Errorf("two conditions have the same name: give each its own")
	} else if err != nil {
		return err
	}
	return tx.DB.Exec(`UPDATE studies SET baseline = ?
		WHERE id = ? AND baseline NOT IN (SELECT name FROM study_conditions WHERE study_id = ?)`,
		conditions[0].Name, tx.StudyID, tx.StudyID).Error
}

func (tx Tx) insert(table string, rows any) error {
	return tx.DB.Table(table).CreateInBatches(rows, rowsPerInsert).Error
}

// AppendParaphrases stores paraphrases, with their ratings, under the study's next numbers, and returns those.
// Their own Number is not looked at.
func (tx Tx) AppendParaphrases(paraphrases ...studydata.Paraphrase) ([]int, error) {
	var last int
	if err := tx.DB.Raw("SELECT last_number FROM studies WHERE id = ?", tx.StudyID).Scan(&last).Error; err != nil {
		return nil, err
	}
	numbers := make([]int, 0, len(paraphrases))
	for batch := range slices.Chunk(paraphrases, rowsPerInsert) {
		var ratings []ratingRow
		rows := make([]paraphraseRow, len(batch))
		for i, p := range batch {
			last++
			p.Number = last
			if p.SubmittedAt != nil {
				p.SubmittedAt = new(p.SubmittedAt.UTC())
			}
			rows[i], numbers = paraphraseRow{tx.StudyID, p}, append(numbers, last)
			for place, rating := range p.Ratings {
				ratings = append(ratings, ratingRow{tx.StudyID, last, place, rating})
			}
		}
		if err := tx.insert("paraphrases", rows); err != nil {
			return nil, err
		}
		if err := tx.insert("ratings", ratings); err != nil {
			return nil, err
		}
	}
	return numbers, tx.DB.Exec("UPDATE studies SET last_number = ? WHERE id = ?", last, tx.StudyID).Error
}

// SaveRating adds a judge's rating of a paraphrase, in place of any earlier one by that judge.
// A rating without a judge is always added.
func (tx Tx) SaveRating(number int, rating studydata.Rating) error {
	if rating.Judge != "" {
		replaced := tx.DB.Exec(
			"UPDATE ratings SET correct = ?, grammatical = ? WHERE study_id = ? AND paraphrase = ? AND judge = ?",
			rating.Correct, rating.Grammatical, tx.StudyID, number, rating.Judge)
		if replaced.Error != nil || replaced.RowsAffected > 0 {
			return replaced.Error
		}
	}
	err := tx.DB.Exec(`INSERT INTO ratings (study_id, paraphrase, place, judge, correct, grammatical)
		VALUES (?, ?, (SELECT COALESCE(MAX(place) + 1, 0) FROM ratings WHERE study_id = ? AND paraphrase = ?), ?, ?, ?)`,
		tx.StudyID, number, tx.StudyID, number, rating.Judge, rating.Correct, rating.Grammatical).Error
	if errors.Is(err, gorm.ErrForeignKeyViolated) {
		return noParaphrase(number)
	}
	return err
}

// SetConsensus records both verdicts on a paraphrase. Unjudged leaves a verdict to the majority of the ratings.
func (tx Tx) SetConsensus(number int, consensus studydata.Judgment) error {
	set := tx.DB.Exec("UPDATE paraphrases SET correct = ?, grammatical = ? WHERE study_id = ? AND number = ?",
		consensus.Correct, consensus.Grammatical, tx.StudyID, number)
	if set.Error == nil && set.RowsAffected == 0 {
		return noParaphrase(number)
	}
	return set.Error
}

func noParaphrase(number int) error {
	return fault.NotFound.Errorf("the study has no paraphrase numbered %d", number)
}

// SaveStint stores a worker's part in a condition, in place of what was known of it.
func (tx Tx) SaveStint(stint studydata.Stint) error {
	return tx.DB.Table("stints").Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "study_id"}, {Name: "condition"}, {Name: "worker"}},
		DoUpdates: clause.AssignmentColumns([]string{"seconds", "pay_cents", "bonus_cents"}),
	}).Create(&stintRow{tx.StudyID, stint}).Error
}

// Fill stores all the rows of a study that has none yet.
func (tx Tx) Fill(rows *studydata.Study) error {
	if err := tx.SetConditions(rows.Conditions); err != nil {
		return err
	}
	if _, err := tx.AppendParaphrases(rows.Paraphrases...); err != nil {
		return err
	}
	stints := make([]stintRow, len(rows.Stints))
	for i, stint := range rows.Stints {
		stints[i] = stintRow{tx.StudyID, stint}
	}
	return tx.insert("stints", stints)
}
