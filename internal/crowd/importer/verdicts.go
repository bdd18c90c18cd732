package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"parascope/internal/crowd/studydata"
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
	s.countUnticked(role, cells, votes, counts)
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

// Blank stands for the empty cells of a column that has only one value, so that they can be given a meaning.
const Blank = "(empty)"

// countUnticked makes a word of the empty cells in a column of ticks, where they may mean no rather than unjudged.
// Beside a plain value such as 1 they give no verdict until the user says otherwise.
func (s *sheet) countUnticked(role Role, cells map[string]int, votes map[string][]vote, words map[string]*Word) {
	if len(words) != 1 || len(s.columnsOf(role)) != 1 {
		return
	}
	only, blank := slices.Collect(maps.Values(words))[0], &Word{Role: role, Value: Blank}
	for cell, count := range cells {
		if trim(cell) == "" {
			blank.Count, votes[cell] = blank.Count+count, []vote{{value: Blank}}
		}
	}
	if blank.Count == 0 {
		return
	}
	if words[Blank] = blank; only.Meaning != "" {
		if blank.Meaning = None; s.opts.Words[role][Blank] == "" {
			s.remark("%q has only the value %q, and its empty cells count as unjudged. If they are verdicts, "+
				"give the value %s a meaning",
				s.roles[role][0].name, only.Value, Blank)
		}
	}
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
	graded, answers := false, map[string]Meaning{}
	for word, meaning := range s.opts.Words[role] {
		answers[wordOf(word)] = meaning
	}
	for word, w := range words {
		graded = graded || (w.Meaning == "" && isNumber(word))
	}
	var listed []Word
	for word, w := range words {
		if graded && isNumber(word) {
			w.Meaning = "" // on a scale, 1 may be the worst
		}
		if w.Meaning = cmp.Or(answers[word], w.Meaning); ticked && w.Meaning == "" {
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
		opposite := map[Role]string{Correct: "incorrect", Grammatical: "ungrammatical"}[role]
		return s.ask(AskWords, fmt.Sprintf("%q has the values %s. Which mean %s, and which %s?",
			s.roles[role][0].name, quoted(unknown), role, opposite),
			fmt.Sprintf("Give each to --%s, --%s or --unjudged.", role, opposite), unknown...)
	}
	if slices.ContainsFunc(listed, func(w Word) bool { return w.Meaning == Other }) {
		s.remark("a paraphrase whose labels include none that means %s counts as not %[1]s", role)
	}
	for _, w := range listed {
		if word := wordOf(w.Value); answers[word] == "" && w.Meaning == Yes && role == Correct &&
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
