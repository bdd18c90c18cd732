package pay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Payee is a worker with what it takes to pay them.
type Payee struct {
	Earning
	Assignment string  `json:"assignment,omitempty" doc:"Prolific's SESSION_ID, or Mechanical Turk's assignmentId"`
	Finished   bool    `json:"finished"`
	Seconds    float64 `json:"seconds"`
}

// File is one batch of payments, in the form that a platform takes.
type File struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose" enum:"approvals,bonuses"`
	Workers int    `json:"workers"`
	Cents   int    `json:"cents" doc:"What it pays, without the platform's fee"`
	Content []byte `json:"-"`
}

// Omission is money that no file pays.
type Omission struct {
	Worker string `json:"worker"`
	Cents  int    `json:"cents"`
	Reason string `json:"reason"`
}

// Payout is a platform's files and what they leave out. Together they come to what the workers earned.
// An id is never changed to fit a file, since that would pay somebody else or nobody.
type Payout struct {
	Files     []File     `json:"files"`
	Omissions []Omission `json:"omissions"`
}

// The purposes of files. A platform pays one fixed reward on approval, so all else that was earned goes as a bonus.
const (
	Approvals = "approvals"
	Bonuses   = "bonuses"
)

// prolificBatch is the most participants that Prolific pays in one request.
const prolificBatch = 200

var (
	prolificID = regexp.MustCompile(`^[A-Za-z0-9]{1,64}$`)
	// These two are the patterns of Mechanical Turk's API.
	turkWorkerID     = regexp.MustCompile(`^A[A-Z0-9]{1,63}$`)
	turkAssignmentID = regexp.MustCompile(`^[A-Z0-9]{1,64}$`)
)

type line struct {
	text  string
	cents int
}

// ForProlific lists the participants to approve, and the lines "participant,amount" of a bulk bonus payment.
// One who did not finish, as in a study that an earlier release closed, gets all that they earned as a bonus.
func ForProlific(payees []Payee, rewardCents int) Payout {
	payout := Payout{[]File{}, []Omission{}}
	var approvals, bonuses []line
	for _, payee := range payees {
		if !prolificID.MatchString(payee.Worker) {
			payout.omit(payee, "the id is not one of Prolific's, which are letters and digits")
			continue
		}
		rest := payee.TotalCents()
		if payee.Finished {
			approvals, rest = append(approvals, line{payee.Worker, rewardCents}), rest-rewardCents
		}
		if rest > 0 {
			bonuses = append(bonuses, line{payee.Worker + "," + Decimal(rest), rest})
		}
	}
	payout.add("prolific-approvals.txt", Approvals, approvals)
	if len(bonuses) <= prolificBatch {
		payout.add("prolific-bonuses.txt", Bonuses, bonuses)
		return payout
	}
	for i, batch := range slices.Collect(slices.Chunk(bonuses, prolificBatch)) {
		payout.add(fmt.Sprintf("prolific-bonuses-%d.txt", i+1), Bonuses, batch)
	}
	return payout
}

// ForTurk writes a line of JSON for each call of ApproveAssignment and of SendBonus. A bonus has a token made from
// the study and the worker, by which Mechanical Turk refuses to pay it twice.
func ForTurk(studyID string, payees []Payee, rewardCents int) Payout {
	payout := Payout{[]File{}, []Omission{}}
	var approvals, bonuses []line
	for _, payee := range payees {
		switch {
		case !turkWorkerID.MatchString(payee.Worker) || !turkAssignmentID.MatchString(payee.Assignment):
			payout.omit(payee, "the worker's or the assignment's id is not one of Mechanical Turk's")
			continue
		case !payee.Finished:
			payout.omit(payee,
				"they did not submit the assignment, and Mechanical Turk pays a bonus only on one that was submitted")
			continue
		}
		approvals = append(approvals, line{request(map[string]string{"AssignmentId": payee.Assignment}), rewardCents})
		if rest := payee.TotalCents() - rewardCents; rest > 0 {
			bonuses = append(bonuses, line{request(map[string]string{
				"WorkerId": payee.Worker, "AssignmentId": payee.Assignment, "BonusAmount": Decimal(rest),
				"Reason":             reason(payee, rewardCents),
				"UniqueRequestToken": fmt.Sprintf("%x", sha256.Sum256([]byte(studyID+" "+payee.Worker))),
			}), rest})
		}
	}
	payout.add("mturk-approvals.jsonl", Approvals, approvals)
	payout.add("mturk-bonuses.jsonl", Bonuses, bonuses)
	return payout
}

// reason is read by the worker.
func reason(payee Payee, rewardCents int) string {
	var parts []string
	if rest := payee.PayCents - rewardCents; rest > 0 {
		parts = append(parts, Money(rest, "USD")+" is the rest of the pay for your sentences.")
	}
	if payee.BonusCents > 0 {
		parts = append(parts, Money(payee.BonusCents, "USD")+" is the bonus that your sentences earned.")
	}
	return "Thank you for taking part. " + strings.Join(parts, " ")
}

func request(fields map[string]string) string {
	text, _ := json.Marshal(fields) // only strings
	return string(text)
}

func (p *Payout) omit(payee Payee, reason string) {
	if payee.TotalCents() > 0 {
		p.Omissions = append(p.Omissions, Omission{payee.Worker, payee.TotalCents(), reason})
	}
}

func (p *Payout) add(name, purpose string, lines []line) {
	if len(lines) == 0 {
		return
	}
	file := File{Name: name, Purpose: purpose, Workers: len(lines)}
	for _, line := range lines {
		file.Content = append(file.Content, line.text+"\n"...)
		file.Cents += line.cents
	}
	p.Files = append(p.Files, file)
}
