package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// mapColumns gives the roles their columns: first as the user says, then by name, then by what the platform shows.
func (s *sheet) mapColumns() error {
	s.roles = map[Role][]*field{}
	defer s.noteColumns()
	if err := s.takeAnswers(); err != nil {
		return err
	}
	var unclear error
	for _, role := range slices.Backward(Roles) { // the texts last, since their names are the least sure
		if err := s.findByName(role); err != nil {
			unclear = err
		}
	}
	s.findVerdicts()
	s.findTexts()
	s.findAnsweredVerdict()
	if unclear != nil {
		return unclear
	}
	return s.findKind()
}

func (s *sheet) noteColumns() {
	s.Columns = Mapping{}
	for role, fields := range s.roles {
		for _, f := range fields {
			s.Columns[role] = append(s.Columns[role], f.name)
		}
	}
}

func (s *sheet) takeAnswers() error {
	if err := s.file.Columns.check(); err != nil {
		return err
	}
	for _, role := range Roles {
		names, own := s.file.Columns[role]
		if !own {
			if names, own = s.opts.Columns[role]; len(names) > 0 {
				names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.fieldNamed(name) == nil })
				own = len(names) > 0
			}
		}
		if own {
			s.roles[role] = []*field{}
		}
		for _, name := range names {
			f := s.fieldNamed(name)
			if f == nil {
				return s.askColumn(role, fmt.Sprintf("there is no column named %q.", name))
			}
			s.roles[role] = append(s.roles[role], f)
		}
	}
	return nil
}

func (s *sheet) has(role Role) bool { return len(s.roles[role]) > 0 }

func (s *sheet) hasPrompts() bool  { return s.has(Prompt) || s.has(Original) }
func (s *sheet) hasVerdicts() bool { return s.has(Correct) || s.has(Grammatical) }

// settled is also true of a role to which the user gave no column.
func (s *sheet) settled(role Role) bool { return s.roles[role] != nil }

// chosen says whether the user has named the role's columns.
func (s *sheet) chosen(role Role) bool {
	return s.file.Columns[role] != nil || s.opts.Columns[role] != nil
}

