package studies

import (
	"parascope/internal/crowd/studydata"
)

type conditionRow struct {
	StudyID  string
	Position int
	studydata.Condition
}

func (conditionRow) TableName() string { return "study_conditions" }

type paraphraseRow struct {
	StudyID string
	studydata.Paraphrase
}

func (paraphraseRow) TableName() string { return "paraphrases" }

type ratingRow struct {
	StudyID           string
	Paraphrase, Place int
	studydata.Rating
}

func (ratingRow) TableName() string { return "ratings" }

type stintRow struct {
	StudyID string
	studydata.Stint
}

func (stintRow) TableName() string { return "stints" }
