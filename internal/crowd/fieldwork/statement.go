package fieldwork

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/base/fault"
	"parascope/internal/base/prose"
	"parascope/internal/crowd/design"
	"parascope/internal/crowd/pay"
	"parascope/internal/crowd/studydata"
)

// Statement is what a study owes. Amounts are in cents, without the platform's fee.
type Statement struct {
	Final           bool            `json:"final" doc:"False until the study is closed, and any bonuses for beating a model are settled"`
	Closed          bool            `json:"closed"`
	AwaitingJudges  int             `json:"awaiting_judges" doc:"The paraphrases that may earn the bonus for beating the model, and have no verdict on their meaning yet"`
	Unanswered      int             `json:"unanswered" doc:"The paraphrases on which the model to beat was slow or failed. They may earn the bonus, but no result counts them as beating it"`
	Platform        design.Platform `json:"platform"`
	Currency        string          `json:"currency"`
	PayCents        int             `json:"pay_cents"`
	BonusCents      int             `json:"bonus_cents"`
	RewardCents     int             `json:"reward_cents" doc:"What the platform pays on approval"`
	HourlyWageCents int             `json:"hourly_wage_cents" doc:"The wage that the design aims at"`
	Wages           []pay.Wage      `json:"wages" doc:"For each condition that a worker has finished"`
	Warnings        []string        `json:"warnings"`
	Workers         []pay.Payee     `json:"workers"`
	pay.Payout
}

// TotalCents is the pay and the bonuses together.
func (s *Statement) TotalCents() int { return s.PayCents + s.BonusCents }

// Money shows an amount in the study's currency.
func (s *Statement) Money(cents int) string { return pay.Money(cents, s.Currency) }

// Statement says what a collected study owes. It has approvals once it is closed, and other files once it is final.
func (f *Field) Statement(ctx context.Context, id string) (*Statement, error) {
	// The state is read first: once it is closed, the rows that are read after it are settled.
	study, err := f.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	// Those of excluded workers too: to be left out of the analysis is not to go unpaid.
	rows, err := f.catalog.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	participants, err := findParticipants(f.catalog.Reader(ctx), id)
	if err != nil {
		return nil, err
	}
	s := statementOf(study, participants, payeesOf(study.Design, participants, rows))
	if !s.Final {
		s.AwaitingJudges = awaitingJudges(rows)
	}
	for i := range rows.Paraphrases {
		if rows.Paraphrases[i].Challenge == studydata.Unanswered {
			s.Unanswered++
		}
	}
	if s.Unanswered > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("The model to beat was too slow for %s, or failed. Each earns the "+
			"bonus if the judges accept it. Try the model in the playground to see why.",
			prose.Plural(s.Unanswered, "paraphrase")))
	}
	return s, nil
}

