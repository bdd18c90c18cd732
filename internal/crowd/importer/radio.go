package importer

import (
	"regexp"
	"slices"
	"strings"
)

// optionName splits "Answer.correct.yes", "Answer.yes.on" and "correct_yes" into a question and one of its options.
var optionName = regexp.MustCompile(`^(.+?)([._]|\s*[-:]\s+)([^._:]+?)$`)

// joinRadios adds a column for each group of radio buttons that has one of true and false for every option.
func (s *sheet) joinRadios() {
	var header, questions []string
	groups := map[string][]int{}
	for at, c := range s.columns {
		header = append(header, c.name)
		match := optionName.FindStringSubmatch(strings.TrimSuffix(c.name, ".on"))
		if match == nil || slices.ContainsFunc(s.rows, func(r row) bool { _, isTick := tick(r.Cell(at)); return !isTick }) {
			continue
		}
		if groups[match[1]] == nil {
			questions = append(questions, match[1])
		}
		groups[match[1]] = append(groups[match[1]], at)
	}
	for _, question := range questions {
		group := groups[question]
		if !s.isRadio(question, group) {
			continue
		}
		for i, r := range s.rows {
			cells := make([]string, len(header), len(header)+1)
			copy(cells, r.Cells)
			s.rows[i].Cells = append(cells, strings.Join(s.ticked(r, group), " + "))
		}
		if strings.EqualFold(question, "Answer") {
			question += ".choice"
		}
		header, s.joined = append(header, question), append(s.joined, group...)
	}
	if s.joined != nil {
		s.setHeader(header)
	}
}

// isRadio knows a group by an option for yes beside one for no, or by a form's answers that exclude each other.
func (s *sheet) isRadio(question string, group []int) bool {
	has := func(meaning Meaning) bool {
		return slices.ContainsFunc(group, func(at int) bool {
			word := wordOf(s.option(at))
			return len(word) > 1 && (plainMeaning(Correct, word) == meaning || plainMeaning(Grammatical, word) == meaning)
		})
	}
	exclusive := !slices.ContainsFunc(s.rows, func(r row) bool { return len(s.ticked(r, group)) > 1 })
	if strings.EqualFold(question, "Answer") { // which any answers share
		return exclusive && has(Yes) && has(No)
	}
	return (has(Yes) && has(No)) || (exclusive && len(group) > 1 && s.columns[group[0]].side == given)
}

func (s *sheet) option(at int) string {
	return optionName.FindStringSubmatch(strings.TrimSuffix(s.columns[at].name, ".on"))[3]
}

func (s *sheet) ticked(r row, group []int) (options []string) {
	for _, at := range group {
		if on, _ := tick(r.Cell(at)); on {
			options = append(options, s.option(at))
		}
	}
	return options
}

func tick(cell string) (on, isTick bool) {
	if len(cell) > len(" false ") {
		return false, false
	}
	word := wordOf(cell)
	on = among("true 1 on x", word)
	return on, on || among("false 0", word) || optional(cell) == ""
}
