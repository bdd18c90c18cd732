package judging

import "context"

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
	Judges      []Standing `json:"judges" gorm:"-"`
}

// Progress counts a study's ratings and disputes.
func (p *Panel) Progress(ctx context.Context, studyID string) (*Progress, error) {
	db, progress := p.studies.Reader(ctx), &Progress{}
	if _, err := p.studies.Find(ctx, studyID); err != nil {
		return nil, err
	}
	if err := rowsOf(db, studyID).Select(`COUNT(*) AS paraphrases, COUNT(i.settled_at) AS settled,
		COUNT(*) FILTER (WHERE (SELECT COUNT(*) FROM ratings r WHERE r.study_id = p.study_id AND r.paraphrase = p.number) > 1)
			AS rated_twice,
		COUNT(*) FILTER (WHERE i.settled_at IS NULL AND p.correct + p.grammatical > 0) AS imported,
		COUNT(*) FILTER (WHERE ` + queued + `) AS disputes`).Find(progress).Error; err != nil {
		return nil, err
	}
	progress.Judges = []Standing{}
	return progress, db.Table("judges j").Where("study_id = ?", studyID).Order("created_at").
		Select("j.*, (SELECT COUNT(rated_at) FROM judge_turns WHERE judge_id = j.id) AS rated").Find(&progress.Judges).Error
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
	var waiting int64
	err := p.studies.Reader(ctx).Model(&Judge{}).Where("study_id = ? AND active", studyID).
		Where("EXISTS (SELECT 1 FROM judge_turns WHERE judge_id = judges.id AND rated_at IS NULL)").Count(&waiting).Error
	return waiting == 0, err
}
