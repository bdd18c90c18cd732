package judging

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store"
)

// Desk is a judge's progress, with what they are to rate next.
type Desk struct {
	Rated int     `json:"rated"`
	Total int     `json:"total"`
	Next  []Item  `json:"items" doc:"The next ones to rate, in order"`
	Last  *Judged `json:"-"` // their latest rating, while it can be undone
}

func turnsOf(db *gorm.DB, judge *Judge) *gorm.DB {
	return db.Table("judge_turns t").Where("t.judge_id = ?", judge.ID).
		Joins("JOIN judging_items i ON i.study_id = t.study_id AND i.paraphrase = t.paraphrase").
		Joins("JOIN paraphrases p ON p.study_id = i.study_id AND p.number = i.paraphrase")
}

// ratedTurn is an item in a judge's list, with any rating that they gave it.
type ratedTurn struct {
	Judged
	Paraphrase int
	Final      bool
}

func ratedTurnsOf(db *gorm.DB, judge *Judge) *gorm.DB {
	return turnsOf(db, judge).Select(itemColumns+", t.paraphrase, t.final, r.correct, r.grammatical").
		Joins("LEFT JOIN ratings r ON r.study_id = t.study_id AND r.paraphrase = t.paraphrase AND r.judge = ?", judge.Name)
}

// Desk returns a judge's progress and up to limit items that they have yet to rate.
func (p *Panel) Desk(ctx context.Context, judge *Judge, limit int) (*Desk, error) {
	if err := p.catchUp(ctx, judge.StudyID); err != nil {
		return nil, err
	}
	included, err := p.included(ctx, judge.StudyID, "t.paraphrase")
	if err != nil {
		return nil, err
	}
	db, desk := p.studies.Reader(ctx), &Desk{Next: []Item{}}
	if err := included(db.Table("judge_turns t")).Where("judge_id = ?", judge.ID).Select("COUNT(rated_at), COUNT(*)").
		Row().Scan(&desk.Rated, &desk.Total); err != nil {
		return nil, err
	}
	if err := included(turnsOf(db, judge)).Select(itemColumns).Where("t.rated_at IS NULL").Order("t.batch, t.lot").
		Limit(limit).Find(&desk.Next).Error; err != nil {
		return nil, err
	}
	shown := map[[2]string]bool{}
	desk.Next = slices.DeleteFunc(desk.Next, func(item Item) bool {
		twin := shown[[2]string{item.Original, item.Text}]
		shown[[2]string{item.Original, item.Text}] = true
		return twin
	})
	last, err := store.Take[ratedTurn](included(ratedTurnsOf(db, judge)).
		Where("t.rated_at IS NOT NULL AND r.judge IS NOT NULL").Order("t.rated_at DESC"), nil)
	if last != nil && !last.Final {
		desk.Last = &last.Judged
	}
	return desk, err
}

// Rate records a judge's rating of an item and its twins, in place of their earlier one if that is not final.
func (p *Panel) Rate(ctx context.Context, judge *Judge, handle string, rating studydata.Judgment) error {
	if rating.Correct == studydata.Unjudged || rating.Grammatical == studydata.Unjudged {
		return fault.Invalid.Errorf("a rating says both whether the paraphrase is correct and whether it is grammatical")
	}
	return p.setRating(ctx, judge, handle, rating)
}

// Unrate takes back a rating that is not final.
func (p *Panel) Unrate(ctx context.Context, judge *Judge, handle string) error {
	return p.setRating(ctx, judge, handle, studydata.Judgment{})
}

// setRating can be repeated, as after a dropped connection, and changes nothing the second time.
func (p *Panel) setRating(ctx context.Context, judge *Judge, handle string, rating studydata.Judgment) error {
	return p.studies.Change(ctx, judge.StudyID, func(tx studies.Tx) error {
		turn, err := store.Take[ratedTurn](ratedTurnsOf(tx.DB, judge).Where("i.handle = ?", handle), errNoItem)
		switch {
		case err != nil:
			return err
		case turn.Judgment == rating:
			return nil
		case turn.Final:
			return fault.Conflict.Errorf("your rating of that paraphrase has been compared with the other judges', " +
				"so it is final")
		}

		var ratedAt *time.Time
		if rating != (studydata.Judgment{}) {
			ratedAt = new(store.Now())
		}
		var numbers []int
		if err := tx.DB.Raw("UPDATE judge_turns SET rated_at = ? WHERE judge_id = ? AND NOT final AND paraphrase IN (?) "+
			"RETURNING paraphrase", ratedAt, judge.ID, twinsOf(tx.DB, judge.StudyID, turn.Paraphrase)).
			Scan(&numbers).Error; err != nil {
			return err
		}
		if ratedAt == nil {
			return tx.DB.Exec("DELETE FROM ratings WHERE study_id = ? AND paraphrase IN ? AND judge = ?", judge.StudyID,
				numbers, judge.Name).Error
		}
		for _, number := range numbers {
			if err := tx.SaveRating(number, studydata.Rating{Judge: judge.Name, Judgment: rating}); err != nil {
				return err
			}
		}
		return nil
	})
}
