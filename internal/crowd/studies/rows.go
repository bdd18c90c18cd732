package studies

import (
	"time"

	"parascope/internal/crowd/studydata"
)

type conditionRow struct {
	StudyID  string
	Position int
	studydata.Condition
}

func (conditionRow) TableName() string { return "study_conditions" }

type paraphraseRow struct {
	StudyID                                                       string
	Number                                                        int
	Condition, Original, Prompt, Text, Answer, Worker, Submission string
	SubmittedAt                                                   *time.Time
	Seconds                                                       *float64
	Depth, Parent                                                 int
	studydata.Judgment
	Flags []string `gorm:"serializer:json"`
}

func (paraphraseRow) TableName() string { return "paraphrases" }

func rowOf(studyID string, number int, p *studydata.Paraphrase) paraphraseRow {
	row := paraphraseRow{
		StudyID: studyID, Number: number, Condition: p.Condition, Original: p.Original, Prompt: p.Prompt, Text: p.Text,
		Answer: p.Answer,
		Worker: p.Worker, Submission: p.Submission, Seconds: p.Seconds, Depth: p.Depth, Parent: p.Parent,
		Judgment: p.Consensus, Flags: p.Flags,
	}
	if p.SubmittedAt != nil {
		row.SubmittedAt = new(p.SubmittedAt.UTC())
	}
	return row
}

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
