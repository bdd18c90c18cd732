package fieldwork

import (
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/studies"
	"parascope/internal/crowd/studydata"
)

// stints returns what each worker would be paid if the study closed now.
func stints(d *design.Design, participants []Participant, paraphrases []studydata.Paraphrase) (all []studydata.Stint) {
	earnings := map[string]pay.Earning{}
	for _, earning := range pay.Reckon(d.Terms(), paraphrases) {
		earnings[earning.Worker] = earning
	}
	for _, p := range participants {
		if earning, wrote := earnings[p.Worker]; wrote {
			stint := p.stint(d, earning.Paraphrases)
			stint.BonusCents = &earning.BonusCents
			all = append(all, stint)
		}
	}
	return all
}

// stint leaves the bonus open, since it depends on what others have yet to write.
func (p *Participant) stint(d *design.Design, paraphrases int) studydata.Stint {
	return studydata.Stint{
		Condition: p.Condition, Worker: p.Worker, Seconds: new(p.Seconds),
		PayCents: new(d.Pay.Earned(paraphrases, p.FinishedAt != nil)),
	}
}

func settle(tx studies.Tx, d *design.Design) error {
	participants, err := FindParticipants(tx.DB, tx.StudyID)
	if err != nil {
		return err
	}
	rows, err := tx.Load()
	if err != nil {
		return err
	}
	for _, stint := range stints(d, participants, rows.Paraphrases) {
		if err := tx.SaveStint(stint); err != nil {
			return err
		}
	}
	return nil
}
