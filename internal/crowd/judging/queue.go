package judging

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"parascope/internal/crowd/studydata"
	"parascope/internal/store"
)

// Votes are the first ratings on one question.
type Votes struct {
	Yes      int   `json:"yes"`
	No       int   `json:"no"`
	Imported *bool `json:"imported,omitempty" doc:"The verdict that came with the study's file"`
	Disputed bool  `json:"disputed"`
}

// ImportedWord is "yes" or "no", and empty where the file gave no verdict.
func (v Votes) ImportedWord() string {
	if v.Imported == nil {
		return ""
	}
	return map[bool]string{true: "yes", false: "no"}[*v.Imported]
}

// Dispute is an item on which the judges differ.
type Dispute struct {
	Item
	Correct     Votes `json:"correct"`
	Grammatical Votes `json:"grammatical"`

	number int // the paraphrase's
}

// disputed is SQL on paraphrases p. Without a recorded verdict, any two ratings may differ. A verdict that came
// with a file has already settled that file's ratings, so only a judge here can dispute it.
func disputed(question string) string {
	return strings.ReplaceAll(`(CASE WHEN p.QUESTION = 0
		THEN (SELECT MIN(r.QUESTION) < MAX(r.QUESTION) FROM ratings r
			WHERE r.study_id = p.study_id AND r.paraphrase = p.number AND r.QUESTION <> 0) IS TRUE
		ELSE EXISTS (SELECT 1 FROM ratings r JOIN judges j ON j.study_id = r.study_id AND j.name = r.judge
			WHERE r.study_id = p.study_id AND r.paraphrase = p.number AND r.QUESTION <> p.QUESTION) END)`, "QUESTION", question)
}

// awaited is SQL on paraphrases p: an active judge has yet to rate it, and must not learn what the others said.
const awaited = `EXISTS (SELECT 1 FROM judges j WHERE j.study_id = p.study_id AND j.active AND NOT EXISTS (
	SELECT 1 FROM ratings r WHERE r.study_id = p.study_id AND r.paraphrase = p.number AND r.judge = j.name))`

var queued = "i.settled_at IS NULL AND (" + disputed("correct") + " OR " + disputed("grammatical") +
	") AND NOT " + awaited

// rowsOf selects a study's paraphrases p, with their items i where they have been dealt.
func rowsOf(db *gorm.DB, studyID string) *gorm.DB {
	return db.Table("paraphrases p").Where("p.study_id = ?", studyID).
		Joins("LEFT JOIN judging_items i ON i.study_id = p.study_id AND i.paraphrase = p.number")
}

// Queue is a part of a study's open disputes.
type Queue struct {
	Total    int       `json:"total"`
	Disputes []Dispute `json:"disagreements"`
	Next     string    `json:"next,omitempty" doc:"The item to ask from for more. The queue is a ring"`
}

// Queue returns up to limit disputes, starting at the item from, or at the place that it had. The ratings of those
// returned become final, since whoever sees them could otherwise change theirs to agree.
func (p *Panel) Queue(ctx context.Context, studyID, from string, limit int) (*Queue, error) {
	included, err := p.included(ctx, studyID, "p.number")
	if err != nil {
		return nil, err
	}
	if err := p.catchUp(ctx, studyID); err != nil {
		return nil, err
	}
	var ring []string
	if err := included(rowsOf(p.studies.Reader(ctx), studyID)).
		Where("i.handle = ? OR (i.handle IS NOT NULL AND "+queued+")", from).Group("i.batch, p.original, p.text").
		Select("MIN(i.handle)").Order("i.batch, MIN(i.handle)").Scan(&ring).Error; err != nil {
		return nil, err
	}
	start := max(slices.Index(ring, from), 0)
	ring = slices.Concat(ring[start:], ring[:start])

	queue := &Queue{Total: len(ring), Disputes: []Dispute{}}
	return queue, p.studies.Write(ctx, func(tx *gorm.DB) error {
		for _, handle := range ring {
			if len(queue.Disputes) == limit {
				queue.Next = handle
				break
			}
			dispute, err := findDispute(tx, studyID, handle)
			if err != nil {
				return err
			}
			if dispute == nil {
				queue.Total--
				continue
			}
			queue.Disputes = append(queue.Disputes, *dispute)
			if err := makeFinal(tx, studyID, dispute.number); err != nil {
				return err
			}
		}
		return nil
	})
}

func makeFinal(tx *gorm.DB, studyID string, number int) error {
	return tx.Exec("UPDATE judge_turns SET final = TRUE WHERE study_id = ? AND paraphrase IN (?) "+
		"AND rated_at IS NOT NULL AND NOT final", studyID, twinsOf(tx, studyID, number)).Error
}

// findDispute returns nil for an item that is not in the queue.
func findDispute(db *gorm.DB, studyID, handle string) (*Dispute, error) {
	type disputeRow struct {
		Judged
		Number                               int
		CorrectDisputed, GrammaticalDisputed bool
	}
	row, err := store.Take[disputeRow](rowsOf(db, studyID).Where("i.handle = ?", handle).Where(queued).
		Select(itemColumns+", p.number, p.correct, p.grammatical, "+
			disputed("correct")+" AS correct_disputed, "+disputed("grammatical")+" AS grammatical_disputed"), nil)
	if row == nil {
		return nil, err
	}
	var ratings []studydata.Rating
	err = db.Table("ratings").Where("study_id = ? AND paraphrase = ?", studyID, row.Number).Find(&ratings).Error
	correct, grammatical := studydata.Votes(ratings)
	return &Dispute{
		row.Item, votesOf(correct, row.Correct, row.CorrectDisputed),
		votesOf(grammatical, row.Grammatical, row.GrammaticalDisputed), row.Number,
	}, err
}

func votesOf(ratings studydata.Tally, imported studydata.Verdict, disputed bool) Votes {
	return Votes{ratings[studydata.Yes], ratings[studydata.No], imported.Answer(), disputed}
}
