package importer

import (
	"fmt"
	"maps"
	"slices"
)

// Takes says whether a file of this kind has a use for the role. The time and pay of judging are no part of a study.
func (k Kind) Takes(role Role) bool {
	return k != Judgments || !slices.Contains([]Role{
		Submission, SubmittedAt, StartedAt, Seconds, WorkerSeconds, Pay, Bonus, PayCents, BonusCents, Depth,
	}, role)
}

// findKind settles what the file holds, and asks for any column that such a file must have.
func (s *sheet) findKind() error {
	judged := s.hasVerdicts()
	switch s.Kind = s.file.Kind; {
	case s.Kind == Workers || (s.Kind == "" && !s.has(Paraphrase) && !s.has(Prompt) && s.has(Worker) && s.isWorkerList()):
		if s.Kind = Workers; !s.has(Worker) {
			return s.askColumn(Worker, "no column is named like a worker's id.")
		}
		return nil
	case s.Kind != "" && s.Kind != Paraphrases && s.Kind != Judgments:
		return fmt.Errorf("%s: a file holds %s, %s or %s, not %q", s.Name, Paraphrases, Judgments, Workers, s.Kind)
	case !s.has(Paraphrase):
		return s.askColumn(Paraphrase, "no column is named like a paraphrase.")
	case s.Kind != "":
	case s.roles[Paraphrase][0].side == shown &&
		slices.ContainsFunc(s.fields, func(f *field) bool { return f.side == given }), judged && s.has(Judge):
		s.Kind = Judgments
	case judged && s.isFrom(appen, appenAggregated):
		// Appen puts a job's answers before its inputs.
		if s.columnsOf(Correct, Grammatical)[0] > s.columnsOf(Paraphrase)[0] {
			return s.askKind("it is unclear whether Appen's contributors wrote the paraphrases or judged them.")
		}
		s.Kind = Judgments
	case judged && s.accompanied && !s.hasPrompts() && len(s.free(s.isProse)) == 0:
		return s.askKind("it has verdicts and no prompts.")
	default:
		s.Kind = Paraphrases
	}
	switch {
	case s.Kind == Paraphrases && !s.hasPrompts():
		return s.askColumn(Prompt, "no column is named like a prompt.")
	case s.Kind == Judgments && !judged:
		return s.askColumn(Correct, "no column is named like a judgment.")
	case slices.ContainsFunc(s.columnsOf(Prompt, Original), func(at int) bool {
		return slices.Contains(s.columnsOf(Paraphrase), at)
	}):
		return s.askColumn(Paraphrase, "the prompt and the paraphrase cannot be the same column.")
	}
	if s.Kind == Judgments && s.Platform != "" && !s.has(Judge) && s.has(Worker) && s.roles[Worker][0].side == plain {
		s.roles[Judge], s.roles[Worker] = s.roles[Worker], nil // a judging task's workers are the judges
	}
	maps.DeleteFunc(s.roles, func(role Role, _ []*field) bool { return !s.Kind.Takes(role) })
	return nil
}

func (s *sheet) isWorkerList() bool {
	return s.isFrom(prolific) ||
		((len(s.columnsOf(Pay, Bonus, PayCents, BonusCents, WorkerSeconds)) > 0) && len(s.free(s.isProse)) == 0)
}
