package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"parascope/internal/crowd/studydata"
	"parascope/internal/dataset"
	"parascope/internal/dataset/tabular"
)

// Word is one of the values of a role's columns.
type Word struct {
	Role    Role    `json:"role"`
	Value   string  `json:"value"`
	Count   int     `json:"count"`
	Meaning Meaning `json:"meaning"` // empty while it is in question
}

// maxWords is how many different values a column of verdicts can have.
const maxWords = 60

// vote is one value in a cell, which may hold a list.
type vote struct {
	judge, value string
	listed       bool
}

func votesIn(cell string, role Role) (votes []vote) {
	list := tabular.ParseList(trim(cell))
	if list == nil || len(list) > maxRatings {
		return []vote{{value: cell}}
	}
	for _, item := range list {
		v := vote{listed: true}
		flatten("", item, func(key, cell string) {
			switch key = keyOf(key); {
			case key == "" || role.rank(key) > 0 || (role == Correct && among("label verdict value", key)):
				v.value = cell
			case Judge.rank(key) > 0 || Worker.rank(key) > 0:
				v.judge = trim(cell)
			}
		})
		votes = append(votes, v)
	}
	return votes
}

// vocabulary holds the meaning of every cell in one role's columns.
type vocabulary map[string][]ruling

// ruling is a verdict read from a cell. A list of votes gives several.
type ruling struct {
	judge   string
	verdict studydata.Verdict
	single  bool     // the cell's only verdict, and no vote among others
	labels  []string // those that did not mean yes
}

func (s *sheet) readVocabulary(role Role) (vocabulary, error) {
	s.turnNegated(role)
	cells, counts := s.countCells(role), map[string]*Word{}
	votes, listsLabels := map[string][]vote{}, false
	for cell, count := range cells {
		votes[cell] = votesIn(cell, role)
		for _, v := range votes[cell] {
			if word := wordOf(v.value); word != "" {
				counts[word] = cmp.Or(counts[word], &Word{Role: role, Value: trim(v.value), Meaning: plainMeaning(role, word)})
				counts[word].Count, counts[word].Value = counts[word].Count+count, min(counts[word].Value, trim(v.value))
				listsLabels = listsLabels || (v.listed && v.judge == "" && counts[word].Meaning == "" && !isNumber(word))
			}
		}
		if len(counts) > maxWords {
			return nil, s.askColumn(role,
				fmt.Sprintf("%q has over %d different values, so it holds no verdicts.", s.roles[role][0].name, maxWords))
		}
	}
	s.doubtOneClass(role, cells, votes, counts)
	// Among labels of faults, "Correct" is a box to tick. Among votes such as yes and unsure, nothing is.
	ticked := listsLabels && role == Correct && counts["correct"] != nil && counts["incorrect"] == nil
	if err := s.settleWords(role, counts, ticked); err != nil {
		return nil, err
	}
	listsLabels = listsLabels && counts["yes"] == nil && counts["no"] == nil && counts["incorrect"] == nil
	v := vocabulary{}
	for cell := range cells {
		v[cell] = rulingsOf(votes[cell], counts, listsLabels)
	}
	return v, nil
}

// answer returns what the user has said that a word means, or "".
func (s *sheet) answer(role Role, word string) Meaning {
	meaning := s.opts.Words[role][word]
	for value, said := range s.opts.Words[role] {
		if value != word && wordOf(value) == word { // as a preview spells it, which outranks a flag
			meaning = said
		}
	}
	return meaning
}

// doubtOneClass puts in question the marks of a missing verdict, such as "-" and an empty cell, where the column
// would otherwise have only one verdict: they may be the other.
func (s *sheet) doubtOneClass(role Role, cells map[string]int, votes map[string][]vote, words map[string]*Word) {
	classes := map[string]bool{}
	for word, w := range words {
		if meaning := cmp.Or(s.answer(role, word), w.Meaning); meaning != None && optional(word) != "" {
			classes[cmp.Or(string(meaning), word)] = true
		}
	}
	marks, blank := 0, &Word{Role: role, Value: dataset.Blank, Meaning: None}
	for word, w := range words {
		if optional(word) == "" && len(classes) == 1 {
			marks, w.Meaning = marks+1, ""
		}
	}
	if len(classes) == 1 && marks == 0 && s.mayBeTicks(role) {
		blank.Meaning = ""
	} else if s.answer(role, dataset.Blank) == "" {
		return
	}
	for cell, count := range cells {
		if trim(cell) == "" {
			blank.Count, votes[cell], words[dataset.Blank] = blank.Count+count, []vote{{value: dataset.Blank}}, blank
		}
	}
}