func (s *sheet) columnsOf(roles ...Role) (columns []int) {
	for _, role := range roles {
		for _, f := range s.roles[role] {
			columns = append(columns, f.columns...)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// free returns the fields without a role that pass a test.
func (s *sheet) free(test func(*field) bool) (fields []*field) {
	taken := append(s.columnsOf(Roles...), s.joined...)
	for _, f := range s.fields {
		isTaken := slices.ContainsFunc(f.columns, func(at int) bool { return slices.Contains(taken, at) })
		isExpected := strings.HasSuffix(f.name, "_gold") && s.isFrom(appen, appenAggregated)
		if !isTaken && !isExpected && !f.isBookkeeping() && test(f) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (s *sheet) findByName(role Role) error {
	for rank := 1; rank <= len(roleNames[role].keys) && !s.settled(role) && !role.isVerdict(); rank++ {
		found := s.free(func(f *field) bool { return role.rank(f.key) == rank && s.suits(f, role, rank) })
		if own := slices.IndexFunc(found, func(f *field) bool { return f.side == plain }); own >= 0 &&
			s.Platform != "" && role != Prompt && role != Paraphrase {
			found = found[own : own+1] // the platform's own column, and not a form's copy of it
		}
		if prose := slices.DeleteFunc(slices.Clone(found), func(f *field) bool { return !s.isProse(f) }); len(prose) == 1 &&
			(role == Prompt || role == Paraphrase) {
			found = prose // and not its id
		}
		if len(found) > 1 {
			s.roles[role] = []*field{}
			return s.askColumn(role, fmt.Sprintf("%q and %q could be the same thing.", found[0].name, found[1].name))
		}
		if len(found) == 1 {
			s.roles[role] = found
		}
	}
	return nil
}

func (s *sheet) suits(f *field, role Role, rank int) bool {
	switch role {
	case Prompt, Original, Answer:
		// An original outranks a column that only may be the prompt.
		return f.side != given && (rank == 1 || (!s.has(Original) && (rank == 2 || s.isProse(f))))
	case Paraphrase:
		return !s.holdsVerdicts(f, Correct) && (rank < 3 || s.isProse(f))
	case Judge:
		return !s.holdsVerdicts(f, Correct) || (len(f.columns) == 1 && s.share(f, isNumber) > 0)
	}
	return true
}

func (s *sheet) holdsVerdicts(f *field, role Role) bool { return s.verdictShare(f, role) > 0.5 }

func (s *sheet) verdictShare(f *field, role Role) float64 {
	return s.share(f, func(cell string) bool {
		return slices.ContainsFunc(votesIn(cell, role), func(v vote) bool {
			return plainMeaning(role, wordOf(v.value)) != ""
		})
	})
}

// findVerdicts finds the consensus, and columns such as "correct_ann" and "judge1_correct".
func (s *sheet) findVerdicts() {
	for _, role := range []Role{Grammatical, Correct} {
		if !s.settled(role) {
			s.roles[role] = s.free(func(f *field) bool {
				return role.rank(f.key) > 0 || (verdictWord[role].MatchString(f.bare) && s.holdsVerdicts(f, role))
			})
		}
	}
	if !s.settled(Correct) {
		s.roles[Correct] = s.free(func(f *field) bool {
			return among("judge rater annotator", f.key) && s.holdsVerdicts(f, Correct)
		})
	}
	// These names hold other things too, so the values must bear them out.
	vague := s.free(func(f *field) bool {
		return among("label labels category judgment judgments judgement judgements verdict rating ratings votes "+
			"annotations consensus valid same paraphrase paraphrases", f.key) &&
			!strings.HasSuffix(f.name, ".id") && s.verdictShare(f, Correct) > 0
	})
	if len(vague) == 1 && (!s.settled(Correct) ||
		(vague[0].key == "consensus" && !s.chosen(Correct))) {
		s.roles[Correct] = append(s.roles[Correct], vague[0])
	}
}

// findTexts takes a platform's only text that workers gave or were shown, and a pair such as "text1" and "text2".
func (s *sheet) findTexts() {
	only := func(role Role, side side) {
		found := s.free(func(f *field) bool {
			return f.side == side && s.isProse(f) && !s.holdsVerdicts(f, Correct) && !among("comment comments feedback", f.key)
		})
		if len(found) == 1 && !s.settled(role) {
			s.roles[role] = found
		}
	}
	only(Paraphrase, given)
	if !s.has(Original) {
		only(Prompt, shown)
	}
	if prompts := s.columnsOf(Prompt); len(prompts) == 2 && !s.settled(Paraphrase) &&
		s.columns[prompts[0]].key != "prompt" {
		s.roles[Prompt], s.roles[Paraphrase] = []*field{s.single(prompts[0])}, []*field{s.single(prompts[1])}
	}
}

// findAnsweredVerdict takes the only answer of a task that showed the paraphrase, and looks for
// grammar in the verdicts.
func (s *sheet) findAnsweredVerdict() {
	if !s.settled(Correct) && s.has(Paraphrase) && s.roles[Paraphrase][0].side == shown {
		answers := s.free(func(f *field) bool {
			return f.side == given && !among("comment comments feedback", f.key) && len(s.values(f, 1)) > 0
		})
		if len(answers) == 1 {
			s.roles[Correct] = answers
		}
	}
	for _, f := range s.roles[Correct] {
		if !s.settled(Grammatical) && s.share(f, verdictWord[Grammatical].MatchString) > 0 {
			s.roles[Grammatical] = s.roles[Correct]
		}
	}
}

// doubtPrompt asks where the prompt's name is a vague one, or its text never changes, and another column that was
// shown beside it holds sentences too.
func (s *sheet) doubtPrompt() error {
	if !s.has(Prompt) || s.chosen(Prompt) || s.has(Original) {
		return nil
	}
	varies := func(f *field) bool { return len(slices.Compact(s.values(f, sampleSize))) > 1 }
	prompt := s.roles[Prompt][0]
	if rank := Prompt.rank(prompt.key); (rank == 1 || rank == 2) && varies(prompt) {
		return nil
	}
	rivals := s.free(func(f *field) bool {
		return f.side == prompt.side && s.isProse(f) && varies(f) && !among("comment comments feedback note notes", f.key) &&
			s.share(f, couldBeSentence) > 0.5
	})
	if rivals == nil {
		return nil
	}
	return s.askColumn(Prompt,
		fmt.Sprintf("%q and %q could each be the sentence to paraphrase.", prompt.name, rivals[0].name))
}

// couldBeSentence rules out code, and names of a word or two in a script that has spaces.
func couldBeSentence(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return !strings.ContainsAny(cell, "_={}") && (len(strings.Fields(cell)) > 2 || first >= firstUnspaced)
}

// doubtUnreadVerdicts asks, in a file without verdicts, about columns of yes and no, such as those
// named for their judges.
func (s *sheet) doubtUnreadVerdicts() error {
	if s.Kind != Paraphrases || s.has(Correct) || s.Platform != "" || s.chosen(Correct) {
		return nil
	}
	var names []string
	for _, f := range s.free(func(f *field) bool {
		means := func(meaning Meaning) float64 {
			return s.share(f, func(cell string) bool { return plainMeaning(Correct, wordOf(cell)) == meaning })
		}
		return means(Yes) > 0 && means(No) > 0 && means("") == 0
	}) {
		names = append(names, f.name)
	}
	if names == nil {
		return nil
	}
	q := s.askColumn(Correct, fmt.Sprintf("the yes and no under %s could be verdicts.", quoted(names)))
	q.Flag += " Repeat it for each judge, or use --column correct= for none."
	return q
}
