package judging

import (
	"context"

	"parascope/internal/store"
)

// Standing is a judge and how far they are.
type Standing struct {
	Judge
	Rated int `json:"rated"`
}

// Progress is how far a study's judging is.
type Progress struct {
	Paraphrases int        `json:"paraphrases"`
	RatedTwice  int        `json:"rated_twice" doc:"Paraphrases with two or more ratings, imported ones included"`
	Imported    int        `json:"imported_verdicts" doc:"Paraphrases whose consensus came with the study's file"`
	Disputes    int        `json:"disagreements" doc:"Those in the queue: every active judge has rated them"`
	Settled     int        `json:"settled"`
	HeldBack    int        `json:"held_back" gorm:"-" doc:"Generated paraphrases that wait to be mixed with people's, or for the close"`
	Judges      []Standing `json:"judges" gorm:"-"`
}

// Progress counts a study's ratings and disputes.
func (p *Panel) Progress(ctx context.Context, studyID string) (*Progress, error) {
	db, progress := p.studies.Reader(ctx), &Progress{}
	included, err := p.included(ctx, studyID, "p.number")
	if err != nil {
		return nil, err
	}
	judges, err := store.Count(db.Model(&Judge{}).Where("study_id = ?", studyID))
	if err == nil && judges > 0 {
		err = p.catchUp(ctx, studyID) // a new twin of a rated paraphrase is rated
	}
	if err != nil {
		return nil, err
	}
	if err := included(rowsOf(db, studyID)).Select(`COUNT(*) AS paraphrases,
		COUNT(DISTINCT ` + pair + `) FILTER (WHERE i.settled_at IS NOT NULL) AS settled,
		COUNT(*) FILTER (WHERE (SELECT COUNT(*) FROM ratings r WHERE r.study_id = p.study_id AND r.paraphrase = p.number) > 1)
			AS rated_twice,
		COUNT(*) FILTER (WHERE i.settled_at IS NULL AND p.correct + p.grammatical > 0) AS imported,
		COUNT(DISTINCT ` + pair + `) FILTER (WHERE ` + queued + `) AS disputes`).Find(progress).Error; err != nil {
		return nil, err
	}
	held, err := p.heldBack(ctx, studyID)
	if held != nil {
		err = db.Raw("SELECT COUNT(*) FROM (?) AS held", held).Scan(&progress.HeldBack).Error
	}
	if err != nil {
		return nil, err
	}
	progress.Judges = []Standing{}
	rated := included(rowsOf(db, studyID)).Select("COUNT(t.rated_at)").
		Joins("JOIN judge_turns t ON t.paraphrase = p.number").Where("t.judge_id = j.id")
	return progress, db.Table("judges j").Where("study_id = ?", studyID).Order("created_at").
		Select("j.*, (?) AS rated", rated).Find(&progress.Judges).Error
}

// Active counts the judges who are not revoked.
func (p *Progress) Active() (judges int) {
	for _, judge := range p.Judges {
		if judge.Active {
			judges++
		}
	}
	return judges
}

// Unfinished returns the active judges who have paraphrases left to rate.
func (p *Progress) Unfinished() (judges []Standing) {
	for _, judge := range p.Judges {
		if judge.Active && judge.Rated < p.Paraphrases {
			judges = append(judges, judge)
		}
	}
	return judges
}

// AllRated says whether every active judge has rated every paraphrase.
func (p *Panel) AllRated(ctx context.Context, studyID string) (bool, error) {
	if err := p.catchUp(ctx, studyID); err != nil {
		return false, err
	}
	included, err := p.included(ctx, studyID, "t.paraphrase")
	if err != nil {
		return false, err
	}
	db := p.studies.Reader(ctx)
	unrated := included(db.Table("judge_turns t")).Select("1").Where("t.judge_id = judges.id AND t.rated_at IS NULL")
	waiting, err := store.Count(db.Model(&Judge{}).Where("study_id = ? AND active AND EXISTS (?)", studyID, unrated))
	return waiting == 0, err
}
