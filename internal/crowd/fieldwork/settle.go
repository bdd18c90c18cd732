package fieldwork

import (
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
		}
		payees = append(payees, payee)
	}
	return payees
}

// settle saves what each worker is owed.
func settle(tx studies.Tx, d *design.Design) error {
	participants, err := findParticipants(tx.DB, tx.StudyID)
	if err != nil {
		return err
	}
	rows, err := tx.Load()
	if err != nil {
		return err
	}
	for _, payee := range payeesOf(d, participants, rows) {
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
