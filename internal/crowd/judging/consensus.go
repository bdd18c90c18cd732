package judging

import (
	"context"

	"gorm.io/gorm"

	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store"
)

// Settlement is a consensus that was recorded here.
type Settlement struct {
	Judged
	SettledBy string // a judge's name or an account's, which is empty on a server without accounts
}

type itemState struct {
	studydata.Judgment
	Number                     int
	Settled                    bool
	SettledBy                  string
	WasCorrect, WasGrammatical studydata.Verdict
}

const stateColumns = `p.number, p.correct, p.grammatical, i.settled_at IS NOT NULL AS settled, i.settled_by,
	i.was_correct, i.was_grammatical`

func stateOf(tx *gorm.DB, studyID, handle string) (*itemState, error) {
	return store.Take[itemState](rowsOf(tx, studyID).Where("i.handle = ?", handle).Select(stateColumns), errNoItem)
}

// eachTwin works on an item and on those of its twins that are settled if it is, and open if it is.
func eachTwin(tx studies.Tx, item *itemState, work func(itemState) error) error {
	var twins []itemState
	if err := rowsOf(tx.DB, tx.StudyID).Where("i.paraphrase IN (?)", twinsOf(tx.DB, tx.StudyID, item.Number)).
		Select(stateColumns).Find(&twins).Error; err != nil {
		return err
	}
	for _, twin := range twins {
		if twin.Settled == item.Settled {
			if err := work(twin); err != nil {
				return err
			}
		}
	}
	return nil
}

// Settle records the consensus on a dispute, and leaves the ratings as they are. It must answer each question in
// dispute; one that it leaves Unjudged keeps its verdict.
func (p *Panel) Settle(ctx context.Context, studyID, handle, by string, agreed studydata.Judgment) error {
	return p.studies.Change(ctx, studyID, func(tx studies.Tx) error {
		state, err := stateOf(tx.DB, studyID, handle)
		if err != nil {
			return err
		}
		consensus := agreed.Or(state.Judgment)
		if state.Settled && consensus == state.Judgment {
			return nil
		}
		dispute, err := findDispute(tx.DB, studyID, handle)
		switch {
		case err != nil:
			return err
		case state.Settled:
			return fault.Conflict.Errorf("that disagreement has already been settled the other way, " +
				"so your answer was not recorded")
		case dispute == nil:
			return fault.Conflict.Errorf("that paraphrase is not in the queue: its judges agree, " +
				"or one of them has yet to rate it")
		case dispute.Correct.Disputed && agreed.Correct == studydata.Unjudged:
			return fault.Invalid.Errorf("the judges differ on whether it is correct, so the consensus must say")
		case dispute.Grammatical.Disputed && agreed.Grammatical == studydata.Unjudged:
			return fault.Invalid.Errorf("the judges differ on whether it is grammatical, so the consensus must say")
		}
		if err := makeFinal(tx.DB, studyID, state.Number); err != nil {
			return err
		}
		return eachTwin(tx, state, func(twin itemState) error {
			if err := tx.DB.Exec("UPDATE judging_items SET settled_at = ?, settled_by = ?, was_correct = ?, "+
				"was_grammatical = ? WHERE study_id = ? AND paraphrase = ?",
				store.Now(), by, twin.Correct, twin.Grammatical, studyID, twin.Number).Error; err != nil {
				return err
			}
			return tx.SetConsensus(twin.Number, consensus.Or(twin.Judgment))
		})
	})
}

// Reopen takes a consensus back. With only set, it must be one that this name recorded.
func (p *Panel) Reopen(ctx context.Context, studyID, handle string, only *string) error {
	return p.studies.Change(ctx, studyID, func(tx studies.Tx) error {
		state, err := stateOf(tx.DB, studyID, handle)
		if err != nil || !state.Settled {
			return err
		}
		if only != nil && *only != state.SettledBy {
			return fault.Conflict.Errorf("somebody else recorded that consensus: ask the study's team to reopen it")
		}
		return eachTwin(tx, state, func(twin itemState) error {
			if err := tx.DB.Exec("UPDATE judging_items SET settled_at = NULL, settled_by = '' "+
				"WHERE study_id = ? AND paraphrase = ?", studyID, twin.Number).Error; err != nil {
				return err
			}
			return tx.SetConsensus(twin.Number, studydata.Judgment{Correct: twin.WasCorrect, Grammatical: twin.WasGrammatical})
		})
	})
}

// Settlements returns a page of them, the newest first. With only set, they are those that this name recorded.
func (p *Panel) Settlements(
	ctx context.Context, studyID string, only *string, offset, limit int,
) (page []Settlement, err error) {
	included, err := p.included(ctx, studyID, "p.number")
	if err != nil {
		return nil, err
	}
	query := included(rowsOf(p.studies.Reader(ctx), studyID)).Where("i.settled_at IS NOT NULL")
	if only != nil {
		query = query.Where("i.settled_by = ?", *only)
	}
	const shared = "p.original, p.text, p.correct, p.grammatical, i.settled_by" // by twins
	err = query.Select("MIN(i.handle) AS handle, " + shared).Group(shared).Order("MAX(i.settled_at) DESC").Offset(offset).
		Limit(limit).Find(&page).Error
	return page, err
}
