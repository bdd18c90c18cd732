package fieldwork

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"parascope/internal/crowd/design"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
	"parascope/internal/store"
)

// Desk is a worker with their task and their current prompt.
type Desk struct {
	Study       *Study
	Participant *Participant
	Condition   design.Condition
	Lease       *Lease // nil when there is nothing to answer
	// Previous is how the worker's last answer fared against the model to beat. Only Resume fills it in.
	Previous []Played
}

// Original returns the sentence that the lease's prompt stands for.
func (d *Desk) Original() string { return d.Condition.Material.Prompts[d.Lease.Prompt].Text }

// Resume returns the desk of the worker with this token. It has a lease unless they have finished.
func (f *Field) Resume(ctx context.Context, study *Study, token string) (*Desk, error) {
	desk, err := findDesk(f.catalog.Reader(ctx), study, token)
	if err != nil {
		return nil, err
	}
	if held := desk.Lease != nil && desk.Lease.ExpiresAt.After(f.Now()); !held && desk.Participant.FinishedAt == nil &&
		study.State != Closed {
		err = f.changeDesk(ctx, study.ID, token, func(tx studies.Tx, current *Desk) error {
			desk = current
			if err := f.advance(tx.DB, desk); err != nil {
				return err
			}
			return desk.saveStint(tx)
		})
	}
	if err == nil && desk.Condition.Opponent != nil {
		err = desk.recallVerdicts(f.catalog.Reader(ctx))
	}
	switch {
	case err != nil:
		return nil, err
	case desk.Lease != nil || desk.Participant.FinishedAt != nil:
		return desk, nil
	case desk.Study.State == Closed:
		return nil, IsClosed
	}
	return nil, Lapsed
}

func findDesk(db *gorm.DB, study *Study, token string) (desk *Desk, err error) {
	desk = &Desk{Study: study}
	if desk.Participant, err = store.Take[Participant](db.Where("study_id = ? AND token = ?", study.ID, token),
		UnknownLink); err != nil {
		return nil, err
	}
	desk.Condition, _ = study.Design.Condition(desk.Participant.Condition)
	desk.Lease, err = store.Take[Lease](db.Where("study_id = ? AND worker = ? AND answered_at IS NULL", study.ID,
		desk.Participant.Worker), nil)
	return desk, err
}

// changeDesk reads the study again inside the transaction, since it may have been closed or extended meanwhile.
func (f *Field) changeDesk(ctx context.Context, id, token string, work func(studies.Tx, *Desk) error) error {
	return f.catalog.Change(ctx, id, func(tx studies.Tx) error {
		study, err := findStudy(tx.DB, id)
		if err != nil {
			return err
		}
		desk, err := findDesk(tx.DB, study, token)
		if err != nil {
			return err
		}
		return work(tx, desk)
	})
}

// counted selects the leases that count against the quota. One that has been tried holds an answer, and never lapses.
func counted(db *gorm.DB, id string, now time.Time) *gorm.DB {
	return db.Model(&Lease{}).Where("study_id = ? AND (answered_at IS NOT NULL OR tries > 0 OR expires_at > ?)", id, now)
}

// live selects the leases that are being worked on.
func live(db *gorm.DB, id string, now time.Time) *gorm.DB {
	return db.Model(&Lease{}).Where("study_id = ? AND answered_at IS NULL AND expires_at > ?", id, now)
}

// holds says whether the desk's lease can still be answered. One that has expired can, until others need its place.
func (d *Desk) holds(db *gorm.DB, now time.Time) (bool, error) {
	others, err := store.Count(counted(db, d.Study.ID, now).
		Where("condition = ? AND prompt = ? AND id <> ?", d.Lease.Condition, d.Lease.Prompt, d.Lease.ID))
	return others < d.Condition.Turns, err
}