func statementOf(study *Study, participants []Participant, payees []pay.Payee) *Statement {
	// A whole reward for a part of the task would make the wage look better than it is.
	cutShort := map[string]bool{}
	for _, p := range participants {
		if study.ClosedAt != nil && p.FinishedAt != nil && p.FinishedAt.Equal(*study.ClosedAt) {
			condition, _ := study.Design.Condition(p.Condition)
			cutShort[p.Worker] = p.Answered < condition.Workload()
		}
	}
	timed := slices.DeleteFunc(slices.Clone(payees), func(payee pay.Payee) bool { return cutShort[payee.Worker] })
	rates := study.Design.Pay
	s := &Statement{
		Closed: study.State == Closed, Platform: study.Design.Recruiting.Platform, Workers: payees,
		Currency: rates.Currency, RewardCents: rates.RewardCents, HourlyWageCents: rates.HourlyWageCents,
		Wages: []pay.Wage{}, Warnings: []string{}, Payout: pay.Payout{Files: []pay.File{}, Omissions: []pay.Omission{}},
	}
	s.Final = s.Closed && !slices.ContainsFunc(payees, func(payee pay.Payee) bool { return payee.Unsettled })
	for _, payee := range payees {
		s.PayCents, s.BonusCents = s.PayCents+payee.PayCents, s.BonusCents+payee.BonusCents
	}
	var low []pay.Wage
	for _, condition := range study.Design.Conditions() {
		if wage := pay.WageOf(condition.Name, timed); wage != nil {
			s.Wages = append(s.Wages, *wage)
			if wage.HourlyCents < s.HourlyWageCents {
				low = append(low, *wage)
			}
		}
	}
	if len(low) > 0 {
		s.Warnings = append(s.Warnings, s.wageWarning(low))
	}
	switch s.Platform {
	case design.Prolific:
		if s.Warnings = append(s.Warnings, s.prolificWarnings(timed)...); s.Closed {
			s.Payout = pay.ForProlific(payees, s.RewardCents)
		}
		if !s.Final { // the reward need not wait for the judges
			s.Files = slices.DeleteFunc(s.Files, func(file pay.File) bool { return file.Purpose != pay.Approvals })
		}
	case design.Turk:
		s.Warnings = append(s.Warnings, "Mechanical Turk has closed, so this study takes no more work and has no "+
			"files for it. Once the study is closed, workers.csv lists what each worker earned.")
	}
	return s
}

// prolificWarnings holds the study to Prolific's rules, by which the reward over the median time must reach a minimum.
func (s *Statement) prolificWarnings(timed []pay.Payee) []string {
	minimum := pay.ProlificMinimum[s.Currency]
	if minimum == 0 {
		return []string{fmt.Sprintf("Prolific pays only in pounds or US dollars, and these amounts are in %s: "+
			"convert them before you pay.", s.Currency)}
	}
	rewarded := slices.Clone(timed)
	for i := range rewarded {
		rewarded[i].Condition, rewarded[i].PayCents = "", cmp.Or(s.RewardCents, rewarded[i].PayCents)
	}
	if wage := pay.WageOf("", rewarded); wage != nil && wage.HourlyCents < minimum {
		return []string{fmt.Sprintf("At the median time, the reward comes to %s an hour. Prolific requires %s, "+
			"and will ask you to make up the difference.", s.Money(wage.HourlyCents), s.Money(minimum))}
	}
	return nil
}

func (s *Statement) wageWarning(low []pay.Wage) string {
	lowest := slices.MinFunc(low, func(a, b pay.Wage) int { return a.HourlyCents - b.HourlyCents })
	text := fmt.Sprintf("In %s, the median time comes to %s an hour before bonuses, "+
		"which is below the wage of %s that you set.",
		lowest.Condition, s.Money(lowest.HourlyCents), s.Money(s.HourlyWageCents))
	if len(low) > 1 {
		text += " Pay is below it in " + prose.Plural(len(low)-1, "other condition") + " too."
	}
	return text
}

// File returns one of the platform's payment files, or workers.csv or workers.xlsx. The study must be closed.
func (s *Statement) File(name string) (_ []byte, err error) {
	var sheet bytes.Buffer
	switch i := slices.IndexFunc(s.Files, func(file pay.File) bool { return file.Name == name }); {
	case !s.Closed:
		err = fault.Conflict.Errorf("the study is not closed, so its bonuses can still change: close it before you pay")
	case i >= 0:
		return s.Files[i].Content, nil
	case !s.Final:
		err = fault.Conflict.Errorf("the bonuses for beating the model still follow the judges: settle them before you pay")
	case name == "workers.csv":
		err = pay.WriteCSV(&sheet, s.Workers)
	case name == "workers.xlsx":
		err = pay.WriteWorkbook(&sheet, s.Workers)
	default:
		names := []string{"workers.csv", "workers.xlsx"}
		for _, file := range s.Files {
			names = append(names, file.Name)
		}
		err = fault.NotFound.Errorf("this study has no payment file named %q; it has %s", name, strings.Join(names, ", "))
	}
	return sheet.Bytes(), err
}