// mayBeTicks is false where an empty cell can only be unjudged: among several judges' columns, in a column that is
// about meaning first, and in our own export.
func (s *sheet) mayBeTicks(role Role) bool {
	columns := s.columnsOf(role)
	isOwn := s.has(WorkerSeconds) && s.has(PayCents) && s.has(Simulated)
	return len(columns) <= len(s.columnsOf(Paraphrase)) && !isOwn &&
		(role == Correct || !slices.Equal(columns, s.columnsOf(Correct)))
}

func (s *sheet) countCells(role Role) map[string]int {
	cells, columns, texts := map[string]int{}, s.columnsOf(role), s.columnsOf(Paraphrase)
	for _, r := range s.rows {
		if !slices.ContainsFunc(texts, func(at int) bool { return strings.TrimSpace(r.Cell(at)) != "" }) {
			continue // such as a row of totals
		}
		for _, at := range columns {
			cells[r.Cell(at)]++
		}
	}
	return cells
}

// settleWords adds the user's answers to what is plain, and asks about the rest.
func (s *sheet) settleWords(role Role, words map[string]*Word, ticked bool) error {
	graded, negated := false, s.mayBeNegated(role)
	for word, w := range words {
		graded = graded || (w.Meaning == "" && isNumber(word))
	}
	var listed []Word
	for word, w := range words {
		if (graded && isNumber(word)) || (negated && isYesOrNo(word)) {
			w.Meaning = "" // 1 may be the worst
		}
		if w.Meaning = cmp.Or(s.answer(role, word), w.Meaning); ticked && w.Meaning == "" {
			w.Meaning = Other
		}
		listed = append(listed, *w)
	}
	slices.SortFunc(listed, func(a, b Word) int {
		if graded {
			return cmp.Or(cmp.Compare(len(a.Value), len(b.Value)), cmp.Compare(a.Value, b.Value))
		}
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Value, b.Value))
	})
	s.Words = append(s.Words, listed...)

	var unknown []string
	for _, w := range listed {
		if w.Meaning == "" {
			unknown = append(unknown, w.Value)
		}
	}
	if unknown != nil {
		opposite := role.opposite()
		return s.ask(AskWords, fmt.Sprintf("%q has the values %s. Which mean %s, which %s, and which give no verdict?",
			s.roles[role][0].name, quoted(unknown), role, opposite),
			fmt.Sprintf("Give each to --%s, --%s or --unjudged.", role, opposite), unknown...)
	}
	if slices.ContainsFunc(listed, func(w Word) bool { return w.Meaning == Other }) {
		s.remark("a paraphrase whose labels include none that means %s counts as not %[1]s", role)
	}
	for _, w := range listed {
		if word := wordOf(w.Value); s.answer(role, word) == "" && w.Meaning == Yes && role == Correct &&
			strings.Count(word, " ") > 1 {
			s.remark("%q counts as correct", w.Value)
		}
	}
	return nil
}

func rulingsOf(votes []vote, words map[string]*Word, areLabels bool) (rulings []ruling) {
	verdicts := map[Meaning]studydata.Verdict{Yes: studydata.Yes, No: studydata.No, Other: studydata.No}
	whole, said := ruling{single: true}, map[Meaning]bool{}
	for _, v := range votes {
		var meaning Meaning
		if w := words[wordOf(v.value)]; w != nil {
			meaning = w.Meaning
		}
		if said[meaning] = true; areLabels && meaning != Yes && meaning != "" {
			whole.labels = append(whole.labels, trim(v.value))
		}
		rulings = append(rulings, ruling{judge: v.judge, verdict: verdicts[meaning], single: !v.listed})
	}
	if !areLabels {
		return rulings
	}
	for _, meaning := range []Meaning{Other, Yes, No} { // each outranks the one before
		if said[meaning] {
			whole.verdict = verdicts[meaning]
		}
	}
	return []ruling{whole}
}