// advance gives the desk a lease that holds. Where there is none to give, a worker who has
// answered anything is finished.
func (f *Field) advance(tx *gorm.DB, desk *Desk) (err error) {
	p, now := desk.Participant, f.Now()
	if p.FinishedAt != nil || desk.Study.State == Closed {
		return nil
	}
	if lease := desk.Lease; lease != nil {
		if lease.ExpiresAt.After(now) {
			return nil
		}
		if holds, err := desk.holds(tx, now); err != nil {
			return err
		} else if holds { // the time away is not time at work
			lease.LeasedAt, lease.ExpiresAt = now, now.Add(desk.Study.Design.Lease())
			return tx.Save(lease).Error
		}
		if err := tx.Delete(lease).Error; err != nil {
			return err
		}
	}
	if desk.Lease, err = f.nextLease(tx, desk, now); err != nil {
		return err
	}
	if desk.Lease != nil {
		return tx.Create(desk.Lease).Error
	}
	if p.Answered == 0 {
		return nil
	}
	p.FinishedAt = &now
	return tx.Save(p).Error
}

// nextLease draws among the prompts, new to this worker, that have been given out least. It returns
// nil if there is none.
func (f *Field) nextLease(tx *gorm.DB, desk *Desk, now time.Time) (*Lease, error) {
	p, condition := desk.Participant, desk.Condition
	if p.Answered >= condition.Workload() {
		return nil, nil
	}
	var tallies []struct{ Prompt, Turns, Own int }
	err := counted(tx, p.StudyID, now).Where("condition = ?", p.Condition).Group("prompt").
		Select("prompt, COUNT(*) AS turns, SUM(CASE WHEN worker = ? THEN 1 ELSE 0 END) AS own", p.Worker).Scan(&tallies).Error
	if err != nil {
		return nil, err
	}
	given := make([]int, len(condition.Material.Prompts))
	for _, tally := range tallies {
		if given[tally.Prompt] = tally.Turns; tally.Own > 0 {
			given[tally.Prompt] = condition.Turns
		}
	}
	least := slices.Min(given)
	if least >= condition.Turns {
		return nil, nil
	}
	var choices []int
	for prompt, turns := range given {
		if turns == least {
			choices = append(choices, prompt)
		}
	}

	prompt := choices[f.Pick(len(choices))]
	lease := &Lease{
		ID: store.NewID(), StudyID: p.StudyID, Worker: p.Worker, Position: p.Answered + 1, Condition: p.Condition,
		Prompt: prompt, Shown: condition.Material.Prompts[prompt].Text, Depth: 1,
		LeasedAt: now, ExpiresAt: now.Add(desk.Study.Design.Lease()),
	}
	if !condition.Chain && condition.Taboo == 0 {
		return lease, nil
	}
	earlier, err := answersTo(tx, p.StudyID, "leases.condition = ? AND leases.prompt = ?", p.Condition, prompt)
	lease.follow(condition, earlier, f.Pick)
	return lease, err
}

// written is a stored paraphrase.
type written struct {
	Number, Depth int
	Text          string
	Challenge     studydata.Challenge
}

// answersTo returns the paraphrases that answer some of a study's leases, in the order that they came.
func answersTo(db *gorm.DB, id, where string, args ...any) (all []written, err error) {
	err = db.Table("leases").Select("p.number, p.depth, p.text, p.challenge").
		Joins("JOIN paraphrases p ON p.study_id = leases.study_id AND p.number BETWEEN leases.first_number AND "+
			"leases.last_number").
		Where("leases.study_id = ?", id).Where(where, args...).Order("p.number").Scan(&all).Error
	return all, err
}

// follow fits a lease to the earlier paraphrases of its original.
func (lease *Lease) follow(condition design.Condition, earlier []written, pick func(int) int) {
	if condition.Taboo > 0 {
		texts := make([]string, len(earlier))
		for i := range earlier {
			texts[i] = earlier[i].Text
		}
		lease.Taboo = design.TabooWords(lease.Shown, texts, condition.Taboo)
	}
	if condition.Chain {
		lease.chain(earlier, pick)
	}
}

// chain replaces a lease's original with a random one of its deepest paraphrases, passing over those that say what was
// said before.
func (lease *Lease) chain(tree []written, pick func(int) int) {
	deepest, said := []written{{Text: lease.Shown}}, map[string]bool{studydata.Fold(lease.Shown): true}
	for _, node := range tree {
		folded := studydata.Fold(node.Text)
		switch {
		case said[folded]:
		case node.Depth > deepest[0].Depth:
			deepest = []written{node}
		case node.Depth == deepest[0].Depth:
			deepest = append(deepest, node)
		}
		said[folded] = true
	}
	parent := deepest[pick(len(deepest))]
	lease.Shown, lease.Parent, lease.Depth = parent.Text, parent.Number, parent.Depth+1
}
