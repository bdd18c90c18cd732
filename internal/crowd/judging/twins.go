package judging

import (
	"gorm.io/gorm"

	"parascope/internal/crowd/studies"
)

// Twins are paraphrases that a judge could not tell apart: the same text for the same original. They are shown once,
// and what is said of one holds for all, or chance could give them opposite labels in two conditions.

// pair is SQL on paraphrases p, and is equal for twins.
const pair = "CAST(LENGTH(p.original) AS TEXT) || ':' || p.original || p.text"

// twinsOf selects the numbers of a paraphrase and its twins.
func twinsOf(db *gorm.DB, studyID string, number int) *gorm.DB {
	return db.Raw(`SELECT twin.number FROM paraphrases own JOIN paraphrases twin
		ON twin.study_id = own.study_id AND twin.text = own.text AND twin.original = own.original
		WHERE own.study_id = ? AND own.number = ?`, studyID, number)
}

// inherit gives each paraphrase from the number first on all that has been said here of an earlier twin.
func inherit(tx studies.Tx, first int) error {
	var rows []struct {
		Number         int
		Original, Text string
	}
	err := tx.DB.Table("paraphrases").Where("study_id = ?", tx.StudyID).Select("number, original, text").Order("number").
		Find(&rows).Error
	if err != nil {
		return err
	}
	earlier := map[[2]string]int{}
	for _, row := range rows {
		key := [2]string{row.Original, row.Text}
		if row.Number < first {
			earlier[key] = row.Number
		} else if twin, found := earlier[key]; found {
			for _, statement := range inheritance {
				names := map[string]any{"study": tx.StudyID, "twin": twin, "late": row.Number}
				if err := tx.DB.Exec(statement, names).Error; err != nil {
					return err
				}
			}
		}
	}
	return nil
}

var inheritance = []string{
	`INSERT INTO ratings (study_id, paraphrase, place, judge, correct, grammatical)
		SELECT r.study_id, p.number, r.place + (SELECT COALESCE(MAX(place) + 1, 0) FROM ratings
			WHERE study_id = @study AND paraphrase = @late), r.judge, r.correct, r.grammatical
		FROM ratings r JOIN judges j ON j.study_id = r.study_id AND j.name = r.judge
		JOIN paraphrases p ON p.study_id = r.study_id AND p.number = @late
		WHERE r.study_id = @study AND r.paraphrase = @twin`,
	`UPDATE judge_turns SET rated_at = twin.rated_at, final = twin.final FROM judge_turns twin
		WHERE twin.study_id = @study AND twin.paraphrase = @twin
		AND judge_turns.judge_id = twin.judge_id AND judge_turns.paraphrase = @late`,
	`UPDATE judging_items SET settled_at = twin.settled_at, settled_by = twin.settled_by,
		was_correct = p.correct, was_grammatical = p.grammatical FROM judging_items twin, paraphrases p
		WHERE twin.study_id = @study AND twin.paraphrase = @twin AND p.study_id = @study AND p.number = @late
		AND judging_items.study_id = @study AND judging_items.paraphrase = @late`,
	`UPDATE paraphrases SET correct = twin.correct, grammatical = twin.grammatical FROM paraphrases twin, judging_items i
		WHERE twin.study_id = @study AND twin.number = @twin AND i.study_id = @study AND i.paraphrase = @twin
		AND i.settled_at IS NOT NULL AND paraphrases.study_id = @study AND paraphrases.number = @late`,
}
