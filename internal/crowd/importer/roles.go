package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"parascope/internal/base/prose"
)

// Role is what a column holds. Each is also the column's name in our own crowd file.
type Role string

// The roles.
const (
	Prompt        Role = "prompt"
	Paraphrase    Role = "paraphrase"
	Correct       Role = "correct"
	Grammatical   Role = "grammatical"
	Condition     Role = "condition"
	Worker        Role = "worker"
	Submission    Role = "submission"
	SubmittedAt   Role = "submitted_at"
	Seconds       Role = "seconds"
	Judge         Role = "judge"
	Original      Role = "original"
	Depth         Role = "depth"
	Answer        Role = "answer"
	Factor        Role = "factor"
	StartedAt     Role = "started_at"
	Status        Role = "status"
	WorkerSeconds Role = "worker_seconds"
	Pay           Role = "pay"
	Bonus         Role = "bonus"
	// PayCents, BonusCents and WorkerSeconds are a worker's sums in a condition, where Pay and Bonus are for one
	// submission.
	PayCents   Role = "pay_cents"
	BonusCents Role = "bonus_cents"
	Simulated  Role = "simulated"
)

// Roles lists every role, the most used first.
var Roles = []Role{
	Prompt, Paraphrase, Correct, Grammatical, Condition, Worker, Submission, SubmittedAt, Seconds,
	Judge, Original, Depth, Answer, Factor, StartedAt, Status, WorkerSeconds, Pay, Bonus, PayCents, BonusCents, Simulated,
}

// roleNames holds each role's label, and the keys of its usual column names. An earlier group outranks a later one.
var roleNames = map[Role]struct {
	label string
	keys  []string
}{
	Prompt: {"Prompt",
		[]string{"prompt prompttext", "expression inpututterance seedsentence seedutterance sourcesentence sourcetext",
			"sentence question utterance source input text query reference seed"}},
	Paraphrase: {"Paraphrase", []string{"paraphrase paraphrases paraphrasevalue paraphrasetext",
		"paraphrased paraphrasedsentence rewrite rewrites rewritten rewrittensentence rephrase rephrasing rewording " +
			"reformulation",
		"response responses annotatorresponse candidate output"}},
	Correct: {"Correct", []string{"correct iscorrect incorrect isincorrect correctness isparaphrase samemeaning"}},
	Grammatical: {
		"Grammatical",
		[]string{"grammatical isgrammatical ungrammatical isungrammatical grammaticality grammar"},
	},
	Condition: {"Condition", []string{"condition conditionname", "cond treatment arm taskdesign"}},
	Worker: {"Worker",
		[]string{"worker workerid", "prolificpid prolificid participantid participant contributorid turkerid",
			"writer author userid annotatorid"}},
	Submission: {"Submission", []string{"submission submissionid assignmentid", "responseid sessionid"}},
	SubmittedAt: {
		"Time submitted", []string{
			"submittedat submittime submitted", "completedat completeddatetime enddate timestamp annotatortimestamp",
			"createdat datetime",
		},
	},
	Seconds: {
		"Seconds taken", []string{
			"seconds worktimeinseconds", "duration durationseconds durationinseconds durationsec secs timetaken timespent",
		},
	},
	Judge:         {"Judge", []string{"judge judgeid rater raterid"}},
	Original:      {"Original sentence", []string{"original originalsentence originaltext originalquestion"}},
	Depth:         {"Chain depth", []string{"depth chaindepth"}},
	Answer:        {"Answer shown", []string{"answer answershown"}},
	Factor:        {"Factor", []string{"factor"}},
	StartedAt:     {"Time started", []string{"startedat started accepttime starteddatetime startdate"}},
	Status:        {"Status", []string{"status assignmentstatus"}},
	WorkerSeconds: {"Worker's whole time", []string{"workerseconds totalseconds"}},
	Pay:           {"Pay for a submission", []string{"pay reward payment"}},
	Bonus:         {"Bonus for a submission", []string{"bonus bonuspayment"}},
	PayCents:      {"Worker's pay, in cents", []string{"paycents"}},
	BonusCents:    {"Worker's bonus, in cents", []string{"bonuscents"}},
	Simulated:     {"Simulated", []string{"simulated"}},
}

// Label names the role on a page.
func (r Role) Label() string { return roleNames[r].label }

// noun names the role in a sentence.
func (r Role) noun() string {
	nouns := map[Role]string{
		Correct: "verdict on meaning", Grammatical: "verdict on grammar", Simulated: "mark of a simulated study",
	}
	return cmp.Or(nouns[r], strings.ToLower(r.Label()))
}

// Several says whether the role can take more than one column.
func (r Role) Several() bool { return r == Paraphrase || r.isVerdict() }

func (r Role) isVerdict() bool { return r == Correct || r == Grammatical }

type rankedRole struct {
	role Role
	rank int
}

// rolesByKey turns roleNames around.
var rolesByKey = func() map[string]rankedRole {
	byKey := map[string]rankedRole{}
	for role, names := range roleNames {
		for group, keys := range names.keys {
			for key := range strings.FieldsSeq(keys) {
				byKey[key] = rankedRole{role, group + 1}
			}
		}
	}
	return byKey
}()

// rank says how surely a column's key names the role: 1 is the surest, and 0 not at all.
func (r Role) rank(key string) int {
	if named := rolesByKey[key]; named.role == r {
		return named.rank
	}
	return 0
}

// among says whether a list of words, parted by spaces, has this one.
func among(list, word string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if listed == word {
			return true
		}
	}
	return false
}

// keyOf keeps a name's letters, in lower case.
func keyOf(name string) string { return prose.Only(name, unicode.L) }

func isHeading(cell string) bool {
	c := newColumn(cell)
	return c.side != plain || rolesByKey[c.key].rank > 0
}

// Mapping gives roles their columns: by name, by number from 1, or as a run such as "Answer.#".
// A role with an empty list has no column, and one that is absent is found by its name.
type Mapping map[Role][]string

// parseMapping reads answers of the form ROLE=COLUMN, where an empty COLUMN means none.
func parseMapping(answers []string) (Mapping, error) {
	m := Mapping{}
	for _, answer := range answers {
		name, column, found := strings.Cut(answer, "=")
		if !found {
			return nil, fmt.Errorf("cannot read %q: give a column as ROLE=NAME, such as prompt=question", answer)
		}
		role := Role(strings.ToLower(strings.TrimSpace(name)))
		if m[role] = append([]string{}, m[role]...); column != "" {
			m[role] = append(m[role], column)
		}
	}
	return m, m.check()
}

func (m Mapping) check() error {
	for role, names := range m {
		if !slices.Contains(Roles, role) {
			return fmt.Errorf("no column can be the %q: the roles are %s", role, strings.Trim(fmt.Sprint(Roles), "[]"))
		}
		if len(names) > 1 && !role.Several() {
			return fmt.Errorf("%s are all given as the %s: choose one", quoted(names), role)
		}
	}
	return nil
}

// checkUsed refuses a name that no file has.
func (m Mapping) checkUsed(known map[string]bool) error {
	for _, role := range Roles {
		for _, name := range m[role] {
			if !known[strings.ToLower(name)] && strings.Trim(name, "0123456789") != "" {
				return fmt.Errorf("no file has a column named %q, which was given as the %s", name, role)
			}
		}
	}
	return nil
}
