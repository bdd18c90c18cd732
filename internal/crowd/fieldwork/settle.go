package fieldwork

import (
	"context"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
)

// payeesOf returns what each worker who wrote is owed, or would be if the study closed now.
func payeesOf(d *design.Design, participants []Participant, rows *studydata.Study) []pay.Payee {
	earned, settled := map[string]pay.Earning{}, map[string]studydata.Stint{}
	for _, earning := range pay.Reckon(d.Terms(), rows.Paraphrases) {
		earned[earning.Worker] = earning
	}
	for _, stint := range rows.Stints {
		if stint.PayCents != nil && stint.BonusCents != nil {
			settled[stint.Worker] = stint
		}
	}
	challengers := map[string]bool{}
	for i := range rows.Paraphrases {
		if p := &rows.Paraphrases[i]; p.Challenge.Won() {
			challengers[p.Worker] = true
		}
	}
	payees := []pay.Payee{}
	for _, worker := range participants {
		earning, wrote := earned[worker.Worker]
		if !wrote {
			continue
		}
		payee := pay.Payee{
			Earning: earning, Assignment: worker.Assignment, Finished: worker.FinishedAt != nil, Seconds: worker.Seconds,
		}
		payee.PayCents = d.Pay.Earned(payee.Paraphrases)
		// What was saved at the close stands, so that erasing one worker changes no other's bonus.
		if stint, ok := settled[worker.Worker]; ok {
			payee.PayCents, payee.BonusCents = *stint.PayCents, *stint.BonusCents
			if d.Pay.BonusCents > 0 {
				payee.Rewarded = payee.BonusCents / d.Pay.BonusCents
			}
		} else {
			payee.Unsettled = challengers[worker.Worker]
		}
		payees = append(payees, payee)
	}
	return payees
}

// awaitingJudges counts the paraphrases whose bonus turns on a verdict that they lack.
func awaitingJudges(rows *studydata.Study) (count int) {
	for i := range rows.Paraphrases {
		if p := &rows.Paraphrases[i]; p.Challenge.Won() && p.Decided().Correct == studydata.Unjudged {
			count++
		}
	}
	return count
}

// SettleBonuses makes the bonuses for beating a model final, by the judges' verdicts as they stand.
func (f *Field) SettleBonuses(ctx context.Context, id string) error {
	return f.catalog.Change(ctx, id, func(tx studies.Tx) error {
		study, err := findStudy(tx.DB, id)
		if err != nil {
			return err
		}
		if study.State != Closed {
			return fault.Conflict.Errorf("the study is not closed, so more bonuses can be earned: close it first")
		}
		return settle(tx, study.Design, true)
	})
}

// settle saves what each worker is owed. Unless the judging is done, it leaves out those whose bonus depends on that.
func settle(tx studies.Tx, d *design.Design, judged bool) error {
	participants, err := findParticipants(tx.DB, tx.StudyID)
	if err != nil {
		return err
	}
	rows, err := tx.Load()
	if err != nil {
		return err
	}
	awaiting := awaitingJudges(rows)
	for _, payee := range payeesOf(d, participants, rows) {
		if payee.Unsettled && !judged {
			continue
		}
		if payee.Unsettled && awaiting > 0 {
			return fault.Conflict.Errorf("the judges have no verdict on %s that may earn a bonus: finish the judging, "+
				"and settle any tie", prose.Plural(awaiting, "paraphrase"))
		}
		stint := studydata.Stint{
			Condition: payee.Condition, Worker: payee.Worker, Seconds: &payee.Seconds,
			PayCents: &payee.PayCents, BonusCents: &payee.BonusCents,
		}
		if err := tx.SaveStint(stint); err != nil {
			return err
		}
	}
	return nil
}
